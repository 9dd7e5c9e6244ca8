// C11 as Kalray's users wrote it. The test also has the host's compiler build this file, to get the
// results that C gives. Each kernel runs as one work-item and writes to `out`.
#include <assert.h>
#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef float Triple[3];
typedef struct Node {
  struct Node* next;
  unsigned low : 3, high : 5;
  union {
    int32_t whole;
    uint8_t bytes[4];
  };
} Node;
static_assert(sizeof(long long) == 8 && sizeof(long double) >= 8, "C's sizes");

static const int primes[] = {2, 3, 5, 7};
__constant int squares[] = {0, 1, 4, 9};

static float sum(const float values[], register int count) {
  float total = 0;
  while (count-- > 0)
    total += *values++;
  return total;
}
static float first(Triple triple) { return triple[0]; }
static float corner(float rows[][3]) { return rows[1][2]; }
static int third(__global const int* table) { return table[2]; }
static void advance(double** cursor) { ++*cursor; }

__kernel void callee(__global double* out, __constant float* in) { *out = in[1]; }

__kernel void pointers(__global void* out_, __constant void* in_, __local void* scratch_) {
  double* out = (double*)out_;
  float *in = in_, *scratch = scratch_;
  float own[2][3] = {{1, 2, 3}, {4, 5, 6}};
  memcpy(scratch, in, 6 * sizeof(float));
  memmove(scratch + 1, scratch, 2 * sizeof(float));
  memset(scratch + 5, 0, sizeof(float));

  float* places[] = {in, scratch, own[0]};
  for (int i = 0; i < 3; ++i) {
    float* place = places[(i + (int)in[1]) % 3];
    *out++ = sum(place, 3) + first(place);
  }
  *out++ = corner(own) + corner((float(*)[3])in) + corner((float(*)[3])scratch);
  *out++ = third(primes) + third(squares) + primes[(int)in[1]];
  *out++ = memcmp(in, scratch, 4) == 0 && memcmp(in, scratch, 8) != 0;
  in[7] = 42; // `__constant` is `__global`.
  *out++ = in[(int)in[1] + 5];
  callee(out, in);
  advance(&out);
  out_ = out;
  *(double*)out_ = in_ == in;
}

__kernel void integers(__global double* out, __constant float* in, __local void* unused) {
  alignas(16) Node nodes[2] = {{.low = 7, .high = 9}, {.whole = 0x01020304}};
  nodes[0].next = &nodes[1];
  nodes[0].low += (int)in[1];
  *out++ = nodes[0].low + 10 * nodes[0].high + 1000 * nodes[0].next->bytes[0];
  *out++ = offsetof(Node, whole);

  const uint64_t seed = (uint64_t)in[2];
  *out++ = (seed * 6364136223846793005ULL + UINT64_C(1442695040888963407)) >> 40;
  *out++ = abs((int)-in[1]) - 5;
  *out++ = (int8_t)(INT8_MAX + (int)in[1]) + UINT16_MAX + (LLONG_MIN < 0);
  *out++ = _Generic(in[0], float: 1, double: 2) + 10 * _Generic(sqrt(in[0]), float: 1, double: 2);
  const bool generic = true, pipe = false;
  assert(generic && !pipe);
  *out++ = generic + pipe;
}

#define BOTH(name, ...) *out++ = name##f(__VA_ARGS__), *out++ = name(__VA_ARGS__)

// clang-format off
__kernel void mathematics(__global double* out, __constant float* in, __local void* unused) {
  const float x = in[0], y = in[2];
  BOTH(acos, x); BOTH(acosh, y); BOTH(asin, x); BOTH(asinh, x); BOTH(atan, x); BOTH(atanh, x);
  BOTH(cbrt, x); BOTH(ceil, x); BOTH(cos, x); BOTH(cosh, x); BOTH(erf, x); BOTH(erfc, x);
  BOTH(exp, x); BOTH(exp2, x); BOTH(exp10, x); BOTH(expm1, x); BOTH(fabs, -x); BOTH(floor, y);
  BOTH(lgamma, y); BOTH(log, x); BOTH(log10, x); BOTH(log1p, x); BOTH(log2, x); BOTH(logb, y);
  BOTH(rint, y); BOTH(round, y); BOTH(sin, x); BOTH(sinh, x); BOTH(sqrt, 2); BOTH(tan, x);
  BOTH(tanh, x); BOTH(tgamma, y); BOTH(trunc, y); BOTH(nearbyint, y); BOTH(ilogb, y);
  BOTH(lrint, y); BOTH(lround, y); BOTH(llrint, y); BOTH(llround, y);
  BOTH(atan2, x, y); BOTH(copysign, x, -1); BOTH(fdim, y, x); BOTH(fmax, x, 0); BOTH(fmin, x, 1.0);
  BOTH(fmod, y, x); BOTH(hypot, x, y); BOTH(nextafter, x, y); BOTH(pow, x, 2);
  BOTH(remainder, y, x); BOTH(fma, x, y, 1); BOTH(ldexp, x, 3); BOTH(scalbn, x, 3);

  int whole = 0;
  float narrow = 0;
  double wide = 0;
  BOTH(frexp, y, &whole); *out++ = whole;
  BOTH(remquo, y, x, &whole); *out++ = whole % 8;
  *out++ = modff(y, &narrow); *out++ = modf(y, &wide); *out++ = narrow + wide;
  *out++ = fpclassify(x) == FP_NORMAL && fpclassify(x - x) == FP_ZERO && !isnan(x);
  *out++ = M_PI + FLT_EPSILON;
}
