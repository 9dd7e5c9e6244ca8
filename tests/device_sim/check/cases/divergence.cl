// Calls that a whole work-group must make alike. check_cases.cpp describes the format.

kernel void barrier_in_branch(void) {
  if (PICK(get_local_id(0), get_group_id(0)) == 0)
    barrier(CLK_LOCAL_MEM_FENCE); // <- barrier-divergence: work-item 1 has ended instead
}

kernel void early_return(global int* out) {
  if (get_global_id(0) >= PICK(20, 16))
    return;
  barrier(CLK_LOCAL_MEM_FENCE); // <- barrier-divergence: work-item 16 waits at a barrier
  out[get_global_id(0)] = 1;
}

kernel void barrier_in_each_arm(void) {
  if (PICK(get_local_id(0), get_group_id(0)) % 2 == 0)
    barrier(CLK_LOCAL_MEM_FENCE); // <- barrier-divergence: work-item 1 waits here instead
  else
    barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void uneven_loop(void) {
  for (int i = PICK(get_local_id(0), 0); i < 20; i += 16)
    barrier(CLK_LOCAL_MEM_FENCE); // <- barrier-divergence: work-item 4 has ended instead
}

kernel void flags_differ(void) {
  barrier(PICK(get_local_id(0), get_group_id(0)) == 0 ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE); // <- different-arguments: other flags
}

kernel void copy_by_one_item(global const int* in) {
  local int tile[16];
  event_t copied = 0;
  if (PICK(get_local_id(0), get_group_id(0)) == 0)
    copied = async_work_group_copy(tile, in, 16, 0); // <- divergent-async-copy: 15 of the 16 in its work-group don't
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_group_id(0) == 0)
    wait_group_events(1, &copied);
}

kernel void copy_arguments_differ(global const int* in) {
  local int tile[16];
  event_t copied = async_work_group_copy(tile, in + PICK(get_global_id(0), get_group_id(0)), 16, 0); // <- different-arguments: with other arguments than work-item 0
  wait_group_events(1, &copied);
}

kernel void wait_by_some(global const int* in) {
  local int tile[16];
  event_t copied = async_work_group_copy(tile, in, 16, 0);
  if (get_local_id(0) < PICK(8, 16))
    wait_group_events(1, &copied); // <- divergent-async-copy: calls wait_group_events
}

kernel void event_never_waited_for(global int* out) { // range 16/16
  local int tile[16];
  tile[get_local_id(0)] = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  event_t copied = async_work_group_copy(out, tile, 16, 0); // <- unwaited-copy: without having waited
  PICK(, wait_group_events(1, &copied));
}

kernel void event_overwritten(global const int* in) {
  local int tiles[2][16];
  event_t copied = async_work_group_copy(tiles[0], in, 16, 0); // <- unwaited-copy: without having waited
  copied = async_work_group_copy(tiles[1], in, 16, PICK(0, copied));
  wait_group_events(1, &copied);
}

kernel void barrier_in_other_iterations(global int* out) {
  for (int i = 0; i < 2; ++i)
    for (int j = 0; j < 2; ++j)
      if (j == 1 && i == PICK(get_local_id(0), get_group_id(0)) % 2)
        barrier(CLK_LOCAL_MEM_FENCE); // <- barrier-divergence: work-item 1 reaches this barrier in another iteration of a loop than work-item 0
}
