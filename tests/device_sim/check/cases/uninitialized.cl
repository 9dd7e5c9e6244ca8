// Values that were never set. check_cases.cpp describes the format.

kernel void sum_never_cleared(global const int* in, global int* out) {
  int sum PICK(, = 0);
  for (int i = 0; i < 4; ++i)
    sum += in[i];
  out[get_global_id(0)] = sum; // <- uninitialized: writes an uninitialized value from 'sum' to 4 bytes at offset 0 of 'out'
}

kernel void set_on_one_path(global int* out) {
  const int i = get_global_id(0);
  int value;
  if (i % 2 == 0)
    value = 5;
  if (PICK(true, i % 2 == 0))
    out[i] = value; // <- uninitialized: work-item 1 writes an uninitialized value from 'value'
}

kernel void decides_a_branch(global int* out) {
  int flag PICK(, = 1);
  if (flag) // <- uninitialized: branches on an uninitialized value from 'flag'
    out[get_global_id(0)] = 1;
}

kernel void decides_a_switch(global int* out) {
  int mode PICK(, = 1);
  switch (mode) { // <- uninitialized: branches on an uninitialized value from 'mode'
  case 1: out[get_global_id(0)] = 1; break;
  case 2: out[get_global_id(0)] = 4; break;
  }
}

kernel void decides_an_address(global const int* in, global int* out) {
  int index PICK(, = 1);
  out[get_global_id(0)] = in[index & 7]; // <- uninitialized: computes an address from an uninitialized value from 'index'
}

kernel void fresh_in_each_iteration(global int* out) { // range 1/1
  for (int i = 0; i < 2; ++i) {
    int last[2];
    if (PICK(i == 0, true))
      last[0] = 1;
    out[i] = last[0]; // <- uninitialized: from 'last' to 4 bytes at offset 4
  }
}

kernel void private_array_element(global int* out, int zero) {
  int values[4];
  for (int i = 0; i < PICK(3, 4); ++i)
    values[i] = i;
  out[get_global_id(0)] = values[zero + 3]; // <- uninitialized: from 'values'
}

int signOf(int x) {
  if (x > 0)
    return 1;
  PICK(, return 0);
}

kernel void function_without_result(global int* out) {
  out[get_global_id(0)] = signOf(get_global_id(0)); // <- uninitialized: from a function that ended without a result
}

void halve(int x, int* result) {
  if (PICK(x % 2 == 0, true))
    *result = x / 2;
}

kernel void result_through_pointer(global int* out) {
  int result;
  halve(get_global_id(0), &result);
  out[get_global_id(0)] = result; // <- uninitialized: work-item 1 writes an uninitialized value from 'result'
}

kernel void local_never_written(global int* out) {
  local int tile[16];
  if (get_local_id(0) < PICK(15, 16))
    tile[get_local_id(0)] = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = tile[15]; // <- uninitialized: from 'tile'
}

kernel void local_left_by_earlier_group(global int* out, local int* scratch) { // range 64/1
  if (PICK(get_group_id(0) % 4 == 0, true))
    *scratch = 1;
  out[get_group_id(0)] = *scratch; // <- uninitialized: work-item 1 writes an uninitialized value from 'scratch'
}

kernel void local_counter_not_cleared(global int* out) {
  local int count;
  if (PICK(false, get_local_id(0) == 0))
    count = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = atomic_inc(&count); // <- uninitialized: from 'count'
}

kernel void buffer_never_written(global int* fresh, global int* out) {
  const int i = get_global_id(0);
  PICK(, fresh[i] = 1);
  out[i] = fresh[i] * 2; // <- uninitialized: from 'fresh'
}

kernel void global_counter_not_cleared(global int* fresh, global int* out) {
  atomic_inc(PICK(fresh, out)); // <- uninitialized: from 'fresh'
}

kernel void vector_filled_by_parts(global float4* out) { // range 16/16
  float4 colour;
  colour.xy = (float2)(1, 2);
  colour.z = 3;
  PICK(, colour.w = 4);
  out[get_global_id(0)] = colour; // <- uninitialized: from 'colour'
}

kernel void unused_element(global float* out) {
  float4 position;
  position.xyz = (float3)(1, 2, 3);
  const float4 waves = clamp(sin(position) * exp(position), 0.0F, 1.0F);
  out[get_global_id(0)] = waves.PICK(w, z); // <- uninitialized: from 'position'
}

kernel void three_elements_of_four(global float3* fresh) { // range 16/16
  float3 point;
  point.x = 1;
  point.y = 2;
  PICK(, point.z = 3);
  fresh[get_global_id(0)] = point; // <- uninitialized: from 'point'
}

kernel void buffer_filled_by_elements(global int2* fresh, global int2* out) {
  const int i = get_global_id(0);
  fresh[i].x = 1;
  PICK(, fresh[i].y = 2);
  out[i] = fresh[i]; // <- uninitialized: from 'fresh'
}

typedef struct {
  char tag;
  int value;
  struct __attribute__((aligned(4))) {
    char red, green, blue;
  } colour;
} Padded;

kernel void struct_padding(global Padded* out) { // range 16/16
  Padded item;
  item.tag = 1;
  PICK(, item.value = 2);
  item.colour.red = item.colour.green = item.colour.blue = 3;
  out[get_global_id(0)] = item; // <- uninitialized: a member of the struct that it copies
}

kernel void bits_set_by_masks(global uint* out) {
  uint packed;
  packed = (packed & 0xffff0000) | 7;
  out[get_global_id(0)] = (packed << PICK(15, 16)) >> 16; // <- uninitialized: from 'packed'
}

kernel void selected_away(global int* out, int zero) {
  int unset;
  out[get_global_id(0)] = select(PICK(unset, 1), PICK(1, unset), zero); // <- uninitialized: from 'unset'
}

kernel void copied_but_unused(global int* out) {
  local int tile[16];
  int spare;
  tile[get_local_id(0)] = spare;
  PICK(, tile[get_local_id(0)] = 1);
  out[get_global_id(0)] = tile[get_local_id(0)]; // <- uninitialized: from 'tile'
}

kernel void async_copy_of_padding(global int* out) { // range 16/16
  local struct {
    char tag;
    int value;
  } tile[16];
  tile[get_local_id(0)].tag = 1;
  PICK(, tile[get_local_id(0)].value = 2);
  barrier(CLK_LOCAL_MEM_FENCE);
  event_t copied = async_work_group_copy(out, (local int*)tile, 32, 0);
  wait_group_events(1, &copied);
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (out[2 * get_local_id(0) + 1] == 2) // <- uninitialized: from 'out'
    out[32 + get_local_id(0)] = 1;
}

kernel void async_copy_of_unset_tail(global int* out) { // range 16/16
  local int tile[32];
  tile[get_local_id(0)] = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  event_t copied = async_work_group_copy(out, tile, PICK(17, 16), 0); // <- uninitialized: from 'tile' to 4 bytes at offset 64
  wait_group_events(1, &copied);
}

kernel void branch_inside_builtin(global float* out) {
  local float t[16];
  PICK(, t[get_local_id(0)] = 2);
  out[get_global_id(0)] = fmod(5.F, t[get_local_id(0)]); // <- uninitialized: from 't'
}

kernel void unused_element_of_builtin(global float* out) { // range 1/1
  float4 v;
  v.xyz = 3;
  const float4 rest = fmod(5.F, v);
  *out = PICK(rest.w, rest.z + pow(convert_double4(v), 2).x); // <- uninitialized: from 'v'
}

kernel void quotient_out_of_range(global int* out) { // range 1/1
  float m PICK(, = 0);
  *out = 1.F / m; // <- uninitialized: from 'm'
}

kernel void high_half_of_product(global uint* out) { // range 1/1
  uint m PICK(, = 0);
  *out = mul_hi(m, 3U); // <- uninitialized: from 'm'
}

kernel void carry_from_unset_bits(global int* out) { // range 1/1
  uchar m;
  *out = (m + PICK(200, 256)) >> 8; // <- uninitialized: from 'm'
}

kernel void product_that_only_shifts(global int* out) { // range 1/1
  uchar m;
  *out = (m | 0x100) * PICK(6, 4) >> 10; // <- uninitialized: from 'm'
}

kernel void cleared_by_atomic_masks(global int* out) { // range 1/1
  local int c;
  atomic_and(&c, 0xffff);
  atomic_or(&c, PICK(0x7fff, 0xffff));
  *out = c; // <- uninitialized: from 'c'
}

kernel void cleared_by_atomic_min(global int* out) { // range 1/1
  local uint c;
  atomic_min(&c, PICK(1, 0));
  *out = c; // <- uninitialized: from 'c'
}

kernel void bitmap_set_by_masks(global uint* fresh) {
  atomic_or(fresh, 1U << get_global_id(0) / PICK(2, 1)); // <- uninitialized: whose other bits are still uninitialized when the launch ends
}
