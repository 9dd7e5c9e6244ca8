// A failed assertion is printed, and the work-item goes on.
#include <stdio.h>

#undef assert
#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition)                                                                          \
  ((condition) ? (void)0                                                                           \
               : (void)printf("%s:%d: assertion failed: %s\n", __FILE__, __LINE__, #condition))
#endif
#ifndef __cplusplus
#define static_assert _Static_assert
#endif
