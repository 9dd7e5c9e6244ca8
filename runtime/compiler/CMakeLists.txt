# Clang's header of OpenCL types and constants is embedded, so that builds read none of its files.
file(GLOB base_header "${LLVM_LIBDIR}/clang/*/include/opencl-c-base.h")
if(NOT base_header)
  message(FATAL_ERROR "opencl-c-base.h is missing: install libclang-common-19-dev")
endif()
list(GET base_header 0 base_header)
mppasim_read_files(text "${base_header}")
file(CONFIGURE OUTPUT generated/opencl_c_base.inc CONTENT "R\"header(@text@)header\"\n" @ONLY)

mppasim_read_files(text "${PROJECT_SOURCE_DIR}/kernels/builtins/extended_async.h")
file(CONFIGURE OUTPUT generated/extended_async.inc CONTENT "R\"header(@text@)header\"\n" @ONLY)

# So are the headers of the k1 dialect.
set(k1_folder "${PROJECT_SOURCE_DIR}/kernels/k1")
file(GLOB_RECURSE k1_names RELATIVE "${k1_folder}" "${k1_folder}/*.h")
set(k1_list "")
foreach(name IN LISTS k1_names)
  mppasim_read_files(text "${k1_folder}/${name}")
  string(APPEND k1_list "{\"${name}\", R\"header(${text})header\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/k1_headers.inc CONTENT "@k1_list@" @ONLY)

mppasim_add_library(compiler FOLDERS . binary checked dialects/k1 frontend passes
                    PUBLIC mppasim_abi PRIVATE mppasim_builtins external::clang Threads::Threads)
# The compile cache tells builds of the compiler apart by this id.
target_link_options(mppasim_compiler INTERFACE LINKER:--build-id)
