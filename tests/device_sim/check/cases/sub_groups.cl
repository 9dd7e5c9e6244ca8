// options: -cl-std=CL3.0
// Sub-groups and halves. check_cases.cpp describes the format.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void reduction_in_branch(global int* out) {
  if (PICK(get_local_id(0), get_group_id(0)) == 0)
    out[get_global_id(0)] = sub_group_reduce_add(1); // <- divergent-sub-group-function: some of its sub-group
}

kernel void shuffle_is_no_fence(global int* out) {
  local int tile[16];
  const uint i = get_sub_group_local_id();
  tile[i] = i;
  const uint other = sub_group_shuffle_xor(i, 1);
  PICK(, sub_group_barrier(CLK_LOCAL_MEM_FENCE));
  out[get_global_id(0)] = tile[other]; // <- data-race: of 'tile'
}

kernel void sub_group_fence_for_other_space(global int* a) { // range 16/16
  const uint i = get_sub_group_local_id();
  a[i] = i + 1;
  sub_group_barrier(PICK(CLK_LOCAL_MEM_FENCE, CLK_GLOBAL_MEM_FENCE));
  a[16 + i] = a[15 - i]; // <- data-race: of 'a'
}

kernel void shuffle_from_absent_item(global int* out) {
  const uint i = get_sub_group_local_id();
  if (i < 8 && sub_group_shuffle(i, i + PICK(8, 0)) == 3) // <- uninitialized: branch
    out[get_global_id(0)] = 1;
}

kernel void unset_value_reaches_another_item(global int* out) {
  int value;
  if (get_sub_group_local_id() != PICK(5, 6))
    value = 1;
  if (sub_group_broadcast(value, 5) == 3) // <- uninitialized: branch
    out[get_global_id(0)] = 1;
}

kernel void half_past_the_end(global half* a) {
  a[get_global_id(0) + PICK(97, 96)] = sqrt(2.0h); // <- out-of-bounds: 2 bytes
}
