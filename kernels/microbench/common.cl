// Each kernel repeats one thing `turns` times. The host runs it for two numbers of turns and takes
// the difference, so whatever happens only once drops out.

// `zeros` holds zeros, which the compiler can't know. `out` keeps a result alive. Local memory
// is an argument, since Kalray's first toolchain puts local variables on the stack.
#define BENCHMARK(name)                                                                            \
  kernel void name(global uint* zeros, global uint* out, local uint* tile, uint turns, uint count, \
                   uint stride)

#define TIMES_4(step) step step step step
#define TIMES_32(step) TIMES_4(TIMES_4(step step))
/// Runs `step` 32 times a turn, which makes the loop's own cost small.
#define REPEAT(step)                                                                               \
  for (uint turn = 0; turn < turns; ++turn) {                                                      \
    TIMES_32(step;)                                                                                \
  }

// clang-format off
BENCHMARK(nothing) {}

BENCHMARK(barriers) { REPEAT(barrier(CLK_LOCAL_MEM_FENCE)) }

// Latencies: each step needs the one before. `y` is 0 and `z` is 1.
#define CHAIN(name, T, step)                                                                       \
  BENCHMARK(name) {                                                                                \
    const T y = zeros[0];                                                                          \
    const T z = zeros[1] + 1;                                                                      \
    T x = z + get_local_id(0);                                                                     \
    REPEAT(x = (step))                                                                             \
    ((global T*)out)[get_local_id(0)] = x;                                                         \
  }

CHAIN(alu_chain, uint, (x + y) ^ z)
CHAIN(multiply_chain, uint, (x * z) ^ y)
CHAIN(multiply_add_chain, uint, x * z + y)
CHAIN(divide_chain, uint, (x / z) ^ y)
CHAIN(float_chain, float, x * z)
CHAIN(mad_chain, float, mad(x, y, z))
CHAIN(float_divide_chain, float, z / x)
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
CHAIN(double_chain, double, x * z)
#endif

// The argument is always 0.7, so that no function takes a short cut for infinities.
#define MATH(function) CHAIN(function##_chain, float, function(mad(x, y, 0.7F)))
#define MATH_OF_TWO(function) CHAIN(function##_chain, float, function(mad(x, y, 0.7F), z + 0.3F))
MATH(sin) MATH(cos) MATH(tan) MATH(asin) MATH(acos) MATH(atan) MATH(tanh) MATH(atanh) MATH(exp)
MATH(exp2) MATH(exp10) MATH(expm1) MATH(log) MATH(log2) MATH(log10) MATH(cbrt) MATH(erf) MATH(erfc)
MATH(lgamma) MATH_OF_TWO(atan2) MATH_OF_TWO(pow) MATH_OF_TWO(hypot)

// Rates: 8 steps a turn on each of `chains` values that don't need each other.
#define SIDE_BY_SIDE(name, T, chains, step)                                                        \
  BENCHMARK(name) {                                                                                \
    global T* values = (global T*)zeros;                                                           \
    const T y = values[chains];                                                                    \
    const T z = values[chains + 1];                                                                \
    T all[chains];                                                                                 \
    _Pragma("unroll") for (int i = 0; i < chains; ++i) all[i] = values[i];                         \
    for (uint turn = 0; turn < turns; ++turn) {                                                    \
      _Pragma("unroll") for (int i = 0; i < 8 * chains; ++i) {                                     \
        const T x = all[i % chains];                                                               \
        all[i % chains] = (step);                                                                  \
      }                                                                                            \
    }                                                                                              \
    _Pragma("unroll") for (int i = 0; i < chains; ++i)((global T*)out)[i] = all[i];                \
  }

SIDE_BY_SIDE(alu_rate, uint, 16, (x + y) ^ z)
SIDE_BY_SIDE(full_alu_rate, uint, 32, add_sat(x, y))
SIDE_BY_SIDE(multiply_rate, uint, 16, (x * z) ^ y)
SIDE_BY_SIDE(float_rate, float, 16, x * z)
SIDE_BY_SIDE(float_add_rate, float, 32, x + y)
SIDE_BY_SIDE(vector_rate, uchar16, 3, (x + y) ^ z)
// 13 of each 16 values take two operations on ALUs, and the other 3 two products.
SIDE_BY_SIDE(mixed_rate, uint, 32,
             i % 16 % 5 != 1 ? (x + y) ^ z : as_uint(as_float(x) * as_float(z) * as_float(z)))

/// 128 multiply-adds and as many stores a turn.
BENCHMARK(mads_and_stores) {
  volatile uint written;
  const float y = zeros[0];
  float all[16];
  _Pragma("unroll") for (int i = 0; i < 16; ++i) all[i] = y + i;
  for (uint turn = 0; turn < turns; ++turn) {
    _Pragma("unroll") for (int i = 0; i < 128; ++i) {
      all[i % 16] = mad(all[i % 16], y, y);
      written = turn;
    }
  }
  _Pragma("unroll") for (int i = 0; i < 16; ++i) out[i] = all[i];
}

/// Each step loads what the one before has stored.
BENCHMARK(store_chain) {
  volatile float x = 1;
  const float z = zeros[0] + 1;
  REPEAT(x *= z)
}

// A load for each of `sums` values keeps the memory slot busy, so every spill adds to the time.
#define SUMS(name, T, sums)                                                                        \
  BENCHMARK(name) {                                                                                \
    volatile uint zero = zeros[0];                                                                 \
    T all[sums];                                                                                   \
    _Pragma("unroll") for (int i = 0; i < sums; ++i) all[i] = i;                                   \
    for (uint turn = 0; turn < turns; ++turn) {                                                    \
      _Pragma("unroll") for (int i = 0; i < sums; ++i) all[i] += zero;                             \
    }                                                                                              \
    T total = 0;                                                                                   \
    _Pragma("unroll") for (int i = 0; i < sums; ++i) total ^= all[i];                              \
    *(global T*)out = total;                                                                       \
  }
SUMS(few_sums, uint, 4)
SUMS(many_sums, uint, 160)
SUMS(more_sums, uint, 192)
SUMS(many_long_sums, ulong, 160)

// 32 stores of 16 bytes a turn, which are aligned only as their elements are.
#define VSTORES(name, T, width)                                                                    \
  BENCHMARK(name) {                                                                                \
    T room[32 * width];                                                                            \
    const T##width value = *(global T##width*)zeros;                                               \
    for (uint turn = 0; turn < turns; ++turn) {                                                    \
      _Pragma("unroll") for (int i = 0; i < 32; ++i) vstore##width(value, i, room + (turn & count)); \
    }                                                                                              \
    *out = room[count];                                                                            \
  }
VSTORES(byte_vstores, uchar, 16)
VSTORES(word_vstores, uint, 4)

// `count` short turns in each turn. A compiler can tell how many only if they are counted plainly.
#define NESTED(name, next)                                                                         \
  BENCHMARK(name) {                                                                                \
    const uint y = zeros[0];                                                                       \
    const uint z = zeros[1] + 1;                                                                   \
    uint x = z;                                                                                    \
    for (uint turn = 0; turn < turns; ++turn) {                                                    \
      uint i = 0;                                                                                  \
      _Pragma("unroll 1") do {                                                                     \
        x = (x + y) ^ z;                                                                           \
        i = (next);                                                                                \
      } while (i != count);                                                                        \
    }                                                                                              \
    *out = x;                                                                                      \
  }
NESTED(counted_loop, i + 1)
NESTED(uncounted_loop, (i + z) ^ y)

/// A long chain in each turn, which needs nothing of the turn before.
BENCHMARK(separate_turns) {
  const float z = zeros[0] + 1;
  uint bits = 0;
  _Pragma("unroll 1") for (uint turn = 0; turn < turns; ++turn)
    bits ^= as_uint(as_float(turn | 0x3F800000) * z * z * z * z * z * z * z * z);
  *out = bits;
}
// clang-format on

BENCHMARK(load_chain) {
  tile[0] = zeros[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  uint x = zeros[1];
  REPEAT(x = tile[x])
  *out = x;
}

// From private memory, where no bank limits them.
#define LOADS(name, T)                                                                             \
  BENCHMARK(name) {                                                                                \
    volatile T value = 0;                                                                          \
    T x = 0;                                                                                       \
    REPEAT(x = value)                                                                              \
    *(global T*)out = x;                                                                           \
  }
LOADS(load_rate, uchar)
LOADS(wide_load_rate, ulong8)

BENCHMARK(local_atomics) {
  *tile = 0;
  REPEAT(atomic_inc(tile))
  *out = *tile;
}

BENCHMARK(global_atomics){REPEAT(atomic_inc(out))}

/// Reads `count` words, `stride` words apart, each only when the one before has come.
BENCHMARK(walk) {
  uint zero = 0;
  for (uint turn = 0; turn < turns; ++turn)
    for (uint i = 0; i < count; ++i)
      zero = zeros[i * stride + zero];
  *out = zero;
}

/// The same, but it reads the first word again after each of the others.
BENCHMARK(walk_and_return) {
  uint zero = 0;
  for (uint turn = 0; turn < turns; ++turn)
    for (uint i = 1; i <= count; ++i)
      zero = zeros[zeros[i * stride + zero]];
  *out = zero;
}

BENCHMARK(local_walk) {
  for (uint i = 0; i < count; ++i)
    tile[i * stride] = zeros[0];
  uint zero = 0;
  for (uint turn = 0; turn < turns; ++turn)
    for (uint i = 0; i < count; ++i)
      zero = tile[i * stride + zero];
  *out = zero;
}

// Each work-item stores to a word of its own, `stride` words from the last one's.
BENCHMARK(local_stores) {
  volatile local uint* word = tile + get_local_id(0) * stride;
  REPEAT(*word = 0)
}

BENCHMARK(global_stores) {
  volatile global uint* word = zeros + get_local_id(0) * stride;
  REPEAT(*word = 0)
}

/// Writes a word a turn, `stride` words apart.
BENCHMARK(scribble) {
  for (uint turn = 0; turn < turns; ++turn)
    zeros[turn * stride] = 0;
}

/// Each group fetches `count` words a turn by DMA, and waits only at the end.
BENCHMARK(stream) {
  global const uint* mine = zeros + get_group_id(0) * stride;
  event_t copies = async_work_group_copy(tile, mine, count, 0);
  for (uint turn = 1; turn < turns; ++turn)
    copies = async_work_group_copy(tile, mine + turn * count, count, copies);
  wait_group_events(1, &copies);
}

BENCHMARK(empty_copies) {
  event_t copies = async_work_group_copy(tile, zeros, count, 0);
  REPEAT(copies = async_work_group_copy(tile, zeros, count, copies))
  wait_group_events(1, &copies);
}
