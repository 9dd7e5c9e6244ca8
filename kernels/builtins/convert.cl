// Explicit conversions. S is the source's element type and D the destination's.
#ifndef TEMPLATE
#include "kernels/builtins/rounding.h"

#define TEMPLATE "kernels/builtins/convert.cl"
#define TYPES (INTEGERS | FLOATS | HALF)

#define RESULT VECTOR(D)
#define RESULT_BITS VECTOR(SIGNED_OF(D))
#define CONVERT(suffix) JOIN3(convert_, RESULT, suffix)

/// The power of two just above an integer type's highest value, as a double.
#define LIMIT_OF(type) (2.0 * (HIGHEST_OF(type) / 2 + 1))

/// All four rounding modes, where they make no difference.
#define EXACT(saturation, value)                                                                   \
  BUILTIN RESULT CONVERT(saturation)(T x) { return value; }                                        \
  BUILTIN RESULT CONVERT(saturation##_rte)(T x) { return value; }                                  \
  BUILTIN RESULT CONVERT(saturation##_rtz)(T x) { return value; }                                  \
  BUILTIN RESULT CONVERT(saturation##_rtp)(T x) { return value; }                                  \
  BUILTIN RESULT CONVERT(saturation##_rtn)(T x) { return value; }

/// Float to integer in each mode, given the default conversion, which truncates.
#define TO_INTEGER(saturation)                                                                     \
  BUILTIN RESULT CONVERT(saturation##_rtz)(T x) { return CONVERT(saturation)(x); }                 \
  BUILTIN RESULT CONVERT(saturation##_rte)(T x) {                                                  \
    return CONVERT(saturation)(__builtin_elementwise_rint(x));                                     \
  }                                                                                                \
  BUILTIN RESULT CONVERT(saturation##_rtp)(T x) {                                                  \
    return CONVERT(saturation)(__builtin_elementwise_ceil(x));                                     \
  }                                                                                                \
  BUILTIN RESULT CONVERT(saturation##_rtn)(T x) {                                                  \
    return CONVERT(saturation)(__builtin_elementwise_floor(x));                                    \
  }

/// An inexact conversion to a float in a directed mode.
#define TO_FLOAT(mode)                                                                             \
  BUILTIN RESULT CONVERT(mode)(T x) {                                                              \
    const RESULT nearest = CAST(RESULT, x);                                                        \
    const RESULT_BITS bits = AS(RESULT_BITS, nearest);                                             \
    return AS(RESULT, ROUND##mode(RESULT_BITS, bits, isAbove(nearest, x), isBelow(nearest, x)));   \
  }

#include "kernels/builtins/each_type.h"
#elif !defined(D)

#define D char
#include TEMPLATE
#undef D
#define D uchar
#include TEMPLATE
#undef D
#define D short
#include TEMPLATE
#undef D
#define D ushort
#include TEMPLATE
#undef D
#define D int
#include TEMPLATE
#undef D
#define D uint
#include TEMPLATE
#undef D
#define D long
#include TEMPLATE
#undef D
#define D ulong
#include TEMPLATE
#undef D
#define D half
#include TEMPLATE
#undef D
#define D float
#include TEMPLATE
#undef D
#define D double
#include TEMPLATE
#undef D

#elif KIND != FLOATS && KIND_OF(D) != FLOATS

HELPER RESULT JOIN(saturateTo_, D)(T x) {
#if KIND == SIGNED && (KIND_OF(D) == UNSIGNED || BITS_OF(D) < BITS)
  x = __builtin_elementwise_max(x, (T)LOWEST_OF(D));
#endif
#if DIGITS_OF(D) < DIGITS_OF(S)
  x = __builtin_elementwise_min(x, (T)HIGHEST_OF(D));
#endif
  return CAST(RESULT, x);
}

EXACT(, CAST(RESULT, x))
EXACT(_sat, JOIN(saturateTo_, D)(x))

#elif KIND_OF(D) != FLOATS && BITS == 16

// Most integers' limits are no halves, but every half is a float.
BUILTIN RESULT CONVERT()(T x) { return CONVERT()(CAST(VECTOR(float), x)); }
BUILTIN RESULT CONVERT(_sat)(T x) { return CONVERT(_sat)(CAST(VECTOR(float), x)); }

TO_INTEGER()
TO_INTEGER(_sat)

#elif KIND_OF(D) != FLOATS

BUILTIN RESULT CONVERT()(T x) { return CAST(RESULT, x); }

// The value is brought into range before the cast, which is undefined outside it.
BUILTIN RESULT CONVERT(_sat)(T x) {
  const T number = x == x ? x : (T)0;
  const T raised = __builtin_elementwise_max(number, (T)(S)LOWEST_OF(D));
#if DIGITS_OF(D) <= DIGITS_OF(S)
  return CAST(RESULT, __builtin_elementwise_min(raised, (T)(S)HIGHEST_OF(D)));
#else
  const I isTooHigh = raised >= (S)LIMIT_OF(D);
  const RESULT inRange = CAST(RESULT, isTooHigh ? (T)0 : raised);
  return CAST(RESULT_BITS, isTooHigh) ? (RESULT)HIGHEST_OF(D) : inRange;
#endif
}

TO_INTEGER()
TO_INTEGER(_sat)

#elif DIGITS_OF(S) <= DIGITS_OF(D)

EXACT(, CAST(RESULT, x))

#else

#if KIND == FLOATS
HELPER RESULT_BITS isAbove(RESULT nearest, T x) { return CAST(RESULT_BITS, CAST(T, nearest) > x); }
HELPER RESULT_BITS isBelow(RESULT nearest, T x) { return CAST(RESULT_BITS, CAST(T, nearest) < x); }
#elif BITS_OF(D) == 16
// An integer that no float holds is far beyond the largest half.
HELPER RESULT_BITS isAbove(RESULT nearest, T x) {
  return CAST(RESULT_BITS, CAST(VECTOR(float), nearest) > CAST(VECTOR(float), x));
}
HELPER RESULT_BITS isBelow(RESULT nearest, T x) {
  return CAST(RESULT_BITS, CAST(VECTOR(float), nearest) < CAST(VECTOR(float), x));
}
#else
HELPER RESULT_BITS isAbove(RESULT nearest, T x) {
  return CAST(RESULT_BITS, JOIN3(convert_, T, _sat)(nearest) > x) | (nearest == (D)LIMIT_OF(S));
}
HELPER RESULT_BITS isBelow(RESULT nearest, T x) {
  return CAST(RESULT_BITS, JOIN3(convert_, T, _sat)(nearest) < x);
}
#endif

BUILTIN RESULT CONVERT()(T x) { return CAST(RESULT, x); }
BUILTIN RESULT CONVERT(_rte)(T x) { return CAST(RESULT, x); }
TO_FLOAT(_rtz)
TO_FLOAT(_rtp)
TO_FLOAT(_rtn)

#endif
