// Relational functions.
#ifndef TEMPLATE
#define TEMPLATE "kernels/builtins/relational.cl"
#define TYPES (INTEGERS | FLOATS | HALF)

// The type of a comparison, which is also the result type of these functions.
#define TRUTH __typeof__((T)0 == (T)0)

#include "kernels/builtins/each_type.h"
#else

BUILTIN T bitselect(T x, T y, T mask) {
  return AS(T, (U)((AS(U, x) & ~AS(U, mask)) | (AS(U, y) & AS(U, mask))));
}

// The operator tests a scalar against zero and a vector's top bits, just as the function must.
BUILTIN T select(T x, T y, I condition) { return condition ? y : x; }
BUILTIN T select(T x, T y, U condition) { return condition ? y : x; }

#if KIND == SIGNED && WIDTH == 1
BUILTIN int any(T x) { return x < 0; }
BUILTIN int all(T x) { return x < 0; }
#elif KIND == SIGNED && WIDTH == 3
BUILTIN int any(T x) { return (x.x | x.y | x.z) < 0; }
BUILTIN int all(T x) { return (x.x & x.y & x.z) < 0; }
#elif KIND == SIGNED
BUILTIN int any(T x) { return any(x.lo | x.hi); }
BUILTIN int all(T x) { return all(x.lo & x.hi); }
#endif

#if KIND == FLOATS
BUILTIN TRUTH isequal(T x, T y) { return x == y; }
BUILTIN TRUTH isnotequal(T x, T y) { return x != y; }
BUILTIN TRUTH isgreater(T x, T y) { return x > y; }
BUILTIN TRUTH isgreaterequal(T x, T y) { return x >= y; }
BUILTIN TRUTH isless(T x, T y) { return x < y; }
BUILTIN TRUTH islessequal(T x, T y) { return x <= y; }
BUILTIN TRUTH islessgreater(T x, T y) { return (x < y) | (x > y); }
BUILTIN TRUTH isordered(T x, T y) { return (x == x) & (y == y); }
BUILTIN TRUTH isunordered(T x, T y) { return (x != x) | (y != y); }

BUILTIN TRUTH isnan(T x) { return x != x; }
BUILTIN TRUTH isinf(T x) { return __builtin_elementwise_abs(x) == (S)INFINITY; }
BUILTIN TRUTH isfinite(T x) { return __builtin_elementwise_abs(x) < (S)INFINITY; }
BUILTIN TRUTH isnormal(T x) {
  const SIGNED_OF(S) leastNormal = (SIGNED_OF(S))1 << (DIGITS_OF(S) - 1);
  return isfinite(x) & (__builtin_elementwise_abs(x) >= AS(S, leastNormal));
}
BUILTIN TRUTH signbit(T x) { return AS(I, x) < (I)0; }
#endif

#endif
