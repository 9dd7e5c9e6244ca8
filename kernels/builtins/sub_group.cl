// Sub-group functions. A sub-group is as many consecutive work-items as the unit has PEs.
//
// PEs share no registers, so values pass through a slot of local memory for each. The work-items
// meet, so that none is still reading the last function's values; write their slots; and meet
// again.
#ifndef TEMPLATE
#include "kernels/builtins/group.h"

#define TEMPLATE "kernels/builtins/sub_group.cl"
#define TYPES (INTEGERS | FLOATS | HALF)

/// Nobody writes this slot. It is read in place of those of the work-items that take no part.
#define ABSENT 64U
#define SLOT(index)                                                                                \
  (*(local S*)((local ulong*)__mppa_sub_group_scratch((ABSENT + 1) * 8) + (index)))

#define ANY_PART 0U
#define EVERYONE ~0UL

MPPA_PURE ulong __mppa_sub_group_id(void), __mppa_sub_group_local_id(void),
    __mppa_full_sub_group_size(void);
/// LLVM moves no load past this. A slot's load might else sink into a branch, and be made only
/// after those who take the other branch have written their slots again.
void keepLoadsAbove(void) __asm__("llvm.sideeffect");

HELPER uint lane(void) { return (uint)__mppa_sub_group_local_id(); }
HELPER uint fullSize(void) { return (uint)__mppa_full_sub_group_size(); }
HELPER uint enqueuedItemCount(void) {
  return (uint)(get_enqueued_local_size(0) * get_enqueued_local_size(1) *
                get_enqueued_local_size(2));
}

BUILTIN uint get_sub_group_id(void) { return (uint)__mppa_sub_group_id(); }
BUILTIN uint get_sub_group_local_id(void) { return lane(); }
BUILTIN uint get_sub_group_size(void) {
  return min(fullSize(), itemCount() - get_sub_group_id() * fullSize());
}
BUILTIN uint get_max_sub_group_size(void) { return min(fullSize(), enqueuedItemCount()); }
BUILTIN uint get_num_sub_groups(void) { return (itemCount() - 1) / fullSize() + 1; }
BUILTIN uint get_enqueued_num_sub_groups(void) {
  return (enqueuedItemCount() - 1) / fullSize() + 1;
}

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags) {
  __mppa_meet(flags | WholeSubGroup, false);
}
BUILTIN void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
  sub_group_barrier(flags);
}

// Votes and ballots. A set of work-items is a ulong here, with a bit for each.

HELPER ulong upToMe(void) { return (2UL << lane()) - 1; }
HELPER ulong beforeMe(void) { return upToMe() >> 1; }
HELPER ulong members(void) { return EVERYONE >> (64 - get_max_sub_group_size()); }
HELPER ulong myCluster(uint size) { return EVERYONE >> (64 - size) << (lane() & -size); }
HELPER uint4 toBallot(ulong set) { return as_uint4((ulong2)(set, 0)); }
HELPER ulong fromBallot(uint4 ballot) { return as_ulong(ballot.lo) & members(); }

BUILTIN int sub_group_any(int vote) { return __mppa_meet(WholeSubGroup, vote) != 0; }
BUILTIN int sub_group_all(int vote) { return __mppa_meet(WholeSubGroup, !vote) == 0; }
BUILTIN int sub_group_non_uniform_any(int vote) { return __mppa_meet(ANY_PART, vote) != 0; }
BUILTIN int sub_group_non_uniform_all(int vote) { return __mppa_meet(ANY_PART, !vote) == 0; }
BUILTIN int sub_group_elect(void) { return (__mppa_meet(ANY_PART, true) & beforeMe()) == 0; }
BUILTIN uint4 sub_group_ballot(int vote) { return toBallot(__mppa_meet(ANY_PART, vote)); }

BUILTIN int sub_group_ballot_bit_extract(uint4 ballot, uint index) {
  return (index < 64) & (fromBallot(ballot) >> index);
}
BUILTIN int sub_group_inverse_ballot(uint4 ballot) { return fromBallot(ballot) >> lane() & 1; }
BUILTIN uint sub_group_ballot_bit_count(uint4 ballot) { return popcount(fromBallot(ballot)); }
BUILTIN uint sub_group_ballot_inclusive_scan(uint4 ballot) {
  return popcount(fromBallot(ballot) & upToMe());
}
BUILTIN uint sub_group_ballot_exclusive_scan(uint4 ballot) {
  return popcount(fromBallot(ballot) & beforeMe());
}
BUILTIN uint sub_group_ballot_find_lsb(uint4 ballot) { return ctz(fromBallot(ballot)); }
BUILTIN uint sub_group_ballot_find_msb(uint4 ballot) { return 63 - clz(fromBallot(ballot)); }

BUILTIN uint4 get_sub_group_eq_mask(void) { return toBallot(1UL << lane()); }
BUILTIN uint4 get_sub_group_ge_mask(void) { return toBallot(members() & ~beforeMe()); }
BUILTIN uint4 get_sub_group_gt_mask(void) { return toBallot(members() & ~upToMe()); }
BUILTIN uint4 get_sub_group_le_mask(void) { return toBallot(upToMe()); }
BUILTIN uint4 get_sub_group_lt_mask(void) { return toBallot(beforeMe()); }

// Reductions and scans combine the values of the `wanted` work-items, in the order of their ids.

#define FOLD(name, identity, combined)                                                             \
  HELPER S fold_##name(S value, uint flags, ulong wanted) {                                        \
    S total = identity;                                                                            \
    for (ulong rest = share(value, flags); rest != 0; rest &= rest - 1) {                          \
      const S next = SLOT(ctz(rest));                                                              \
      total = (rest & -rest & wanted) != 0 ? (S)(combined) : total;                                \
    }                                                                                              \
    keepLoadsAbove();                                                                              \
    return total;                                                                                  \
  }

#define FOLDS(prefix, name, flags)                                                                 \
  BUILTIN S prefix##_reduce_##name(S value) { return fold_##name(value, flags, EVERYONE); }        \
  BUILTIN S prefix##_scan_inclusive_##name(S value) {                                              \
    return fold_##name(value, flags, upToMe());                                                    \
  }                                                                                                \
  BUILTIN S prefix##_scan_exclusive_##name(S value) {                                              \
    return fold_##name(value, flags, beforeMe());                                                  \
  }

#define NON_UNIFORM(name, identity, combined)                                                      \
  FOLD(name, identity, combined)                                                                   \
  FOLDS(sub_group_non_uniform, name, ANY_PART)                                                     \
  BUILTIN S sub_group_clustered_reduce_##name(S value, uint size) {                                \
    return fold_##name(value, ANY_PART, myCluster(size));                                          \
  }

// The logical ones need only a ballot.
#define LOGICAL(name, vote, verdict)                                                               \
  HELPER int fold_##name(int value, ulong wanted) {                                                \
    const ulong votes = __mppa_meet(ANY_PART, vote) & wanted;                                      \
    return verdict;                                                                                \
  }                                                                                                \
  BUILTIN int sub_group_non_uniform_reduce_##name(int value) {                                     \
    return fold_##name(value, EVERYONE);                                                           \
  }                                                                                                \
  BUILTIN int sub_group_non_uniform_scan_inclusive_##name(int value) {                             \
    return fold_##name(value, upToMe());                                                           \
  }                                                                                                \
  BUILTIN int sub_group_non_uniform_scan_exclusive_##name(int value) {                             \
    return fold_##name(value, beforeMe());                                                         \
  }                                                                                                \
  BUILTIN int sub_group_clustered_reduce_##name(int value, uint size) {                            \
    return fold_##name(value, myCluster(size));                                                    \
  }

LOGICAL(logical_and, !value, votes == 0)
LOGICAL(logical_or, value, votes != 0)
LOGICAL(logical_xor, value, popcount(votes) & 1)

#include "kernels/builtins/each_type.h"
#elif WIDTH == 1

/// Gives those who have taken part.
HELPER ulong share(S value, uint flags) {
  __mppa_meet(flags, false);
  SLOT(lane()) = value;
  return __mppa_meet(ANY_PART, true);
}

/// `own` only chooses the type.
HELPER S readSlot(S own, ulong present, uint index) {
  const S value = SLOT((index < ABSENT) & (present >> index) ? index : ABSENT);
  keepLoadsAbove();
  return value;
}

HELPER S fetch(S value, uint flags, uint index) {
  return readSlot(value, share(value, flags), index);
}

BUILTIN S sub_group_broadcast(S value, uint index) { return fetch(value, WholeSubGroup, index); }
BUILTIN S sub_group_non_uniform_broadcast(S value, uint index) {
  return fetch(value, ANY_PART, index);
}
BUILTIN S sub_group_broadcast_first(S value) {
  const ulong present = share(value, ANY_PART);
  return readSlot(value, present, ctz(present));
}
BUILTIN int sub_group_non_uniform_all_equal(S value) {
  return sub_group_non_uniform_all(value == sub_group_broadcast_first(value));
}

BUILTIN S sub_group_shuffle(S value, uint index) { return fetch(value, ANY_PART, index); }
BUILTIN S sub_group_shuffle_xor(S value, uint mask) {
  return fetch(value, ANY_PART, lane() ^ mask);
}
BUILTIN S sub_group_shuffle_up(S value, uint delta) {
  return fetch(value, ANY_PART, lane() - delta);
}
BUILTIN S sub_group_shuffle_down(S value, uint delta) {
  return fetch(value, ANY_PART, lane() + delta);
}
BUILTIN S sub_group_rotate(S value, int delta) {
  const int size = get_max_sub_group_size();
  return fetch(value, ANY_PART, (lane() + delta % size + size) % size);
}
BUILTIN S sub_group_clustered_rotate(S value, int delta, uint size) {
  return fetch(value, ANY_PART, (lane() & -size) | ((lane() + delta) & (size - 1)));
}

NON_UNIFORM(add, 0, total + next)
NON_UNIFORM(mul, 1, total* next)
#if KIND == FLOATS
NON_UNIFORM(min, INFINITY, fmin(total, next))
NON_UNIFORM(max, -INFINITY, fmax(total, next))
#else
NON_UNIFORM(min, HIGHEST_OF(S), min(total, next))
NON_UNIFORM(max, LOWEST_OF(S), max(total, next))
NON_UNIFORM(and, (S)-1, total& next)
NON_UNIFORM(or, 0, total | next)
NON_UNIFORM(xor, 0, total ^ next)
#endif
FOLDS(sub_group, add, WholeSubGroup)
FOLDS(sub_group, min, WholeSubGroup)
FOLDS(sub_group, max, WholeSubGroup)

#else

#define BROADCAST(i, function) function(value[i], index)
BUILTIN T sub_group_broadcast(T value, uint index) {
  return (T)(EACH_ELEMENT(BROADCAST, sub_group_broadcast));
}
BUILTIN T sub_group_non_uniform_broadcast(T value, uint index) {
  return (T)(EACH_ELEMENT(BROADCAST, sub_group_non_uniform_broadcast));
}

#endif
