find_package(rapidcheck REQUIRED)

mppasim_add_test(compiler_test
  SOURCES build_test.cpp device_ir_test.cpp input_test.cpp cache_test.cpp limits_test.cpp
  LIBRARIES mppasim_compiler external::llvm fmt::fmt rapidcheck)
target_compile_definitions(compiler_test PRIVATE SAMPLE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/samples")
