mppasim_add_test_program(scripted_program scripted_program.cpp)

mppasim_add_test(trace_test
  SOURCES advice_test.cpp breakdown_test.cpp trace_test.cpp verdict_test.cpp
  LIBRARIES mppasim_trace_file mppasim_test_process nlohmann_json::nlohmann_json
)
add_dependencies(trace_test mppasim mppasim-cc scripted_program)
target_compile_definitions(trace_test PRIVATE
  MPPASIM_COMMAND="$<TARGET_FILE:mppasim>"
  MPPASIM_ICD="${PROJECT_BINARY_DIR}/mppasim.icd"
  SCRIPTED_PROGRAM="$<TARGET_FILE:scripted_program>"
  TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}"
)
