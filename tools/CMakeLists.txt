foreach(tool mppasim cc kalray python study)
  add_subdirectory(${tool})
endforeach()
mppasim_add_to_prefix(FILES gdb/mppasim-gdb.py share/mppasim/mppasim-gdb.py)

# With these, a build of the command alone can be used and installed.
add_dependencies(mppasim mppasim_icd mppasim_clock mppasim-cc mppasim_selectors mppasim_manual)
