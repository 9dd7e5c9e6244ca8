// Accesses that aren't allowed. check_cases.cpp describes the format.

kernel void global_write_past_end(global int* out) {
  out[get_global_id(0) + PICK(33, 32)] = 1; // <- out-of-bounds: work-item 31 writes 4 bytes at offset 256 of 'out', which has 256 bytes
}

kernel void global_read_before_start(global const int* in, global int* out) {
  const int i = get_global_id(0);
  out[i] = in[PICK(i - 1, max(i - 1, 0))]; // <- out-of-bounds: work-item 0 reads 4 bytes at offset -4 of 'in'
}

kernel void guarded_load(global const int* in, global int* out) {
  const int i = get_global_id(0), at = i * 8;
  out[i] = PICK(at <= 64, at < 64) ? in[at] : 0; // <- out-of-bounds: work-item 8 reads 4 bytes at offset 256
}

kernel void unused_load(global const int* in) {
  const int unused = in[PICK(64, 63)]; // <- out-of-bounds: at offset 256 of 'in', which has 256 bytes; the read gives zero (32 times)
}

kernel void vector_straddles_end(global const int* in, global int4* out) { // range 1/1
  *out = vload4(0, in + PICK(61, 60)); // <- out-of-bounds: reads 16 bytes at offset 244
}

kernel void vload3_at_end(global const int* in, global int* out) { // range 1/1
  vstore3(vload3(0, in + PICK(62, 61)), 0, out + 61); // <- out-of-bounds: reads 12 bytes at offset 248
}

kernel void pointer_leaves_and_returns(global int* out, int sixteen) {
  global int* far = out + sixteen * 100000;
  far[(int)get_global_id(0) - PICK(0, 1600000)] = 1; // <- out-of-bounds: at offset 6400000 of 'out'
}

kernel void pointer_through_integer(global int* out) {
  const ulong address = (ulong)out + 4 * get_global_id(0) + PICK(132, 128);
  *(global int*)address = 1; // <- out-of-bounds: work-item 31 writes 4 bytes at offset 256 of 'out'
}

kernel void sub_buffer_overrun(global int* part) {
  part[get_global_id(0) + PICK(1, 0)] = 1; // <- out-of-bounds: at offset 128 of 'part', which has 128 bytes
}

kernel void constant_argument(constant int* in, global int* out) {
  out[get_global_id(0)] = in[get_global_id(0) * PICK(3, 2)]; // <- out-of-bounds: work-item 22 reads 4 bytes at offset 264 of 'in'
}

constant int primes[4] = {2, 3, 5, 7};
int prime(int index) {
  return primes[index]; // <- out-of-bounds: at offset 16 of 'primes', which has 16 bytes
}
kernel void constant_table_in_function(global int* out) { out[get_global_id(0)] = prime(PICK(4, 3)); }

kernel void local_array(global int* out) {
  local int tile[PICK(15, 16)];
  tile[get_local_id(0)] = 1; // <- out-of-bounds: work-item 15 writes 4 bytes at offset 60 of 'tile', which has 60 bytes
}

kernel void local_argument(local int* scratch) {
  scratch[get_local_id(0) + PICK(1, 0)] = 1; // <- out-of-bounds: at offset 64 of 'scratch'
}

kernel void private_array(global int* out) {
  int sums[4];
  for (int i = 0; PICK(i <= 4, i < 4); ++i)
    sums[i] = i; // <- out-of-bounds: writes 4 bytes at offset 16 of 'sums'
  out[get_global_id(0)] = sums[3];
}

typedef struct {
  int values[4];
  int count;
} List;

kernel void array_inside_struct(global List* out, int zero) { // range 1/1
  out->values[zero + PICK(4, 3)] = 1; // <- out-of-bounds: uses index 4 of an array of 4 elements in 'out'
}

kernel void row_of_matrix(global int* out) { // range 4/4
  int matrix[4][4] = {{0}};
  out[get_local_id(0)] = matrix[0][get_local_id(0) + PICK(1, 0)]; // <- out-of-bounds: work-item 3 uses index 4 of an array of 4 elements in 'matrix'
}

kernel void null_argument(global int* none, global int* out) {
  if (PICK(true, none != 0))
    out[get_global_id(0)] = *none; // <- null-pointer: of 'none', which is NULL
}

kernel void null_pointer(global int* out, int zero) { // range 1/1
  global int* chosen = PICK(zero, !zero) ? out : 0;
  *chosen = 1; // <- null-pointer: at address 0x0
}

kernel void misaligned_scalar(global char* out) { // range 1/1
  *(global int*)(out + PICK(2, 4)) = 1; // <- misaligned-access: at offset 2 of 'out', which is misaligned: the type needs a multiple of 4
}

kernel void misaligned_vector(global const float* in, global float4* out) { // range 1/1
  *out = PICK(*(global const float4*)(in + 1), vload4(0, in + 1)); // <- misaligned-access: needs a multiple of 16
}

typedef struct PICK(, __attribute__((packed))) {
  char tag;
  int value;
} Record;

kernel void misaligned_member(global char* out) { // range 1/1
  ((global Record*)(out + 1))->value = 1; // <- misaligned-access: at offset 5 of 'out', which is misaligned
}

kernel void write_to_read_only(global int* readOnly, global int* out) {
  PICK(readOnly, out)[get_global_id(0)] = readOnly[63]; // <- write-to-read-only: of 'readOnly', which kernels may only read
}

kernel void read_of_write_only(global int* writeOnly) {
  writeOnly[get_global_id(0)] PICK(+=, =) 1; // <- read-of-write-only: of 'writeOnly', which kernels may only write
}

kernel void element_of_write_only(global int2* writeOnly) {
  writeOnly[get_global_id(0)].x PICK(+=, =) 1; // <- read-of-write-only: reads 4 bytes at offset 0 of 'writeOnly'
}

kernel void atomic_past_end(global int* out) {
  atomic_inc(out + PICK(64, 63)); // <- out-of-bounds: at offset 256 of 'out'
}

kernel void async_copy_too_long(global const int* in) {
  local int tile[16];
  event_t copied = async_work_group_copy(tile, in, PICK(17, 16), 0); // <- out-of-bounds: at offset 64 of 'tile'
  wait_group_events(1, &copied);
}

kernel void image_write(write_only image2d_t image) { // range 4/4
  write_imagef(image, (int2)(get_global_id(0) + PICK(1, 0), 0), 1); // <- out-of-bounds: work-item 3 writes a texel outside 'image', which is 4x4
}

kernel void image_read(read_only image2d_t image, global float4* out) { // range 1/1
  const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  *out = PICK(read_imagef(image, (int2)(0, 4)), read_imagef(image, edge, (int2)(0, 4))); // <- out-of-bounds: reads a texel outside 'image'
}

kernel void image_without_addressing(read_only image2d_t image, global float4* out) { // range 1/1
  const sampler_t none = CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
  *out = read_imagef(image, none, (float2)(PICK(4.0F, 3.9F), 0)); // <- out-of-bounds: samples outside 'image'
}

kernel void divide_by_zero(global const int* in, global int* out) {
  const int i = get_global_id(0);
  out[i] = PICK(true, in[i] != 0) ? 100 / in[i] : 0; // <- division-by-zero: work-item 0 divides an integer by zero
}

kernel void remainder_of_vector(global int4* out, int zero) { // range 1/1
  *out = (int4)(7) % (int4)(1, 2, PICK(zero, 3), 4); // <- division-by-zero: divides an integer by zero
}

kernel void float_division_is_fine(global float* out, int zero) { // range 1/1
  *out = PICK(1, 1.0F) / zero; // <- division-by-zero: divides an integer by zero
}

// Optimised, the correct one has no array left. It must be accepted as it is by `run`.
kernel void stack_overflow(global int* out, int zero) { // range 1/1
  int history[2048]; // <- stack-overflow: its largest variable is 'history' (8192 bytes
  history[PICK(zero, 0)] = 1;
  history[1] = 2;
  *out = history[0];
}

constant int fixedTable[32] = {1, 2, 3};

kernel void write_to_constant_variable(global int* out) {
  global int* target = PICK((global int*)(size_t)fixedTable, out);
  target[get_global_id(0)] = 1; // <- write-to-read-only: of 'fixedTable', which kernels may only read
}

// The elements that are in bounds get their values, so nothing but the overrun is reported.
kernel void vector_partly_past_end(global int* out) {
  int own[4];
  local int rows[32];
  const int i = get_local_id(0), past = PICK(get_work_dim(), 0);
  vstore4((int4)(i), 0, own + past); // <- out-of-bounds: the elements outside are dropped
  if (i == 0)
    vstore4((int4)(1), 0, rows + 28 + past);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (own[3] + vload4(0, rows + 28 + past).z == 100)
    printf("never");
}

typedef struct {
  int key;
  int values[4];
  int next;
} Entry;
typedef struct {
  Entry records[2];
  int count;
} Shelf;

kernel void row_then_component(global const int* in) { // range 1/1
  local int2 m[4][4];
  m[1][in[PICK(4, 3)]].y = 1; // <- out-of-bounds: uses index 4 of an array of 4 elements in 'm'
}

kernel void row_by_a_constant(global int* out) { // range 1/1
  local int m[4][4];
  m[1][PICK(4, 3)] = 1; // <- out-of-bounds: uses index 4 of an array of 4 elements in 'm'
}

kernel void first_row_by_a_constant(global int* out) { // range 1/1
  local int m[4][4];
  m[0][PICK(5, 3)] = 1; // <- out-of-bounds: uses index 5 of an array of 4 elements in 'm'
}

kernel void before_a_row(int zero) { // range 1/1
  int m[4][3];
  m[2][zero - PICK(1, 0)] = 1; // <- out-of-bounds: uses index -1 of an array of 3 elements in 'm'
}

constant int weights[2][3] = {{1, 2, 3}, {4, 5, 6}};
int weight(void) { return weights[0][PICK(3, 2)]; } // <- out-of-bounds: uses index 3 of an array of 3 elements in 'weights'
kernel void row_of_constant_in_function(global int* out) { // range 1/1
  *out = weight();
}

kernel void plane_of_cube(int zero) { // range 1/1
  local int cube[3][2][4];
  cube[1][zero + PICK(2, 1)][0] = 1; // <- out-of-bounds: uses index 2 of an array of 2 elements in 'cube'
}

kernel void atomic_leaves_member(global Entry* out, int zero) {
  atomic_inc(&out->values[zero + PICK(4, 3)]); // <- out-of-bounds: uses index 4 of an array of 4 elements in 'out'
}

kernel void struct_copy_leaves_member(global Shelf* a, global Entry* out, int zero) { // range 1/1
  *out = a->records[zero + PICK(2, 1)]; // <- out-of-bounds: uses index 2 of an array of 2 elements in 'a'
}

kernel void vstore_straddles_row(int zero) { // range 1/1
  local float m[4][4];
  vstore2((float2)1, 0, &m[1][zero + PICK(3, 2)]); // <- out-of-bounds: uses index 4 of an array of 4 elements
}

kernel void vload_steps_past_row(global float (*a)[2][8], global float4* out, int zero) { // range 1/1
  *out = vload4(zero + PICK(2, 1), (*a)[zero + 1]); // <- out-of-bounds: uses index 8 of an array of 8 elements
}

kernel void second_result_leaves_row(global float* out, int zero) { // range 1/1
  float m[2][2];
  *out = fract(1.5F, &m[0][zero + PICK(2, 1)]); // <- out-of-bounds: uses index 2 of an array of 2 elements
}

kernel void pointer_sum_leaves_row(int zero) { // range 1/1
  local int m[4][4];
  *(m[1] + zero + PICK(4, 3)) = 1; // <- out-of-bounds: uses index 4 of an array of 4 elements
}

void clear(global int* word, int count) {
  while (count--)
    *word++ = 0; // <- out-of-bounds: uses index 4 of an array of 4 elements
}
kernel void callee_leaves_member(global Entry* out) { // range 1/1
  clear(out->values, PICK(5, 4));
}

kernel void async_copy_leaves_member(global const int* in) {
  local Entry record;
  event_t done = async_work_group_copy(record.values, in, PICK(5, 4), 0); // <- out-of-bounds: uses index 4 of an array of 4 elements
  wait_group_events(1, &done);
}

kernel void matrix_taken_as_flat(global const int* in, global int* out, int zero) { // range 1/1
  local int m[4][4];
  int cube[2][2][2];
  event_t done = async_work_group_copy(m[1], in, 12, 0);
  wait_group_events(1, &done);
  for (int i = 0; i < 8; ++i)
    (&m[0][0])[i] = ((int*)cube)[i] = (&cube[1][0][0])[i % 4] = i;
  local int *centre = &m[2][zero + 1], *end = &m[1][4], (*rows)[4] = &m[1];
  *out = centre[-4] + centre[4] + end[-1] + rows[2][3] + vload8(1, m[0]).s7;
  *out += end[zero - PICK(0, 1)]; // <- out-of-bounds: uses index 4 of an array of 4 elements
}

kernel void vector_element(global int* out, int zero) { // range 1/1
  const int4 v = 1;
  *out = v[zero + PICK(4, 3)]; // <- out-of-bounds: uses index 4 of a vector of 4 elements
}

kernel void vector_element_in_memory(global int3* out, int zero) { // range 1/1
  (*out)[zero + PICK(3, 2)] = 1; // <- out-of-bounds: uses index 3 of a vector of 3 elements
}

kernel void scope_has_ended(global int* out) { // range 1/1
  int outer = 0, *p = &outer;
  {
    int inner = 1;
    p = PICK(&inner, p);
    *p += inner;
  }
  *p = 2; // <- wild-pointer: uses a pointer to 'inner', whose scope has ended
}

int* pairOf(int* room) {
  int pair[2] = {1, 2};
  return PICK(pair, room);
}
kernel void function_returns_its_array(global int* out) { // range 1/1
  int room[2] = {0, 0};
  *out = pairOf(room)[1]; // <- wild-pointer: uses a pointer to 'pair', whose scope has ended
}

kernel void pointer_of_another_item(global int* out) {
private
  int* local pointers[16];
  int mine = get_local_id(0);
  pointers[mine] = &mine;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = *pointers[mine ^ PICK(1, 0)]; // <- wild-pointer: work-item 0 uses a pointer to 'mine' in the private memory of work-item 1
}

kernel void image_of_other_type(read_only image2d_t image, global int* out) { // range 1/1
  *out = PICK(read_imagei, read_imagef)(image, (int2)0).x; // <- api-misuse: calls read_imagei on 'image', which holds floats
}
