add_executable(mppasim-cc assessment.cpp inputs.cpp main.cpp)
set_target_properties(mppasim-cc PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/libexec")
target_link_libraries(mppasim-cc
  PRIVATE mppasim_command_line mppasim_compiler mppasim_exec mppasim_text fmt::fmt)
