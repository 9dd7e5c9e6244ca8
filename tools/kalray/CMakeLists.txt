# Kalray's names. The build folder gets the layout of an installation, so it serves as
# K1_TOOLCHAIN_DIR and KALRAY_TOOLCHAIN_DIR too.

foreach(program k1-opencl-trace k1-pciesim-runner k1-pkg-config)
  mppasim_add_to_prefix(PROGRAMS ${program}.sh bin/${program})
endforeach()
foreach(header CL/cl.hpp CL/cl_version.h kaf_orb.hpp
               kaf_services/opencl-whitebox/opencl-whitebox_service.hpp)
  mppasim_add_to_prefix(FILES compat/${header} include/mppasim-k1/${header})
endforeach()
mppasim_add_to_prefix(FILES "${PROJECT_SOURCE_DIR}/runtime/api/cl_kalray.h"
                         include/CL/cl_kalray.h)
foreach(makefile Makefile.kalray Makefile.opencl mppasim.mk)
  mppasim_add_to_prefix(FILES ${makefile} share/make/${makefile})
endforeach()
mppasim_add_to_prefix(FILES libOpenCL.ld lib/libOpenCL.so)

# mppasim_add_selector(NAME SHARED|OBJECT definition...)
function(mppasim_add_selector name type)
  add_library(mppasim_${name}_select ${type} select_device.c)
  set_target_properties(mppasim_${name}_select PROPERTIES OUTPUT_NAME mppasim-${name} UNITY_BUILD OFF)
  target_compile_definitions(mppasim_${name}_select PRIVATE _GNU_SOURCE ${ARGN})
  target_compile_options(mppasim_${name}_select PRIVATE -fno-sanitize=all)
  target_link_libraries(mppasim_${name}_select PRIVATE ${CMAKE_DL_LIBS})
endfunction()
mppasim_add_selector(k1 SHARED DEVICE="mppa256-k1")
mppasim_add_selector(coolidge SHARED DEVICE="coolidge-ace")
mppasim_add_selector(program OBJECT DEVICE="coolidge-ace" IN_PROGRAM)
set(object "${PROJECT_BINARY_DIR}/lib/mppasim-coolidge.o")
add_custom_command(OUTPUT "${object}" DEPENDS mppasim_program_select $<TARGET_OBJECTS:mppasim_program_select>
                   COMMAND "${CMAKE_COMMAND}" -E copy $<TARGET_OBJECTS:mppasim_program_select> "${object}")
add_custom_target(mppasim_selectors ALL DEPENDS "${object}" mppasim_k1_select mppasim_coolidge_select)
install(FILES "${object}" DESTINATION lib)

# What k1-pkg-config prints, for the CMake package.
add_library(mppasim_k1 INTERFACE)
target_include_directories(mppasim_k1 SYSTEM INTERFACE
  $<INSTALL_INTERFACE:include/mppasim-k1> $<INSTALL_INTERFACE:include>)
target_link_libraries(mppasim_k1 INTERFACE
  -Wl,--push-state,--no-as-needed mppasim_k1_select -Wl,--pop-state OpenCL::OpenCL)
