mppasim_add_test_program(launching_program launching_program.cpp)
foreach(program concurrent_program gpu_program)
  mppasim_add_test_program(${program} ${program}.cpp)
  target_compile_definitions(${program} PRIVATE CL_USE_DEPRECATED_OPENCL_1_2_APIS)
endforeach()

mppasim_add_test(command_test
  SOURCES command_test.cpp concurrency_test.cpp layers_test.cpp porting_test.cpp
  LIBRARIES mppasim_command mppasim_test_process nlohmann_json::nlohmann_json
)
add_dependencies(command_test mppasim concurrent_program gpu_program launching_program)
target_compile_definitions(command_test PRIVATE
  MPPASIM_COMMAND="$<TARGET_FILE:mppasim>"
  CHECK_LAYERS="${PROJECT_SOURCE_DIR}/tools/check_layers.sh"
  MPPASIM_ICD="${PROJECT_BINARY_DIR}/mppasim.icd"
  CONCURRENT_PROGRAM="$<TARGET_FILE:concurrent_program>"
  GPU_PROGRAM="$<TARGET_FILE:gpu_program>"
  LAUNCHING_PROGRAM="$<TARGET_FILE:launching_program>"
)

add_subdirectory(kalray)
add_subdirectory(python)
add_subdirectory(trace)
add_subdirectory(views)
