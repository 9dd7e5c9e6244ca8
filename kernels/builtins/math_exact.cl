// The math functions that need no approximation: rounding, signs, exponents and remainders.
#ifndef TEMPLATE
#define TEMPLATE "kernels/builtins/math_exact.cl"
#define TYPES (FLOATS | HALF)

#define INTS VECTOR(int)
#define FRACTION_BITS (DIGITS_OF(S) - 1)
#define FRACTION_MASK (((I)1 << FRACTION_BITS) - (I)1)
#define BIAS (BITS == 32 ? 127 : 1023)

// The functions that give a second result through a pointer.
#define WITH_POINTERS(space)                                                                       \
  BUILTIN T fract(T x, space T* whole) {                                                           \
    *whole = floor(x);                                                                             \
    return aboveFloor(x);                                                                          \
  }                                                                                                \
  BUILTIN T modf(T x, space T* whole) {                                                            \
    *whole = trunc(x);                                                                             \
    return copysign(isinf(x) ? (T)0 : x - trunc(x), x);                                            \
  }                                                                                                \
  BUILTIN T frexp(T x, space INTS* exponent) {                                                     \
    *exponent = CAST(INTS, hasExponent(x) ? exponentOf(x) + 1 : (I)0);                             \
    return significandOf(x);                                                                       \
  }                                                                                                \
  BUILTIN T remquo(T x, T y, space INTS* quotient) {                                               \
    INTS lowBits;                                                                                  \
    const T rest = divideToNearest(x, y, &lowBits);                                                \
    *quotient = lowBits;                                                                           \
    return rest;                                                                                   \
  }

#include "kernels/builtins/each_type.h"
#else

BUILTIN T fabs(T x) { return __builtin_elementwise_abs(x); }
BUILTIN T copysign(T x, T y) { return __builtin_elementwise_copysign(x, y); }
BUILTIN T ceil(T x) { return __builtin_elementwise_ceil(x); }
BUILTIN T floor(T x) { return __builtin_elementwise_floor(x); }
BUILTIN T trunc(T x) { return __builtin_elementwise_trunc(x); }
BUILTIN T rint(T x) { return __builtin_elementwise_rint(x); }
BUILTIN T round(T x) { return __builtin_elementwise_round(x); }
BUILTIN T sqrt(T x) { return __builtin_elementwise_sqrt(x); }
BUILTIN T fma(T x, T y, T z) { return __builtin_elementwise_fma(x, y, z); }
BUILTIN T mad(T x, T y, T z) { return fma(x, y, z); }
BUILTIN T fmin(T x, T y) { return __builtin_elementwise_min(x, y); }
BUILTIN T fmax(T x, T y) { return __builtin_elementwise_max(x, y); }
BUILTIN T fdim(T x, T y) { return x <= y ? (T)0 : x - y; }

BUILTIN T maxmag(T x, T y) { return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y); }
BUILTIN T minmag(T x, T y) { return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y); }

BUILTIN T nan(U code) {
  const I payload = FRACTION_MASK;
  return AS(T, (I)((AS(I, (T)(S)NAN) & ~(payload >> 1)) | (AS(I, code) & payload)));
}

BUILTIN T nextafter(T x, T y) {
  const T neighbour = AS(T, (I)(AS(I, x) + ((x < y) == (x > 0) ? (I)1 : (I)-1)));
  const T next = x == 0 ? copysign(AS(T, (I)1), y) : neighbour;
  return isunordered(x, y) ? x + y : x == y ? y : next;
}

#if WIDTH > 1
BUILTIN T fmin(T x, S y) { return fmin(x, (T)y); }
BUILTIN T fmax(T x, S y) { return fmax(x, (T)y); }
BUILTIN T ldexp(T x, int n) { return ldexp(x, (INTS)n); }
#endif

// math_half.cl has the rest for halves.
#if BITS != 16

BUILTIN T rsqrt(T x) { return 1 / sqrt(x); }

HELPER T aboveFloor(T x) {
  const T belowOne = BY_PRECISION(0x1.fffffep-1, 0x1.fffffffffffffp-1);
  const T fraction = x - floor(x);
  return (isinf(x) | (x == 0)) ? copysign((T)0, x) : fraction > belowOne ? belowOne : fraction;
}

HELPER I hasExponent(T x) { return isfinite(x) & (x != 0); }
HELPER I isSubnormal(T x) { return fabs(x) < BY_PRECISION(FLT_MIN, DBL_MIN); }
HELPER T powerOfTwo(I exponent) { return AS(T, (exponent + BIAS) << FRACTION_BITS); }
HELPER T madeNormal(T x) { return isSubnormal(x) ? x * powerOfTwo((I)FRACTION_BITS) : x; }

/// The floor of log2(|x|), if x has an exponent.
HELPER I exponentOf(T x) {
  const I biased = AS(I, fabs(madeNormal(x))) >> FRACTION_BITS;
  return biased - (isSubnormal(x) ? (I)(BIAS + FRACTION_BITS) : (I)BIAS);
}

/// x scaled to a magnitude in [1/2, 1), if it has an exponent.
HELPER T significandOf(T x) {
  const T magnitude = AS(T, (AS(I, madeNormal(x)) & FRACTION_MASK) | AS(I, (T)(S)0.5));
  return hasExponent(x) ? copysign(magnitude, x) : x;
}

BUILTIN INTS ilogb(T x) {
  _Static_assert(FP_ILOGBNAN == INT_MAX, "NaN gets the same result as infinity");
  return CAST(INTS, hasExponent(x) ? exponentOf(x) : x == 0 ? (I)FP_ILOGB0 : (I)INT_MAX);
}

BUILTIN T logb(T x) {
  return hasExponent(x) ? CAST(T, CAST(INTS, exponentOf(x))) : x == 0 ? (T)(-INFINITY) : fabs(x);
}

// Two factors reach every result, and only the second product is rounded.
BUILTIN T ldexp(T x, INTS n) {
  const int reach = BIAS + 2 * FRACTION_BITS;
  const INTS wanted = add_sat(CAST(INTS, exponentOf(x) + 1), n);
  const I exponent = CAST(I, clamp(wanted, (INTS)(-reach), (INTS)reach));
  return significandOf(x) * powerOfTwo(exponent >> 1) * powerOfTwo(exponent - (exponent >> 1));
}

#if WIDTH == 1

// Long division that takes as many bits of the quotient a step as a float holds exactly. SLEEF's
// own fmod is undefined for huge quotients.
BUILTIN T fmod(T x, T y) {
  const T divisor = fabs(y);
  if (!(isfinite(x) & (divisor > 0)))
    return NAN;
  T rest = fabs(x);
  while (rest >= divisor) {
    T multiple = divisor;
    if (rest >= divisor * powerOfTwo((I)FRACTION_BITS))
      multiple = ldexp(divisor, (int)(exponentOf(rest) - exponentOf(divisor)) - FRACTION_BITS + 1);
    rest = fma(-trunc(rest / multiple), multiple, rest);
    // The division may have rounded up to the next integer.
    rest = rest < 0 ? rest + multiple : rest;
  }
  return copysign(rest, x);
}

#else

BUILTIN T fmod(T x, T y) { return MAP2(fmod, x, y); }

#endif

/// The IEEE remainder of x / y, and the quotient's sign and seven lowest bits.
HELPER T divideToNearest(T x, T y, private INTS* lowBits) {
  const T divisor = fabs(y);
  const T dividend = fmod(fabs(x), 128 * divisor);
  const T guess = rint(dividend / divisor);
  const T guessedRest = guess == 0 ? dividend : fma(-guess, divisor, dividend);
  // The division may have rounded to a tie that isn't one.
  const I isOff = 2 * fabs(guessedRest) > divisor;
  const T correction = copysign((T)1, guessedRest);
  const T rest = isOff ? fma(-correction, divisor, guessedRest) : guessedRest;
  const INTS magnitude = CAST(INTS, fmax(isOff ? guess + correction : guess, (T)0)) & 127;
  *lowBits = CAST(INTS, signbit(x) != signbit(y)) ? -magnitude : magnitude;
  return signbit(x) ? -rest : rest;
}

BUILTIN T remainder(T x, T y) {
  INTS lowBits;
  return divideToNearest(x, y, &lowBits);
}

EACH_WRITABLE_SPACE(WITH_POINTERS)

#endif
#endif
