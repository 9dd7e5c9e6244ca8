// The functions of halves that are those of floats, rounded. A float's few ULPs of error are a
// thousandth of a half's one, and no intermediate value leaves its range.
#ifndef TEMPLATE
#define TEMPLATE "kernels/builtins/math_half.cl"
#define TYPES HALF

#define INTS VECTOR(int)
#define WIDE(x) CAST(VECTOR(float), x)

#define UNARY(function)                                                                            \
  BUILTIN T function(T x) { return CAST(T, function(WIDE(x))); }
#define BINARY(function)                                                                           \
  BUILTIN T function(T x, T y) { return CAST(T, function(WIDE(x), WIDE(y))); }
#define WITH_INTEGER(function)                                                                     \
  BUILTIN T function(T x, INTS n) { return CAST(T, function(WIDE(x), n)); }

#define WITH_SECOND(function, space, Second, Wide)                                                 \
  BUILTIN T function(T x, space Second* result) {                                                  \
    Wide second;                                                                                   \
    const T first = CAST(T, function(WIDE(x), &second));                                           \
    *result = CAST(Second, second);                                                                \
    return first;                                                                                  \
  }

// The functions that give a second result through a pointer.
#define WITH_POINTERS(space)                                                                       \
  WITH_SECOND(modf, space, T, VECTOR(float))                                                       \
  WITH_SECOND(sincos, space, T, VECTOR(float))                                                     \
  WITH_SECOND(frexp, space, INTS, INTS)                                                            \
  WITH_SECOND(lgamma_r, space, INTS, INTS)                                                         \
  BUILTIN T fract(T x, space T* whole) {                                                           \
    VECTOR(float) below;                                                                           \
    const T fraction = CAST(T, fract(WIDE(x), &below));                                            \
    *whole = CAST(T, below);                                                                       \
    return fraction == 1 ? (T)0x1.ffcp-1H : fraction;                                              \
  }                                                                                                \
  BUILTIN T remquo(T x, T y, space INTS* quotient) {                                               \
    return CAST(T, remquo(WIDE(x), WIDE(y), quotient));                                            \
  }

#include "kernels/builtins/each_type.h"
#else

UNARY(acos)
UNARY(acosh)
UNARY(acospi)
UNARY(asin)
UNARY(asinh)
UNARY(asinpi)
UNARY(atan)
UNARY(atanh)
UNARY(atanpi)
UNARY(cbrt)
UNARY(cos)
UNARY(cosh)
UNARY(cospi)
UNARY(erf)
UNARY(erfc)
UNARY(exp)
UNARY(exp2)
UNARY(exp10)
UNARY(expm1)
UNARY(lgamma)
UNARY(log)
UNARY(log2)
UNARY(log10)
UNARY(log1p)
UNARY(logb)
UNARY(rsqrt)
UNARY(sin)
UNARY(sinh)
UNARY(sinpi)
UNARY(tan)
UNARY(tanh)
UNARY(tanpi)
UNARY(tgamma)

BINARY(atan2)
BINARY(atan2pi)
BINARY(fmod)
BINARY(hypot)
BINARY(pow)
BINARY(powr)
BINARY(remainder)

WITH_INTEGER(ldexp)
WITH_INTEGER(pown)
WITH_INTEGER(rootn)

BUILTIN INTS ilogb(T x) { return ilogb(WIDE(x)); }

EACH_WRITABLE_SPACE(WITH_POINTERS)

#if WIDTH <= 4
BUILTIN S dot(T p, T q) { return (S)dot(WIDE(p), WIDE(q)); }
BUILTIN S length(T p) { return (S)fast_length(WIDE(p)); }
BUILTIN S distance(T p, T q) { return (S)fast_distance(WIDE(p), WIDE(q)); }
UNARY(normalize)
#if WIDTH >= 3
BINARY(cross)
#endif
#endif

#endif
