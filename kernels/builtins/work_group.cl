// Work-group functions. Each starts with a barrier, as the last one's scratch may still be in use.
#include "kernels/builtins/group.h"

/// The work-items of a group are seen as rows of this many, one for each PE.
#define ROW 16U
/// A scan takes this many work-items at a time.
#define TILE (ROW * ROW)

#define BROADCAST(type)                                                                            \
  BUILTIN type work_group_broadcast(type value, size_t x, size_t y, size_t z) {                    \
    local type* slot = SCRATCH(type, 1);                                                           \
    scratchBarrier();                                                                              \
    if ((get_local_id(0) == x) & (get_local_id(1) == y) & (get_local_id(2) == z))                  \
      *slot = value;                                                                               \
    scratchBarrier();                                                                              \
    return *slot;                                                                                  \
  }                                                                                                \
  BUILTIN type work_group_broadcast(type value, size_t x, size_t y) {                              \
    return work_group_broadcast(value, x, y, 0);                                                   \
  }                                                                                                \
  BUILTIN type work_group_broadcast(type value, size_t x) {                                        \
    return work_group_broadcast(value, x, 0, 0);                                                   \
  }

// The work-items of a column share a PE and so take turns, in the order of their ids. That lets
// them gather their values in one slot.
#define REDUCE(type, name, combine)                                                                \
  BUILTIN type work_group_reduce_##name(type value) {                                              \
    local type* columns = SCRATCH(type, ROW);                                                      \
    const uint column = itemIndex() % ROW;                                                         \
    scratchBarrier();                                                                              \
    columns[column] = itemIndex() < ROW ? value : combine(columns[column], value);                 \
    scratchBarrier();                                                                              \
    type total = columns[0];                                                                       \
    for (uint i = 1; i < min(itemCount(), ROW); ++i)                                               \
      total = combine(total, columns[i]);                                                          \
    return total;                                                                                  \
  }

// A work-item's result is that of the earlier tiles, its tile's earlier rows, and the start of its
// own row.
#define SCAN(type, name, combine, identity)                                                        \
  BUILTIN type work_group_scan_exclusive_##name(type value) {                                      \
    local type* values = SCRATCH(type, TILE + ROW);                                                \
    local type* rowTotals = values + TILE;                                                         \
    type result = identity;                                                                        \
    type earlierRows = identity;                                                                   \
    for (uint first = 0; first < itemCount(); first += TILE) {                                     \
      const uint at = itemIndex() - first;                                                         \
      scratchBarrier();                                                                            \
      if (at < TILE)                                                                               \
        values[at] = value;                                                                        \
      scratchBarrier();                                                                            \
      if (at < TILE)                                                                               \
        for (uint i = 0; i < at % ROW; ++i)                                                        \
          result = combine(result, values[at / ROW * ROW + i]);                                    \
      if (itemCount() <= ROW)                                                                      \
        break;                                                                                     \
      if ((at < TILE) & (at % ROW == ROW - 1))                                                     \
        rowTotals[at / ROW] = combine(result, value);                                              \
      scratchBarrier();                                                                            \
      const uint fullRows = min(itemCount() - first, TILE) / ROW;                                  \
      type start = earlierRows;                                                                    \
      for (uint row = 0; row < fullRows; ++row) {                                                  \
        earlierRows = combine(earlierRows, rowTotals[row]);                                        \
        start = row < at / ROW ? earlierRows : start;                                              \
      }                                                                                            \
      result = at < TILE ? combine(start, result) : result;                                        \
    }                                                                                              \
    return result;                                                                                 \
  }                                                                                                \
  BUILTIN type work_group_scan_inclusive_##name(type value) {                                      \
    return combine(work_group_scan_exclusive_##name(value), value);                                \
  }

#define SUM(a, b) ((a) + (b))

#define COLLECTIVES(type, least, greatest, lowest, highest)                                        \
  BROADCAST(type)                                                                                  \
  REDUCE(type, add, SUM)                                                                           \
  REDUCE(type, min, least)                                                                         \
  REDUCE(type, max, greatest)                                                                      \
  SCAN(type, add, SUM, 0)                                                                          \
  SCAN(type, min, least, highest)                                                                  \
  SCAN(type, max, greatest, lowest)

COLLECTIVES(int, min, max, INT_MIN, INT_MAX)
COLLECTIVES(uint, min, max, 0, UINT_MAX)
COLLECTIVES(long, min, max, LONG_MIN, LONG_MAX)
COLLECTIVES(ulong, min, max, 0, ULONG_MAX)
COLLECTIVES(half, fmin, fmax, -INFINITY, INFINITY)
COLLECTIVES(float, fmin, fmax, -INFINITY, INFINITY)
COLLECTIVES(double, fmin, fmax, -INFINITY, INFINITY)

BUILTIN int work_group_all(int predicate) { return work_group_reduce_min((int)(predicate != 0)); }
BUILTIN int work_group_any(int predicate) { return work_group_reduce_max((int)(predicate != 0)); }
