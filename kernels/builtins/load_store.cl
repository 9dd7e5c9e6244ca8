// vload and vstore, also of halves. Each is one access that needs only its element's alignment.
#ifndef TEMPLATE
#include "kernels/builtins/rounding.h"

#define TEMPLATE "kernels/builtins/load_store.cl"
#define TYPES (INTEGERS | FLOATS | HALF)

/// The WIDTH elements that start at `address`, as an lvalue.
#define ELEMENTS_AT(space, element, address)                                                       \
  (*({                                                                                             \
    typedef VECTOR(element) __attribute__((aligned(sizeof(element)))) Unaligned;                   \
    (space Unaligned*)(address);                                                                   \
  }))

#define LOAD(space)                                                                                \
  BUILTIN T VECTOR(vload)(size_t offset, const space S* from) {                                    \
    return ELEMENTS_AT(const space, S, from + offset * WIDTH);                                     \
  }

#define STORE(space)                                                                               \
  BUILTIN void VECTOR(vstore)(T data, size_t offset, space S* to) {                                \
    ELEMENTS_AT(space, S, to + offset * WIDTH) = data;                                             \
  }

#define HALVES VECTOR(half)
#define HALF_BITS VECTOR(short)
#define ALIGNED_WIDTH (WIDTH == 3 ? 4 : WIDTH)

#define LOAD_HALVES(name, stride, space)                                                           \
  BUILTIN T VECTOR(name)(size_t offset, const space half* from) {                                  \
    return CAST(T, AS(HALVES, ELEMENTS_AT(const space, short, from + offset * stride)));           \
  }

#define STORE_HALVES_IN_MODE(name, suffix, mode, stride, space)                                    \
  BUILTIN void JOIN(VECTOR(name), suffix)(T data, size_t offset, space half* to) {                 \
    ELEMENTS_AT(space, short, to + offset * stride) = toHalf##mode(toFloat(data));                 \
  }

#define STORE_HALVES(name, stride, space)                                                          \
  STORE_HALVES_IN_MODE(name, , _rte, stride, space)                                                \
  STORE_HALVES_IN_MODE(name, _rte, _rte, stride, space)                                            \
  STORE_HALVES_IN_MODE(name, _rtz, _rtz, stride, space)                                            \
  STORE_HALVES_IN_MODE(name, _rtp, _rtp, stride, space)                                            \
  STORE_HALVES_IN_MODE(name, _rtn, _rtn, stride, space)

#define LOAD_PACKED_HALVES(space) LOAD_HALVES(vload_half, WIDTH, space)
#define LOAD_ALIGNED_HALVES(space) LOAD_HALVES(vloada_half, ALIGNED_WIDTH, space)
#define STORE_PACKED_HALVES(space) STORE_HALVES(vstore_half, WIDTH, space)
#define STORE_ALIGNED_HALVES(space) STORE_HALVES(vstorea_half, ALIGNED_WIDTH, space)

#define TO_HALF(mode)                                                                              \
  HELPER HALF_BITS toHalf##mode(T x) {                                                             \
    const HALVES nearest = CAST(HALVES, x);                                                        \
    return ROUND##mode(HALF_BITS, AS(HALF_BITS, nearest), CAST(HALF_BITS, CAST(T, nearest) > x),   \
                       CAST(HALF_BITS, CAST(T, nearest) < x));                                     \
  }

#include "kernels/builtins/each_type.h"
#else

#if WIDTH > 1
EACH_READABLE_SPACE(LOAD)
EACH_WRITABLE_SPACE(STORE)
#endif

#if KIND == FLOATS && BITS != 16

#if BITS == 32
TO_HALF(_rte)
TO_HALF(_rtz)
TO_HALF(_rtp)
TO_HALF(_rtn)

HELPER T toFloat(T x) { return x; }

EACH_READABLE_SPACE(LOAD_PACKED_HALVES)
#if WIDTH > 1
EACH_READABLE_SPACE(LOAD_ALIGNED_HALVES)
#endif
#else
// Rounds to odd, so that rounding again to half gives the same as rounding once.
HELPER VECTOR(float) toFloat(T x) {
  const VECTOR(float) truncated = JOIN3(convert_, VECTOR(float), _rtz)(x);
  const VECTOR(int) isInexact = CAST(VECTOR(int), CAST(T, truncated) != x);
  return AS(VECTOR(float), AS(VECTOR(int), truncated) | (isInexact & 1));
}
#endif

EACH_WRITABLE_SPACE(STORE_PACKED_HALVES)
#if WIDTH > 1
EACH_WRITABLE_SPACE(STORE_ALIGNED_HALVES)
#endif

#endif

#endif
