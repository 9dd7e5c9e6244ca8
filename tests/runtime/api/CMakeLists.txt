mppasim_add_test(api_test ON_DEVICE
  SOURCES buffer_test.cpp device_enqueue_test.cpp event_test.cpp image_test.cpp kernel_test.cpp
          languages_test.cpp platform_test.cpp process_test.cpp program_test.cpp
          random_calls_test.cpp results_test.cpp svm_test.cpp wrapper_test.cpp
  LIBRARIES mppasim_test_support mppasim_test_process
)
# The tests make their SPIR-V with the Clang that goes with the translator.
if(SPIRV_TRANSLATOR MATCHES "-15$")
  target_compile_definitions(api_test PRIVATE "SPIRV_CLANG=\"clang-15\",\"-Xclang\",\"-no-opaque-pointers\"")
else()
  target_compile_definitions(api_test PRIVATE SPIRV_CLANG="${DEVICE_CLANG}")
endif()
target_compile_definitions(api_test PRIVATE
  SPIRV_TRANSLATOR="${SPIRV_TRANSLATOR}"
  CL_USE_DEPRECATED_OPENCL_1_1_APIS CL_USE_DEPRECATED_OPENCL_1_2_APIS
  CL_USE_DEPRECATED_OPENCL_2_2_APIS
  ICD_LIBRARY="$<TARGET_FILE:mppasim_icd>"
  IN_CONDA=$<BOOL:${MPPASIM_IN_CONDA}>
  TEST_PYTHON="${TEST_PYTHON}"
  PYOPENCL_PROGRAM="${CMAKE_CURRENT_SOURCE_DIR}/pyopencl_program.py"
  PYOPENCL_CACHE="${CMAKE_CURRENT_SOURCE_DIR}/pyopencl_cache.py"
)

mppasim_add_test(boards_test ON_DEVICE SOURCES boards_test.cpp LIBRARIES mppasim_test_support)
target_compile_definitions(boards_test PRIVATE CL_USE_DEPRECATED_OPENCL_1_2_APIS)
