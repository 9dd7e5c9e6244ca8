// Kernels that enqueue kernels, and their events.
#include "kernels/builtins/generic.h"
#include "kernels/builtins/primitives.h"

MPPA_PURE ulong __mppa_handle_of_queue(queue_t queue);
MPPA_PURE queue_t __mppa_handle_to_queue(ulong bits);
MPPA_PURE ulong __mppa_handle_of_command(clk_event_t event);
MPPA_PURE clk_event_t __mppa_handle_to_command(ulong bits);

// The compiler puts calls of these in the place of Clang's own.

#define FOR_COMPILER(signature)                                                                    \
  signature;                                                                                       \
  signature

FOR_COMPILER(ulong __queue_bits(queue_t queue)) { return __mppa_handle_of_queue(queue); }
FOR_COMPILER(ulong __event_bits(clk_event_t event)) { return __mppa_handle_of_command(event); }
FOR_COMPILER(clk_event_t __null_event(void)) { return __mppa_handle_to_command(NullEvent); }
FOR_COMPILER(uint __largest_group(void)) { return __mppa_ask_runtime(LargestGroup, 0, 0); }
FOR_COMPILER(uint __full_group(void)) { return __mppa_ask_runtime(FullGroup, 0, 0); }

MPPA_PURE ulong __mppa_full_sub_group_size(void);

HELPER uint itemsInGroupOf(const ndrange_t* range) {
  ulong items = 1;
  for (uint axis = 0; axis < range->workDimension; ++axis)
    items *= range->localWorkSize[axis];
  return items != 0 ? (uint)items : __full_group();
}
FOR_COMPILER(uint __largest_sub_group(const ndrange_t* range)) {
  return min(itemsInGroupOf(range), (uint)__mppa_full_sub_group_size());
}
FOR_COMPILER(uint __sub_group_count(const ndrange_t* range)) {
  return (itemsInGroupOf(range) - 1) / (uint)__mppa_full_sub_group_size() + 1;
}

FOR_COMPILER(int __enqueue_block(queue_t queue, int flags, const ndrange_t* range, uint waitCount,
                                 const clk_event_t* waitList, clk_event_t* event, uint child,
                                 const void* literal, uint literalSize, uint localCount,
                                 const size_t* localSizes)) {
  const long result = __mppa_enqueue(__queue_bits(queue), flags, event != NULL, waitCount, waitList,
                                     child, range, literal, literalSize, localCount, localSizes);
  if (event != NULL)
    *event = __mppa_handle_to_command(result > 0 ? result : NullEvent);
  return result < 0 ? (int)result : CLK_SUCCESS;
}

BUILTIN int enqueue_marker(queue_t queue, uint waitCount, const clk_event_t* waitList,
                           clk_event_t* event) {
  return __enqueue_block(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, NULL, waitCount, waitList, event,
                         MarkerInsteadOfChild, NULL, 0, 0, NULL);
}

BUILTIN queue_t get_default_queue(void) {
  return __mppa_handle_to_queue(__mppa_ask_runtime(DefaultQueue, 0, 0));
}

BUILTIN clk_event_t create_user_event(void) {
  return __mppa_handle_to_command(__mppa_ask_runtime(CreateEvent, 0, 0));
}
BUILTIN void retain_event(clk_event_t event) {
  __mppa_ask_runtime(RetainEvent, __event_bits(event), 0);
}
BUILTIN void release_event(clk_event_t event) {
  __mppa_ask_runtime(ReleaseEvent, __event_bits(event), 0);
}
BUILTIN bool is_valid_event(clk_event_t event) {
  return __mppa_ask_runtime(IsEvent, __event_bits(event), 0) != 0;
}
BUILTIN void set_user_event_status(clk_event_t event, int status) {
  __mppa_ask_runtime(SetEvent, __event_bits(event), status);
}
BUILTIN void capture_event_profiling_info(clk_event_t event, clk_profiling_info name,
                                          global void* value) {
  if (name == CLK_PROFILING_COMMAND_EXEC_TIME)
    __mppa_ask_runtime(ProfileEvent, __event_bits(event), (ulong)value);
}

_Static_assert(sizeof(ndrange_t) == sizeof(struct DeviceRange), "the engines read it as that");

HELPER ndrange_t makeRange(uint dimensions, ulong3 offset, ulong3 global_, ulong3 local_) {
  ndrange_t range;
  range.workDimension = dimensions;
  vstore3(offset, 0, (private ulong*)range.globalWorkOffset);
  vstore3(global_, 0, (private ulong*)range.globalWorkSize);
  vstore3(local_, 0, (private ulong*)range.localWorkSize);
  return range;
}

#define RANGES(n, Size, widen)                                                                     \
  BUILTIN ndrange_t ndrange_##n##D(Size global_) { return makeRange(n, 0, widen(global_), 0); }    \
  BUILTIN ndrange_t ndrange_##n##D(Size global_, Size local_) {                                    \
    return makeRange(n, 0, widen(global_), widen(local_));                                         \
  }                                                                                                \
  BUILTIN ndrange_t ndrange_##n##D(Size offset, Size global_, Size local_) {                       \
    return makeRange(n, widen(offset), widen(global_), widen(local_));                             \
  }

#define FROM_1D(size) (ulong3)(size, 0, 0)
#define FROM_2D(sizes) (ulong3)(sizes[0], sizes[1], 0)
#define FROM_3D(sizes) (ulong3)(sizes[0], sizes[1], sizes[2])
RANGES(1, size_t, FROM_1D)
RANGES(2, const private size_t*, FROM_2D)
RANGES(3, const private size_t*, FROM_3D)
