# These tests see the engines only as an OpenCL program does.
mppasim_add_test(engines_test
  SOURCES agreement_test.cpp compiled_values_test.cpp contention_test.cpp cost_test.cpp
          kernel_runner.cpp nans_test.cpp page_counts_test.cpp pe_cost_test.cpp random_kernel.cpp
          safety_test.cpp sub_group_test.cpp uneven_launches_test.cpp warmup_test.cpp
  LIBRARIES fmt::fmt mppasim_test_process mppasim_test_support nlohmann_json::nlohmann_json
  ON_DEVICE
)
# For Clang's list of its built-ins.
target_include_directories(engines_test SYSTEM PRIVATE
  $<TARGET_PROPERTY:external::llvm,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(engines_test PRIVATE
  MPPASIM_ICD="${PROJECT_BINARY_DIR}/mppasim.icd"
  TEST_KERNELS="${CMAKE_CURRENT_SOURCE_DIR}/kernels"
  FAILED_KERNELS="${PROJECT_BINARY_DIR}/failed-kernels"
)
