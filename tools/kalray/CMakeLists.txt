# Kalray's names. The build folder gets the layout of an installation, so it serves as
# K1_TOOLCHAIN_DIR too.

# mppasim_add_to_toolchain(FILES|PROGRAMS source path)
function(mppasim_add_to_toolchain kind source path)
  configure_file("${source}" "${PROJECT_BINARY_DIR}/${path}" COPYONLY)
  cmake_path(GET path PARENT_PATH folder)
  install(${kind} "${PROJECT_BINARY_DIR}/${path}" DESTINATION "${folder}")
endfunction()

foreach(program k1-opencl-trace k1-pciesim-runner k1-pkg-config)
  mppasim_add_to_toolchain(PROGRAMS ${program}.sh bin/${program})
endforeach()
foreach(header cl.hpp cl_version.h)
  mppasim_add_to_toolchain(FILES compat/CL/${header} include/mppasim-k1/CL/${header})
endforeach()
mppasim_add_to_toolchain(FILES "${PROJECT_SOURCE_DIR}/runtime/api/cl_kalray.h"
                         include/CL/cl_kalray.h)
mppasim_add_to_toolchain(FILES Makefile.opencl share/make/Makefile.opencl)

add_library(mppasim_k1_select SHARED select_device.c)
set_target_properties(mppasim_k1_select PROPERTIES OUTPUT_NAME mppasim-k1)
target_compile_definitions(mppasim_k1_select PRIVATE _GNU_SOURCE)
target_link_libraries(mppasim_k1_select PRIVATE ${CMAKE_DL_LIBS})

# What k1-pkg-config prints, for the CMake package.
add_library(mppasim_k1 INTERFACE)
target_include_directories(mppasim_k1 SYSTEM INTERFACE
  $<INSTALL_INTERFACE:include/mppasim-k1> $<INSTALL_INTERFACE:include>)
target_link_libraries(mppasim_k1 INTERFACE
  -Wl,--push-state,--no-as-needed mppasim_k1_select -Wl,--pop-state OpenCL::OpenCL)
