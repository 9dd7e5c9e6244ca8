mppasim_add_test_program(launching_program launching_program.cpp)

mppasim_add_test(command_test
  SOURCES command_test.cpp layers_test.cpp
  LIBRARIES mppasim_command mppasim_test_process nlohmann_json::nlohmann_json
)
add_dependencies(command_test mppasim launching_program)
target_compile_definitions(command_test PRIVATE
  MPPASIM_COMMAND="$<TARGET_FILE:mppasim>"
  CHECK_LAYERS="${PROJECT_SOURCE_DIR}/tools/check_layers.sh"
  MPPASIM_ICD="${PROJECT_BINARY_DIR}/mppasim.icd"
  LAUNCHING_PROGRAM="$<TARGET_FILE:launching_program>"
)

add_subdirectory(kalray)
add_subdirectory(trace)
add_subdirectory(views)
