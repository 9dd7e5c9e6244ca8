// Kernels whose PEs meet at a bank or a word if `stride` makes them.

kernel void store_local(global uint* out, uint stride, uint turns) {
  local uint words[4096];
  for (uint turn = 0; turn < turns; ++turn)
    ((volatile local uint*)words)[get_local_id(0) * stride] = turn;
  out[get_global_id(0)] = words[get_local_id(0) * stride];
}

kernel void store_global(volatile global uint* out, uint stride, uint turns) {
  for (uint turn = 0; turn < turns; ++turn)
    out[get_local_id(0) * stride] = turn;
}

kernel void count_local(global uint* out, uint stride, uint turns) {
  local uint words[16];
  for (uint turn = 0; turn < turns; ++turn)
    atomic_inc(words + get_local_id(0) * stride);
}

kernel void count_global(global uint* out, uint stride, uint turns) {
  for (uint turn = 0; turn < turns; ++turn)
    atomic_inc(out + get_global_id(0) * stride);
}

// Each turn passes the group's values one work-item on, and costs what it costs in any group.
kernel void rotate_values(global uint* out, local uint* words, uint turns) {
  const uint id = get_local_id(0);
  uint value = get_global_id(0);
  for (uint turn = 0; turn < turns; ++turn) {
    words[id] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    value = words[(id + 1) % get_local_size(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = value;
}
