// What the functions that a whole work-group calls have in common.
#pragma once

#include "kernels/builtins/generic.h"
#include "kernels/builtins/primitives.h"

#define SCRATCH(type, count) ((local type*)__mppa_group_scratch((count) * sizeof(type)))

/// Orders the accesses to the scratch memory, and none of the program's own.
HELPER void scratchBarrier(void) { __mppa_barrier(GroupFunctionFence); }

HELPER uint itemIndex(void) { return (uint)get_local_linear_id(); }
HELPER uint itemCount(void) {
  return (uint)(get_local_size(0) * get_local_size(1) * get_local_size(2));
}
