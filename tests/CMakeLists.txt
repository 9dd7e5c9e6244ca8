find_package(GTest REQUIRED)
include(GoogleTest)
# Debian's modules are installed for its own Python, which need not be the first on PATH.
find_program(TEST_PYTHON python3 HINTS /usr/bin REQUIRED)
find_file(POCL_ICD pocl.icd PATHS "$ENV{CONDA_PREFIX}/etc" /etc PATH_SUFFIXES OpenCL/vendors
          NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED)
add_compile_definitions(POCL_ICD="${POCL_ICD}")

if(MPPASIM_SANITIZE)
  add_compile_definitions(SANITIZED)
endif()

# CTest runs this script, and every test inherits its environment.
file(CONFIGURE OUTPUT environment.cmake CONTENT "set(ENV{MPPASIM_VERIFY_IR} 1)\n")
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES
             "${CMAKE_CURRENT_BINARY_DIR}/environment.cmake")

# mppasim_add_test(NAME SOURCES file... [LIBRARIES target...] [ON_DEVICE])
#
# Builds a GoogleTest program. With ON_DEVICE it is an OpenCL program that runs with mppasim as its
# only platform.
function(mppasim_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "ON_DEVICE" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${test_SOURCES})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  target_link_libraries(${name} PRIVATE GTest::gtest_main GTest::gmock ${test_LIBRARIES})
  # Tests spend their time in the product, so optimising them only slows the build.
  target_compile_options(${name} PRIVATE -O0)
  set(environment "")
  if(test_ON_DEVICE)
    target_link_libraries(${name} PRIVATE OpenCL::OpenCL)
    add_dependencies(${name} mppasim_icd)
    set(environment ENVIRONMENT "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/")
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT 600 LABELS ${name} ${environment}
                       ENVIRONMENT_MODIFICATION "MPPASIM_CACHE=set:${PROJECT_BINARY_DIR}/cache")
endfunction()

# mppasim_add_test_program(NAME source...)
#
# Builds an ordinary OpenCL program for tests to start.
function(mppasim_add_test_program name)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  target_link_libraries(${name} PRIVATE mppasim_test_process mppasim_test_support)
  target_compile_options(${name} PRIVATE -O0)
endfunction()

add_subdirectory(support)
add_subdirectory(device_sim/config)
add_subdirectory(device_sim/model)
add_subdirectory(device_sim/results)
add_subdirectory(device_sim/check)
add_subdirectory(device_sim/codegen)
add_subdirectory(device_sim/exec)
add_subdirectory(ir)
add_subdirectory(kernels)
add_subdirectory(runtime/compiler)
add_subdirectory(runtime/api)
add_subdirectory(tools)
add_subdirectory(apps)
add_subdirectory(bench)
