// Calls into SLEEF. Its accuracies are error bounds in tenths of an ULP: u10, u35 and so on.
// A function that has no accuracy in its name there has `exact` here.
#pragma once

#include "kernels/builtins/primitives.h"

#define SLEEF_NAME(function, accuracy) JOIN(__mppa_sleef_##function##_##accuracy##_f, BITS)

// SLEEF's function, applied to each element of one or two values of type T.
#define SLEEF1(function, accuracy, x)                                                              \
  ({                                                                                               \
    MPPA_PURE S SLEEF_NAME(function, accuracy)(S);                                                 \
    const T first = (x);                                                                           \
    MAP1(SLEEF_NAME(function, accuracy), first);                                                   \
  })
#define SLEEF2(function, accuracy, x, y)                                                           \
  ({                                                                                               \
    MPPA_PURE S SLEEF_NAME(function, accuracy)(S, S);                                              \
    const T first = (x);                                                                           \
    const T second = (y);                                                                          \
    MAP2(SLEEF_NAME(function, accuracy), first, second);                                           \
  })
