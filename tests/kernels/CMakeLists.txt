mppasim_add_test(printf_format_test SOURCES printf_format_test.cpp LIBRARIES mppasim_exec)

mppasim_add_test(builtins_completeness_test
                 SOURCES completeness_test.cpp
                 LIBRARIES mppasim_builtins mppasim_compiler external::llvm fmt::fmt)
target_compile_definitions(builtins_completeness_test PRIVATE "MPPASIM_CLANG=\"${DEVICE_CLANG}\"")

mppasim_add_test(builtins_test ON_DEVICE
                 SOURCES arithmetic_test.cpp elementwise.cpp extended_copy_test.cpp half_test.cpp
                         image_test.cpp opencl2_test.cpp work_group_test.cpp
                 LIBRARIES mppasim_test_support fmt::fmt)
