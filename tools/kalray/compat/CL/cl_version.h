/* Programs for Kalray's toolchain are older than CL_TARGET_OPENCL_VERSION. This stands in front of
 * Khronos's header and chooses OpenCL 1.2 for those that don't choose. */
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif

/* Or the C++ wrapper would build kernels as OpenCL C 2.0. */
#ifndef CL_HPP_CL_1_2_DEFAULT_BUILD
#define CL_HPP_CL_1_2_DEFAULT_BUILD
#endif

#include_next <CL/cl_version.h>
