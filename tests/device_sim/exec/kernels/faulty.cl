// Kernels with defects. safety_test.cpp finds a line by the comment that ends it.

kernel void past_the_end(global uint* out, global const uint* in) {
  size_t i = get_global_id(0);
  uint value = in[i + 4]; // read past
  out[i + 8] = value + 1; // write past
}

kernel void far_away(global uint* out, global uint* other) {
  size_t i = get_global_id(0);
  // This is exactly where `other` lies, but it isn't `out`.
  out[(other - out) + i] = 7; // far write
}

kernel void own_arrays(global uint* out, global const uint* index) {
  size_t i = get_local_id(0);
  local uint shared[16], neighbour[16];
  uint own[4] = {1, 2, 3, 4};
  shared[i] = neighbour[i] = 5;
  barrier(CLK_LOCAL_MEM_FENCE);
  shared[i + 8] = 6;   // local write
  own[index[i]] += 10; // private update
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = shared[i] * 10000 + neighbour[i] * 1000 + own[i % 4];
}

kernel void made_up_pointers(global uint* out) {
  size_t i = get_global_id(0);
  out[i] = 1 + *(global uint*)(0x7fff00000000 + i); // wild read
  *(global volatile uint*)0 = 1;                    // null write
  atomic_inc(&out[i + 100]);                        // atomic past
}

kernel void comes_back(global uint* out, global ulong* slot) {
  size_t i = get_global_id(0);
  global volatile ulong* stored = slot + i;
  *stored = (ulong)(out - 1000);
  ((global uint*)*stored)[1000 + i] = i;
}

kernel void long_copy(global uint* out, global const uint* in) {
  local uint tile[16];
  event_t done = async_work_group_copy(tile, in + 8, 1ul << 40, 0); // copy past
  wait_group_events(1, &done);
  out[get_local_id(0)] = tile[get_local_id(0)];
}

kernel void divides(global uint* out, global const uint* zero) {
  size_t i = get_global_id(0);
  int lowest = INT_MIN + zero[i], minus_one = zero[i] - 1;
  out[i] = 7 / zero[i] + 7 % (int)zero[i] + lowest / minus_one + lowest % minus_one +
           (long)i / (long)zero[0];
}

kernel void half_at_barrier(global uint* out) {
  size_t i = get_global_id(0);
  if (i % 2 == 0)
    return;
  barrier(CLK_LOCAL_MEM_FENCE); // lonely barrier
  out[i] = 1;
}

kernel void waves_part(global uint* out) {
  size_t i = get_local_id(0);
  if (i >= 48)
    return;
  if (i >= 16)
    barrier(CLK_LOCAL_MEM_FENCE);                                   // later waves
  out[get_global_id(0) + (get_global_id(0) == 100 ? 1000 : 0)] = 1; // third wave
}

kernel void walks_off_the_ends(global uint* out, global const uint* in, int n) {
  const int own = get_global_id(0) * n;
  for (int i = 0; i < n; ++i)
    out[own + i] = in[own + i + 100] + 1; // walk up
  for (int i = n - 1; i >= 0; --i)
    out[own + i] += in[own + i - 100]; // walk down
}

kernel void vectors_over_the_ends(global uint* loaded, global const uint* in, global uint* stored) {
  int i = get_global_id(0);
  vstore4(vload4(0, in + i - 5), i, loaded); // vector read
  if (i % 4 == 0)
    vstore4((uint4)(1, 2, 3, 4) + 10 * i, 0, stored + i - 1); // vector write
}

kernel void vectors_in_every_space(global uint* out, global const uint* in, int last) {
  local uint shared[4];
  uint own[4] = {1, 2, 3, 4};
  shared[last] = 9;
  vstore2((uint2)(5, 6), 0, shared + last);
  vstore3((uint3)(7, 8, 9), 0, own + last - 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  vstore2(vload2(0, shared + last), 0, out);
  vstore4(vload4(0, own + last - 2), 0, out + 2);
  vstore4(((global const uint4*)in)[1], 0, out + 6);
  // The optimiser makes one 32-bit load of this.
  out[10] = as_uint(vload4(0, (global const uchar*)in + 21));
  out[11] = vload_half2(0, (global const half*)in + 11).x;
  // A scalar is one element, though half of this one is there.
  out[12] = *(global const ulong*)(in + last + 2);
}
