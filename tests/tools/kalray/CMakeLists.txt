mppasim_add_test(k1_test ON_DEVICE
  SOURCES cc_test.cpp dialect_test.cpp plain_c_on_host.c
  LIBRARIES mppasim_test_support mppasim_test_process
)
add_dependencies(k1_test mppasim)
set_source_files_properties(plain_c_on_host.c PROPERTIES COMPILE_OPTIONS "-w;-fno-sanitize=function")
target_compile_definitions(k1_test PRIVATE
  MPPASIM_COMMAND="$<TARGET_FILE:mppasim>"
  PLAIN_C="${CMAKE_CURRENT_SOURCE_DIR}/plain_c.cl"
)

# The programs that these build have no sanitizer, and so can't load a runtime that has one.
if(NOT MPPASIM_SANITIZE)
  mppasim_add_test(installation_test
    SOURCES coolidge_test.cpp installation_test.cpp toolchain_test.cpp
    LIBRARIES mppasim_test_process mppasim_trace_file
  )
  add_dependencies(installation_test mppasim mppasim_k1_select mppasim_manual)
  target_compile_definitions(installation_test PRIVATE
    BUILD_FOLDER="${PROJECT_BINARY_DIR}"
    IN_CONDA=$<BOOL:${MPPASIM_IN_CONDA}>
    CMAKE="${CMAKE_COMMAND}"
    CPACK="${CMAKE_CPACK_COMMAND}"
  )
endif()
