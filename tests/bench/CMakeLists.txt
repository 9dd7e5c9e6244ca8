# Built with the tests but not run by them: a test must not depend on the host's speed.
add_library(launch_timer MODULE launch_timer.cpp)
target_link_libraries(launch_timer PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})

add_executable(speed_against_pocl app_times.cpp kernel_times.cpp overheads.cpp speed_against_pocl.cpp)
set_target_properties(speed_against_pocl launch_timer PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests"
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
target_link_libraries(speed_against_pocl PRIVATE mppasim_test_process mppasim_test_support fmt::fmt)
target_compile_definitions(speed_against_pocl PRIVATE
  MPPASIM_ICD="${PROJECT_BINARY_DIR}/mppasim.icd"
  MPPASIM_COMMAND="$<TARGET_FILE:mppasim>"
  BENCH_KERNELS="${CMAKE_CURRENT_SOURCE_DIR}/kernels.cl"
  APP_FOLDER="${PROJECT_BINARY_DIR}/bin"
  LAUNCH_TIMER="$<TARGET_FILE:launch_timer>"
)
add_dependencies(speed_against_pocl mppasim launch_timer aes align fir hmm iir nbody)

add_executable(block_lengths block_lengths.cpp)
set_target_properties(block_lengths PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
target_link_libraries(block_lengths PRIVATE mppasim_codegen external::llvm fmt::fmt)
