// shuffle and shuffle2. WIDTH is that of the mask and the result.
#ifndef TEMPLATE
#define TEMPLATE "kernels/builtins/shuffle.cl"
#define TYPES (INTEGERS | FLOATS | HALF)

#define PICK(i, from, indices) from[indices[i]]

#define SHUFFLES_FROM(count)                                                                       \
  BUILTIN T shuffle(JOIN(S, count) x, U mask) {                                                    \
    const U indices = mask & (U)(count - 1);                                                       \
    return (T)(EACH_ELEMENT(PICK, x, indices));                                                    \
  }                                                                                                \
  BUILTIN T shuffle2(JOIN(S, count) x, JOIN(S, count) y, U mask) {                                 \
    return (mask & (U)count) == (U)0 ? shuffle(x, mask) : shuffle(y, mask);                        \
  }

#include "kernels/builtins/each_type.h"
#elif WIDTH != 1 && WIDTH != 3

SHUFFLES_FROM(2)
SHUFFLES_FROM(4)
SHUFFLES_FROM(8)
SHUFFLES_FROM(16)

#endif
