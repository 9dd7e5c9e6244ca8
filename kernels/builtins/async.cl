// Asynchronous copies and prefetch.
#ifndef TEMPLATE
#include "kernels/builtins/primitives.h"

#define TEMPLATE "kernels/builtins/async.cl"
#define TYPES (INTEGERS | FLOATS | HALF)
#include "kernels/builtins/each_type.h"

// Clang declares the list as a generic pointer, even where the language has none.
BUILTIN void wait_group_events(int count, __attribute__((opencl_generic)) event_t* events);
BUILTIN void wait_group_events(int count, __attribute__((opencl_generic)) event_t* events) {
  for (int i = 0; i < count; ++i)
    __mppa_wait_event(__mppa_handle_of_event(events[i]));
  __mppa_barrier(CLK_LOCAL_MEM_FENCE);
}

#else

BUILTIN event_t async_work_group_strided_copy(local T* to, const global T* from, size_t count,
                                              size_t stride, event_t event) {
  return __mppa_handle_to_event(
      __mppa_copy_in(to, from, sizeof(T), count, stride, __mppa_handle_of_event(event)));
}

BUILTIN event_t async_work_group_strided_copy(global T* to, const local T* from, size_t count,
                                              size_t stride, event_t event) {
  return __mppa_handle_to_event(
      __mppa_copy_out(to, from, sizeof(T), count, stride, __mppa_handle_of_event(event)));
}

BUILTIN event_t async_work_group_copy(local T* to, const global T* from, size_t count,
                                      event_t event) {
  return async_work_group_strided_copy(to, from, count, 1, event);
}

BUILTIN event_t async_work_group_copy(global T* to, const local T* from, size_t count,
                                      event_t event) {
  return async_work_group_strided_copy(to, from, count, 1, event);
}

BUILTIN void prefetch(const global T* address, size_t count) {
  __mppa_prefetch(address, count * sizeof(T));
}

#endif
