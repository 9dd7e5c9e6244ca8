/* <CL/cl_mppasim.h>: the extension cl_mppasim_results, with which a program asks what its launches
 * have cost and what has been found in them. It needs no library besides the OpenCL loader. The
 * numbers are mppasim's own, and not registered with Khronos. */
#ifndef MPPASIM_CL_MPPASIM_H
#define MPPASIM_CL_MPPASIM_H

#include <CL/cl.h>

#define cl_mppasim_results 1 /* NOLINT(readability-identifier-naming): as all extensions. */

/* Counts, each a cl_ulong. clGetEventInfo gives those of a launch that is complete, with the
 * kernels that it has enqueued. clGetPlatformInfo gives the sums over all launches so far. */
#define CL_LAUNCHES_MPPASIM 0x4B20
#define CL_SIMULATED_NS_MPPASIM 0x4B21
#define CL_STALLED_NS_MPPASIM 0x4B22
#define CL_PAGE_FAULTS_MPPASIM 0x4B30
#define CL_WRITE_BACKS_MPPASIM 0x4B31
#define CL_PREFETCHES_MPPASIM 0x4B32
#define CL_GLOBAL_ATOMICS_MPPASIM 0x4B33
#define CL_BYTES_IN_MPPASIM 0x4B34
#define CL_BYTES_OUT_MPPASIM 0x4B35
/* The same as the text of a JSON object. An event's has all keys of a launch in `--json`. */
#define CL_COUNTS_JSON_MPPASIM 0x4B23

/* For clGetPlatformInfo: a cl_ulong that grows whenever a finding is made, or made again. */
#define CL_FINDINGS_MARK_MPPASIM 0x4B24

/* For clGetFindingsInfoMPPASIM. Notes and suppressed findings are left out. */
#define CL_FINDINGS_COUNT_MPPASIM 0x4B25 /* A cl_ulong. */
#define CL_FINDINGS_TEXT_MPPASIM 0x4B26  /* As a compiler prints errors; empty if there is none. */
#define CL_FINDINGS_JSON_MPPASIM 0x4B27  /* The text of an array, as in `--json`. */

/* NOLINTNEXTLINE(modernize-use-using): this is C. */
typedef cl_int(CL_API_CALL* clGetFindingsInfoMPPASIM_fn)(cl_platform_id platform, cl_ulong since,
                                                         cl_uint name, size_t capacity, void* value,
                                                         size_t* size);

/* As clGetPlatformInfo, of the findings since CL_FINDINGS_MARK_MPPASIM was `since`; 0 gives all.
 * On another platform it gives CL_INVALID_PLATFORM. */
static __inline__ cl_int clGetFindingsInfoMPPASIM(cl_platform_id platform, cl_ulong since,
                                                  cl_uint name, size_t capacity, void* value,
                                                  size_t* size) {
  union {
    void* address;
    clGetFindingsInfoMPPASIM_fn call;
  } function;
  function.address = clGetExtensionFunctionAddressForPlatform(platform, "clGetFindingsInfoMPPASIM");
  return function.address ? function.call(platform, since, name, capacity, value, size)
                          : CL_INVALID_PLATFORM;
}

#endif
