// sub_group_test.cpp works out what each row must hold.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define ROW(number) out[(number) * get_global_size(0) + get_global_id(0)]

kernel void together(global const uint* in, global uint* out) {
  const uint x = in[get_global_id(0)];
  const uint last = get_sub_group_size() - 1;
  ROW(0) = sub_group_reduce_add(x);
  ROW(1) = sub_group_scan_exclusive_add(x);
  ROW(2) = sub_group_broadcast(x, last);
  ROW(3) = sub_group_shuffle(x, last - get_sub_group_local_id());
  ROW(4) = (uint)sub_group_reduce_max((half)(x % 1000));
  ROW(5) = 100 * get_sub_group_id() + get_num_sub_groups();
}

uint countActive(void) { return sub_group_ballot_bit_count(sub_group_ballot(true)); }

kernel void apart(global const uint* in, global uint* out) {
  const uint x = in[get_global_id(0)];
  if (x & 1)
    ROW(0) = sub_group_non_uniform_reduce_add(x);
  else
    ROW(0) = sub_group_non_uniform_reduce_add(x);
  ROW(1) = countActive();
  uint turns = 0;
  for (uint i = 0; i < x % 5; ++i)
    if ((x >> i) & 2)
      turns += countActive();
  ROW(2) = turns;
  ROW(3) = countActive();
  if (x % 3 == 0)
    return;
  ROW(4) = sub_group_broadcast_first(x);
  ROW(5) = sub_group_elect();
}

kernel void throughMemory(global const uint* in, global uint* out, local uint* shared) {
  const uint first = get_local_id(0) - get_sub_group_local_id();
  uint x = in[get_global_id(0)];
  // Each sub-group takes its own number of turns.
  for (uint i = 0; i <= get_sub_group_id(); ++i) {
    shared[get_local_id(0)] = x;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    x = shared[first + (get_sub_group_local_id() + 1) % get_sub_group_size()];
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  ROW(0) = x;
}

kernel void reduceOnce(global uint* out) { ROW(0) = sub_group_reduce_add(ROW(0)); }
