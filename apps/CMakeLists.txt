find_package(ICU REQUIRED COMPONENTS uc)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(ZLIB REQUIRED)
pkg_check_modules(SNDFILE REQUIRED IMPORTED_TARGET GLOBAL sndfile)

mppasim_add_library(apps_common FOLDERS common
                    PUBLIC mppasim_support OpenCL::OpenCL PkgConfig::SNDFILE
                    PRIVATE CLI11::CLI11 ICU::uc Threads::Threads)
target_compile_definitions(mppasim_apps_common PUBLIC CL_USE_DEPRECATED_OPENCL_1_2_APIS)
# Parsing a few arguments gains nothing from the time that optimising CLI11 takes.
set_source_files_properties(common/command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)

# mppasim_add_app(NAME library...)
#
# Builds the program NAME from the sources in the folder NAME. The generated header
# apps/NAME/kernel_sources.h holds kernels/NAME/{common,naive,tuned,opencl2}.cl, of which the first
# and the last are optional.
function(mppasim_add_app app)
  foreach(part common naive tuned opencl2)
    set(file "kernels/${app}/${part}.cl")
    set(${part} "")
    if(EXISTS "${PROJECT_SOURCE_DIR}/${file}")
      file(READ "${PROJECT_SOURCE_DIR}/${file}" text)
      set(${part} "#line 1 \"${file}\"\n${text}")
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${file}")
    endif()
  endforeach()
  set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
  configure_file(common/kernel_sources.h.in "${generated}/apps/${app}/kernel_sources.h" @ONLY)

  file(GLOB sources CONFIGURE_DEPENDS ${app}/*.cpp)
  add_executable(${app} ${sources})
  target_include_directories(${app} PRIVATE "${generated}")
  target_link_libraries(${app} PRIVATE mppasim_apps_common ${ARGN})
endfunction()

mppasim_add_app(aes OpenSSL::Crypto)
mppasim_add_app(align ZLIB::ZLIB)
mppasim_add_app(fir)
mppasim_add_app(hmm)
mppasim_add_app(iir)
mppasim_add_app(matmul)
mppasim_add_app(microbench)
mppasim_add_app(nbody)
