# Clang's header of OpenCL types and constants is embedded, so that builds read none of its files.
file(GLOB base_header "${LLVM_LIBDIR}/clang/*/include/opencl-c-base.h")
if(NOT base_header)
  message(FATAL_ERROR "opencl-c-base.h is missing: install libclang-common-${LLVM_MAJOR}-dev")
endif()
list(GET base_header 0 base_header)
mppasim_read_files(text "${base_header}")
file(CONFIGURE OUTPUT generated/opencl_c_base.inc CONTENT "R\"header(@text@)header\"\n" @ONLY)

mppasim_read_files(text "${PROJECT_SOURCE_DIR}/kernels/builtins/extended_async.h")
file(CONFIGURE OUTPUT generated/extended_async.inc CONTENT "R\"header(@text@)header\"\n" @ONLY)

# So are the headers of the k1 dialect and of native functions.
set(kernels "${PROJECT_SOURCE_DIR}/kernels")
file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE "${kernels}" "${kernels}/k1/*" "${kernels}/native/*")
set(list "")
foreach(name IN LISTS names)
  mppasim_read_files(text "${kernels}/${name}")
  string(REGEX REPLACE "^([^/]+)(.*)" "/<\\1>\\2" path "${name}")
  string(APPEND list "{\"${path}\", R\"header(${text})header\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/dialect_headers.inc CONTENT "@list@" @ONLY)

# Native C++ takes the templates of the standard library from the host.
set(cxx_folders ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
list(FILTER cxx_folders INCLUDE REGEX "/c\\+\\+(/|$)")
list(JOIN cxx_folders ":" cxx_folders)

mppasim_add_library(compiler FOLDERS . binary checked dialects/k1 dialects/native frontend passes spirv
                    PUBLIC mppasim_abi PRIVATE mppasim_builtins external::clang Threads::Threads)
target_compile_definitions(mppasim_compiler PRIVATE MPPASIM_CXX_HEADERS="${cxx_folders}"
                           MPPASIM_SPIRV_TRANSLATOR="${SPIRV_TRANSLATOR}")
# The compile cache tells builds of the compiler apart by this id.
target_link_options(mppasim_compiler INTERFACE LINKER:--build-id)
