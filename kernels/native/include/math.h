// Clang knows these functions, and the compiler makes the device's own of them.
#pragma once

// clang-format off
#define __EACH_UNARY(f) \
  f(acos) f(acosh) f(asin) f(asinh) f(atan) f(atanh) f(cbrt) f(ceil) f(cos) f(cosh) f(erf) f(erfc) \
  f(exp) f(exp2) f(expm1) f(fabs) f(floor) f(lgamma) f(log) f(log10) f(log1p) f(log2) f(logb) \
  f(nearbyint) f(rint) f(round) f(sin) f(sinh) f(sqrt) f(tan) f(tanh) f(tgamma) f(trunc)
#define __EACH_BINARY(f) \
  f(atan2) f(copysign) f(fdim) f(fmax) f(fmin) f(fmod) f(hypot) f(nextafter) f(pow) f(remainder)

#define __UNARY(name) double name(double); float name##f(float);
#define __BINARY(name) double name(double, double); float name##f(float, float);
__BEGIN_C
__EACH_UNARY(__UNARY)
__EACH_BINARY(__BINARY)
double fma(double, double, double); float fmaf(float, float, float);
long lrint(double); long lrintf(float);
long lround(double); long lroundf(float);
__END_C
// clang-format on

__LIBRARY_INLINE double ldexp(double __x, int __n) { return __builtin_ldexp(__x, __n); }
__LIBRARY_INLINE float ldexpf(float __x, int __n) { return __builtin_ldexpf(__x, __n); }
__LIBRARY_INLINE double frexp(double __x, int* __n) { return __builtin_frexp(__x, __n); }
__LIBRARY_INLINE float frexpf(float __x, int* __n) { return __builtin_frexpf(__x, __n); }

#ifndef __cplusplus
#define isnan(x) __builtin_isnan(x)
#define isinf(x) __builtin_isinf(x)
#define isfinite(x) __builtin_isfinite(x)
#define signbit(x) __builtin_signbit(x)
#endif

#define INFINITY __builtin_inff()
#define HUGE_VAL __builtin_huge_val()
#define NAN __builtin_nanf("")
#define M_E 2.718281828459045
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 (M_PI / 2)
#define M_PI_4 (M_PI / 4)
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 (M_SQRT2 / 2)

#ifdef __cplusplus
#include <cmath>
#endif
