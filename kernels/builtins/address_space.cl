// What a generic pointer points to, and the math functions that write through one.
#ifndef TEMPLATE
#include "kernels/builtins/primitives.h"

#define TEMPLATE "kernels/builtins/address_space.cl"
#define TYPES (FLOATS | HALF)
#define INTS VECTOR(int)

#define WITH_SECOND_RESULT(type, call)                                                             \
  type second;                                                                                     \
  const T first = call;                                                                            \
  *result = second;                                                                                \
  return first

#include "kernels/builtins/each_type.h"

// Clang turns to_global and its like into calls of these.
#define NARROW(space, code)                                                                        \
  space void* __to_##space(void* pointer);                                                         \
  space void* __to_##space(void* pointer) {                                                        \
    return __mppa_space_of(pointer) == code ? (space void*)pointer : (space void*)0;               \
  }

NARROW(global, GlobalSpace)
NARROW(local, LocalSpace)
NARROW(private, PrivateSpace)

BUILTIN cl_mem_fence_flags get_fence(const void* pointer) {
  const enum AddressSpace space = __mppa_space_of(pointer);
  return space == GlobalSpace  ? CLK_GLOBAL_MEM_FENCE
         : space == LocalSpace ? CLK_LOCAL_MEM_FENCE
                               : 0;
}

BUILTIN cl_mem_fence_flags get_fence(void* pointer) { return get_fence((const void*)pointer); }

#else

BUILTIN T fract(T x, T* result) { WITH_SECOND_RESULT(T, fract(x, &second)); }
BUILTIN T modf(T x, T* result) { WITH_SECOND_RESULT(T, modf(x, &second)); }
BUILTIN T sincos(T x, T* result) { WITH_SECOND_RESULT(T, sincos(x, &second)); }
BUILTIN T frexp(T x, INTS* result) { WITH_SECOND_RESULT(INTS, frexp(x, &second)); }
BUILTIN T lgamma_r(T x, INTS* result) { WITH_SECOND_RESULT(INTS, lgamma_r(x, &second)); }
BUILTIN T remquo(T x, T y, INTS* result) { WITH_SECOND_RESULT(INTS, remquo(x, y, &second)); }

#endif
