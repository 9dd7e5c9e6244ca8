// options: -cl-std=CL2.0
// Kernels that enqueue kernels. check_cases.cpp describes the format.

kernel void child_overruns(global int* out) { // range 1/1
  enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(PICK(65, 64)), ^{
    out[get_global_id(0)] = 1; // <- out-of-bounds: work-item 64 writes 4 bytes at offset 256
  });
}

kernel void child_races_with_itself(global int* out) { // range 1/1
  enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(16), ^{
    out[PICK(0, get_global_id(0))] = get_global_id(0); // <- data-race: work-item 1 writes
  });
}

kernel void child_reads_what_parent_left_unset(global int* fresh, global int* out) { // range 1/1
  fresh[PICK(1, 0)] = 1;
  enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1), ^{
    *out = *fresh; // <- uninitialized: writes an uninitialized value
  });
}

kernel void children_without_an_event(global int* a, global int* out) { // range 1/1
  clk_event_t written;
  enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1), 0, NULL, &written, ^{
    *a = 1;
  });
  enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1), PICK(0, 1), PICK(NULL, &written), NULL, ^{
    *out = *a; // <- command-race: neither waits for the other
  });
  release_event(written);
}

kernel void child_captures_unset(global int* out) { // range 1/1
  int step PICK(, = 1);
  enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1), ^{ // <- uninitialized: gives a child kernel an uninitialized value from 'step'
    *out = step;
  });
}

kernel void event_released_twice(void) { // range 1/1
  const clk_event_t event = create_user_event();
  PICK(, retain_event(event));
  release_event(event);
  release_event(event); // <- api-misuse: gives release_event an event that is not live
}

kernel void event_set_twice(void) { // range 1/1
  const clk_event_t event = create_user_event();
  PICK(set_user_event_status(event, CL_COMPLETE), );
  set_user_event_status(event, CL_COMPLETE); // <- api-misuse: a live user event that has yet to be set
  release_event(event);
}
