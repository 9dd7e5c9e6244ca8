#pragma once

#include <stddef.h>

#define __DIVISION(prefix, type)                                                                   \
  typedef struct {                                                                                 \
    type quot, rem;                                                                                \
  } prefix##div_t;                                                                                 \
  __LIBRARY_INLINE prefix##div_t prefix##div(type __a, type __b) {                                 \
    const prefix##div_t __result = {__a / __b, __a % __b};                                         \
    return __result;                                                                               \
  }                                                                                                \
  __LIBRARY_INLINE type prefix##abs(type __a) { return __a < 0 ? -__a : __a; }
__DIVISION(, int)
__DIVISION(l, long)
__DIVISION(ll, long long)

#define __NO_HEAP                                                                                  \
  __attribute__((unavailable("mppasim's device has no heap; pass memory from the kernel")))
__BEGIN_C
void* malloc(size_t) __NO_HEAP;
void* calloc(size_t, size_t) __NO_HEAP;
void* realloc(void*, size_t) __NO_HEAP;
void free(void*) __NO_HEAP;
int rand(void); // C++'s <algorithm> names it. Nothing defines it.
__END_C
