foreach(tool mppasim cc kalray study)
  add_subdirectory(${tool})
endforeach()

# With these, a build of the command alone can be used and installed.
add_dependencies(mppasim mppasim_icd mppasim_clock mppasim-cc mppasim_selectors mppasim_manual)
