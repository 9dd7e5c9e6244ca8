// The spec's "common functions" of floating-point types.
#ifndef TEMPLATE
#define TEMPLATE "kernels/builtins/common.cl"
#define TYPES (FLOATS | HALF)
#include "kernels/builtins/each_type.h"
#else

BUILTIN T min(T x, T y) { return __builtin_elementwise_min(x, y); }
BUILTIN T max(T x, T y) { return __builtin_elementwise_max(x, y); }
BUILTIN T clamp(T x, T low, T high) { return min(max(x, low), high); }

BUILTIN T degrees(T angle) { return angle * (S)(180 / M_PI); }
BUILTIN T radians(T angle) { return angle * (S)(M_PI / 180); }

BUILTIN T mix(T x, T y, T share) { return __builtin_elementwise_fma(y - x, share, x); }
BUILTIN T step(T edge, T x) { return x < edge ? (T)0 : (T)1; }

BUILTIN T smoothstep(T low, T high, T x) {
  const T t = clamp((x - low) / (high - low), (T)0, (T)1);
  return t * t * (3 - 2 * t);
}

BUILTIN T sign(T x) { return x > 0 ? (T)1 : x < 0 ? (T)-1 : x == 0 ? x : (T)0; }

#if WIDTH > 1
BUILTIN T min(T x, S y) { return min(x, (T)y); }
BUILTIN T max(T x, S y) { return max(x, (T)y); }
BUILTIN T clamp(T x, S low, S high) { return clamp(x, (T)low, (T)high); }
BUILTIN T mix(T x, T y, S share) { return mix(x, y, (T)share); }
BUILTIN T step(S edge, T x) { return step((T)edge, x); }
BUILTIN T smoothstep(S low, S high, T x) { return smoothstep((T)low, (T)high, x); }
#endif

#endif
