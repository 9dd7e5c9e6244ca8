// Work-item functions, barriers and fences.
#include "kernels/builtins/generic.h"
#include "kernels/builtins/primitives.h"

HELPER size_t inDimension(uint dimension, size_t x, size_t y, size_t z, size_t beyond) {
  return dimension == 0 ? x : dimension == 1 ? y : dimension == 2 ? z : beyond;
}

#define QUERY(name, beyond)                                                                        \
  MPPA_PURE ulong __mppa_##name##_x(void), __mppa_##name##_y(void), __mppa_##name##_z(void);       \
  BUILTIN size_t get_##name(uint dimension) {                                                      \
    return inDimension(dimension, __mppa_##name##_x(), __mppa_##name##_y(), __mppa_##name##_z(),   \
                       beyond);                                                                    \
  }

QUERY(global_id, 0)
QUERY(local_id, 0)
QUERY(group_id, 0)
QUERY(global_offset, 0)
QUERY(global_size, 1)
QUERY(local_size, 1)
QUERY(enqueued_local_size, 1)
QUERY(num_groups, 1)

MPPA_PURE ulong __mppa_work_dim(void);
BUILTIN uint get_work_dim(void) { return (uint)__mppa_work_dim(); }

HELPER size_t pastOffset(uint dimension) {
  return get_global_id(dimension) - get_global_offset(dimension);
}

BUILTIN size_t get_global_linear_id(void) {
  return (pastOffset(2) * get_global_size(1) + pastOffset(1)) * get_global_size(0) + pastOffset(0);
}

BUILTIN size_t get_local_linear_id(void) {
  return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) +
         get_local_id(0);
}

BUILTIN void barrier(cl_mem_fence_flags flags) { __mppa_barrier(flags); }
BUILTIN void work_group_barrier(cl_mem_fence_flags flags) { __mppa_barrier(flags); }
BUILTIN void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
  __mppa_barrier(flags);
}

BUILTIN void mem_fence(cl_mem_fence_flags flags) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
BUILTIN void read_mem_fence(cl_mem_fence_flags flags) { __atomic_thread_fence(__ATOMIC_ACQUIRE); }
BUILTIN void write_mem_fence(cl_mem_fence_flags flags) { __atomic_thread_fence(__ATOMIC_RELEASE); }
BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order,
                                    memory_scope scope) {
  mem_fence(flags);
}
