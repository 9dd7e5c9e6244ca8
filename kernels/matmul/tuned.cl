// Each kernel follows the top advice on the one before it.

/// Starts to copy a rectangle from a matrix into a tile that is just as large.
event_t fetch(local float* tile, global const float* corner, uint columns, uint rows, event_t tag) {
  return async_work_group_copy_2D2D(tile, 0, corner, 0, sizeof(float), columns, rows, N, columns,
                                    tag);
}

/// Copies a square tile into the matrix, once all work-items have filled it.
void store(global float* corner, local const float* tile, uint side) {
  barrier(CLK_LOCAL_MEM_FENCE);
  event_t stored =
      async_work_group_copy_2D2D(corner, 0, tile, 0, sizeof(float), side, side, side, N, 0);
  wait_group_events(1, &stored);
}

// Step 1. A group computes 16 x 16 results from tiles in local memory.
kernel void tiled_tuned(global const float* a, global const float* b, global float* c) {
  local float left[16][N], right[N][16], result[16][16];
  const uint top = 16 * get_group_id(1), first = 16 * get_group_id(0), column = get_local_id(0);
  event_t copied = fetch(*left, a + top * N, N, 16, 0);
  copied = fetch(*right, b + first, 16, N, copied);
  wait_group_events(1, &copied);
  for (uint row = 0; row < 16; ++row) {
    float sum = 0;
    for (uint k = 0; k < N; ++k)
      sum += left[row][k] * right[k][column];
    result[row][column] = sum;
  }
  store(c + top * N + first, *result, 16);
}

#define SIDE 64  // Of a group's results.
#define DEPTH 64 // Of a pair of tiles.

/// Adds the product of two tiles to the results. A work-item has 4 rows of them.
void addProduct(local float* result, local const float* left, local const float* right,
                bool isFirst) {
  left += 4 * get_local_id(0) * DEPTH;
  result += 4 * get_local_id(0) * SIDE;
  for (uint column = 0; column < SIDE; column += 8) {
    float8 sums[4];
#pragma unroll
    for (uint row = 0; row < 4; ++row)
      sums[row] = isFirst ? 0 : *(local float8*)&result[row * SIDE + column];
    for (uint k = 0; k < DEPTH; ++k) {
      const float8 factors = *(local const float8*)&right[k * SIDE + column];
#pragma unroll
      for (uint row = 0; row < 4; ++row)
        sums[row] += left[row * DEPTH + k] * factors;
    }
#pragma unroll
    for (uint row = 0; row < 4; ++row)
      *(local float8*)&result[row * SIDE + column] = sums[row];
  }
}

#define TILE(name) local float name __attribute__((aligned(32)))

// Step 2. A work-item keeps 4 x 8 sums in registers, and a group has 64 x 64 results.
kernel void blocked_tuned(global const float* a, global const float* b, global float* c) {
  TILE(left[SIDE * DEPTH]);
  TILE(right[DEPTH * SIDE]);
  TILE(result[SIDE * SIDE]);
  const uint top = SIDE * get_group_id(1), first = SIDE * get_group_id(0);
  for (uint k = 0; k < N; k += DEPTH) {
    event_t copied = fetch(left, a + top * N + k, DEPTH, SIDE, 0);
    copied = fetch(right, b + k * N + first, SIDE, DEPTH, copied);
    wait_group_events(1, &copied);
    addProduct(result, left, right, k == 0);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  store(c + top * N + first, result, SIDE);
}

// Step 3. The next tiles arrive while the PEs work on these.
kernel void buffered_tuned(global const float* a, global const float* b, global float* c) {
  TILE(left[2][SIDE * DEPTH]);
  TILE(right[2][DEPTH * SIDE]);
  TILE(result[SIDE * SIDE]);
  const uint top = SIDE * get_group_id(1), first = SIDE * get_group_id(0);
  event_t copied = fetch(left[0], a + top * N, DEPTH, SIDE, 0);
  copied = fetch(right[0], b + first, SIDE, DEPTH, copied);
  for (uint k = 0, now = 0; k < N; k += DEPTH, now ^= 1) {
    wait_group_events(1, &copied);
    if (k + DEPTH < N) {
      copied = fetch(left[now ^ 1], a + top * N + k + DEPTH, DEPTH, SIDE, 0);
      copied = fetch(right[now ^ 1], b + (k + DEPTH) * N + first, SIDE, DEPTH, copied);
    }
    addProduct(result, left[now], right[now], k == 0);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  store(c + top * N + first, result, SIDE);
}
