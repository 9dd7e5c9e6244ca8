# The man page and the completion are made from the subcommands' own declarations.

add_executable(write_manual completion.cpp main.cpp man_page.cpp)
set_target_properties(write_manual PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(write_manual PRIVATE mppasim_command)
target_compile_options(write_manual PRIVATE -O0)

set(man_page "${PROJECT_BINARY_DIR}/share/man/man1/mppasim.1")
set(completion "${PROJECT_BINARY_DIR}/share/bash-completion/completions/mppasim")
configure_file(mppasim.1.in mppasim.1.in @ONLY)
add_custom_command(
  OUTPUT "${man_page}" "${completion}"
  COMMAND write_manual "${CMAKE_CURRENT_BINARY_DIR}/mppasim.1.in" "${man_page}"
          "${CMAKE_CURRENT_SOURCE_DIR}/completion.sh" "${completion}"
  DEPENDS write_manual "${CMAKE_CURRENT_BINARY_DIR}/mppasim.1.in" completion.sh
  COMMENT "Writing the man page and the completion"
  VERBATIM)
add_custom_target(mppasim_manual ALL DEPENDS "${man_page}" "${completion}")

foreach(program k1-opencl-trace k1-pciesim-runner k1-pkg-config)
  set(link "${PROJECT_BINARY_DIR}/share/man/man1/${program}.1")
  file(CONFIGURE OUTPUT "${link}" CONTENT ".so man1/mppasim.1\n")
  install(FILES "${link}" DESTINATION share/man/man1)
endforeach()
install(FILES "${man_page}" DESTINATION share/man/man1)
install(FILES "${completion}" DESTINATION share/bash-completion/completions)
