// Pipes. Clang turns each built-in into a call of one of these, with the packet's size and
// alignment as two more arguments.
//
// A pipe is a ring of packets in global memory. To use some, a work-item takes them from its end's
// allowance, reserves their slots, and later adds them to the other end's allowance. Nothing waits.
#include "kernels/builtins/group.h"

#pragma clang diagnostic ignored "-Watomic-alignment"
#pragma clang diagnostic ignored "-Wmissing-prototypes"

MPPA_PURE ulong __mppa_handle_of_reading_pipe(read_only pipe int source);
MPPA_PURE ulong __mppa_handle_of_writing_pipe(write_only pipe int sink);
// A reservation's low half is its length, and its high half its first slot. 0 is none.
MPPA_PURE ulong __mppa_handle_of_reservation(reserve_id_t reservation);
MPPA_PURE reserve_id_t __mppa_handle_to_reservation(ulong bits);

HELPER global struct PipeHeader* headerOf(ulong handle) {
  return (global struct PipeHeader*)__mppa_image_pixels(handle);
}
HELPER uint capacityOf(ulong handle) { return (uint)IMAGE_FIELD(handle, width); }

HELPER global uchar* packetAt(ulong handle, ulong reservation, uint index) {
  ulong slot = (reservation >> 32) + index;
  slot -= slot < capacityOf(handle) ? 0 : capacityOf(handle);
  return (global uchar*)(headerOf(handle) + 1) + slot * IMAGE_FIELD(handle, rowPitch);
}

HELPER ulong reserve(ulong handle, global struct PipeEnd* end, uint count) {
  if (count == 0 || __mppa_atomic_take(&end->allowance, count) < count)
    return 0;
  return __atomic_fetch_add(&end->next, count, __ATOMIC_SEQ_CST) % capacityOf(handle) << 32 | count;
}

HELPER void commit(global struct PipeEnd* otherEnd, ulong reservation) {
  __atomic_fetch_add(&otherEnd->allowance, (uint)reservation, __ATOMIC_SEQ_CST);
}

/// The pointers' types tell Clang how wide the accesses may be.
HELPER void copyPacket(void* to, const void* from, uint size, uint alignment) {
  if (alignment >= sizeof(ulong))
    __builtin_memcpy((ulong*)to, (const ulong*)from, size);
  else if (alignment == sizeof(uint))
    __builtin_memcpy((uint*)to, (const uint*)from, size);
  else if (alignment == sizeof(ushort))
    __builtin_memcpy((ushort*)to, (const ushort*)from, size);
  else
    __builtin_memcpy(to, from, size);
}

/// The first work-item of a group reserves and commits for all of it.
#define FOR_ALL_OF(group, index, meet, verb, access)                                               \
  reserve_id_t __##group##_reserve_##verb##_pipe(access pipe int p, uint count, uint size,         \
                                                 uint alignment) {                                 \
    ulong reservation = 0;                                                                         \
    if (index == 0)                                                                                \
      reservation =                                                                                \
          __mppa_handle_of_reservation(__reserve_##verb##_pipe(p, count, size, alignment));        \
    return __mppa_handle_to_reservation(group##_broadcast(reservation, 0));                        \
  }                                                                                                \
  void __##group##_commit_##verb##_pipe(access pipe int p, reserve_id_t id, uint size,             \
                                        uint alignment) {                                          \
    meet;                                                                                          \
    if (index == 0)                                                                                \
      __commit_##verb##_pipe(p, id, size, alignment);                                              \
  }

#define PIPE_END(verb, access, suffix, end, otherEnd, to, from)                                    \
  reserve_id_t __reserve_##verb##_pipe(access pipe int p, uint count, uint size, uint alignment) { \
    const ulong handle = __mppa_handle_of_##end##_pipe(p);                                         \
    return __mppa_handle_to_reservation(reserve(handle, &headerOf(handle)->end, count));           \
  }                                                                                                \
  void __commit_##verb##_pipe(access pipe int p, reserve_id_t id, uint size, uint alignment) {     \
    commit(&headerOf(__mppa_handle_of_##end##_pipe(p))->otherEnd,                                  \
           __mppa_handle_of_reservation(id));                                                      \
  }                                                                                                \
  int __##verb##_pipe_4(access pipe int p, reserve_id_t id, uint index, void* own, uint size,      \
                        uint alignment) {                                                          \
    const ulong reservation = __mppa_handle_of_reservation(id);                                    \
    if (index >= (uint)reservation)                                                                \
      return -1;                                                                                   \
    void* packet = packetAt(__mppa_handle_of_##end##_pipe(p), reservation, index);                 \
    copyPacket(to, from, size, alignment);                                                         \
    return 0;                                                                                      \
  }                                                                                                \
  int __##verb##_pipe_2(access pipe int p, void* own, uint size, uint alignment) {                 \
    const reserve_id_t id = __reserve_##verb##_pipe(p, 1, size, alignment);                        \
    if (__##verb##_pipe_4(p, id, 0, own, size, alignment) != 0)                                    \
      return -1;                                                                                   \
    __commit_##verb##_pipe(p, id, size, alignment);                                                \
    return 0;                                                                                      \
  }                                                                                                \
  FOR_ALL_OF(work_group, itemIndex(), scratchBarrier(), verb, access)                              \
  FOR_ALL_OF(sub_group, get_sub_group_local_id(), sub_group_barrier(0), verb, access)              \
  uint __get_pipe_num_packets_##suffix(access pipe int p, uint size, uint alignment) {             \
    global struct PipeHeader* header = headerOf(__mppa_handle_of_##end##_pipe(p));                 \
    return (uint)__mppa_atomic_take(&header->reading.allowance, 0);                                \
  }                                                                                                \
  uint __get_pipe_max_packets_##suffix(access pipe int p, uint size, uint alignment) {             \
    return capacityOf(__mppa_handle_of_##end##_pipe(p));                                           \
  }

PIPE_END(read, read_only, ro, reading, writing, own, packet)
PIPE_END(write, write_only, wo, writing, reading, packet, own)

BUILTIN bool is_valid_reserve_id(reserve_id_t id) { return __mppa_handle_of_reservation(id) != 0; }

/// The compiler's prelude defines CLK_NULL_RESERVE_ID as a call of this.
reserve_id_t __null_reserve_id(void) { return __mppa_handle_to_reservation(0); }
