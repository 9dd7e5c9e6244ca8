mppasim_add_test_program(kernel_program kernel_program.cpp)

mppasim_add_test(views_test
  SOURCES fit_test.cpp page_test.cpp sweep_test.cpp tune_test.cpp
  LIBRARIES mppasim_model mppasim_text mppasim_test_process nlohmann_json::nlohmann_json
)
add_dependencies(views_test mppasim kernel_program)
target_compile_definitions(views_test PRIVATE
  MPPASIM_COMMAND="$<TARGET_FILE:mppasim>"
  KERNEL_PROGRAM="$<TARGET_FILE:kernel_program>"
  DATA_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/data"
)
