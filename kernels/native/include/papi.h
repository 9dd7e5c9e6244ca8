// The part of PAPI that the device has. Kernels get these names without including anything.
#pragma once

// The front end turns a kernel's PAPI_x into __PAPI_x, unless the program has its own.
#ifdef __OPENCL_VERSION__
#define __PAPI(name) __PAPI_##name
#define __PAPI_TEXT __constant char*
#define __PAPI_COUNT long
#else
#define __PAPI(name) PAPI_##name
#define __PAPI_TEXT const char*
#define __PAPI_COUNT long long
#endif
#define __PAPI_FUNCTION(result, name, ...) result __PAPI(name)(__VA_ARGS__) __asm__("PAPI_" #name)

enum {
  __PAPI(VER_CURRENT) = 0x6000000,
  __PAPI(NULL) = -1,
  __PAPI(OK) = 0,
  __PAPI(EINVAL) = -1,
  __PAPI(ENOMEM) = -2,
  __PAPI(ENOEVNT) = -7,
  __PAPI(ECNFLCT) = -8,
  __PAPI(ENOTRUN) = -9,
  __PAPI(EISRUN) = -10,
  __PAPI(ENOEVST) = -11
};

__PAPI_FUNCTION(int, library_init, int);
__PAPI_FUNCTION(__PAPI_COUNT, get_real_cyc, void);
__PAPI_FUNCTION(__PAPI_COUNT, get_real_nsec, void);
__PAPI_FUNCTION(__PAPI_COUNT, get_real_usec, void);
__PAPI_FUNCTION(int, create_eventset, int*);
__PAPI_FUNCTION(int, add_named_event, int, __PAPI_TEXT);
__PAPI_FUNCTION(int, num_events, int);
__PAPI_FUNCTION(int, start, int);
__PAPI_FUNCTION(int, reset, int);
__PAPI_FUNCTION(int, read, int, __PAPI_COUNT*);
__PAPI_FUNCTION(int, stop, int, __PAPI_COUNT*);
__PAPI_FUNCTION(int, cleanup_eventset, int);
__PAPI_FUNCTION(int, destroy_eventset, int*);
