mppasim_add_test(run_log_test
  SOURCES run_log_test.cpp
  LIBRARIES mppasim_results mppasim_test_process nlohmann_json::nlohmann_json
)
target_compile_definitions(run_log_test PRIVATE RUN_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/data")
