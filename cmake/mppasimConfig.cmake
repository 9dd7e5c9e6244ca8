# find_package(mppasim) gives
#
#   mppasim::mppasim       the command, as for add_test(... COMMAND mppasim::mppasim check -- ...)
#   mppasim::icd           the library that an OpenCL loader loads
#   mppasim::k1            to link with: <CL/cl_kalray.h>, the loader, and mppa256-k1 as the device
#   mppasim::results       to link with: <CL/cl_mppasim.h> and the loader
#   MPPASIM_TOOLCHAIN_DIR  the value for K1_TOOLCHAIN_DIR or KALRAY_TOOLCHAIN_DIR

include(CMakeFindDependencyMacro)
find_dependency(OpenCL)

include("${CMAKE_CURRENT_LIST_DIR}/mppasimTargets.cmake")
get_filename_component(MPPASIM_TOOLCHAIN_DIR "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
