// For each kind of advice, a kernel that draws it at the line that names it, and the cured kernel.
#define PAGE 2048 // Words.

kernel void sharedFetch(global const uint* in, global uint* out) {
  uint sum = 0;
  for (uint i = get_local_id(0); i < 8 * PAGE; i += 16)
    sum += in[get_group_id(0) * 8 * PAGE + i]; // shared-fetch
  out[get_global_id(0) * PAGE] = sum;
}

kernel void sharedFetchCured(global const uint* in, global uint* out) {
  local uint tile[8 * PAGE];
  event_t copied = async_work_group_copy(tile, in + get_group_id(0) * 8 * PAGE, 8 * PAGE, 0);
  wait_group_events(1, &copied);
  uint sum = 0;
  for (uint i = get_local_id(0); i < 8 * PAGE; i += 16)
    sum += tile[i];
  out[get_global_id(0) * PAGE] = sum;
}

kernel void workingSet(global const uint* in, global uint* out, uint rows) {
  in += get_global_id(0) * rows * PAGE;
  uint sum = 0;
  for (uint column = 0; column < 64; ++column)
    for (uint row = 0; row < rows; ++row)
      sum += in[row * PAGE + column]; // working-set
  out[get_global_id(0) * PAGE] = sum;
}

kernel void workingSetCured(global const uint* in, global uint* out, uint rows) {
  in += get_global_id(0) * rows * PAGE;
  uint sum = 0;
  for (uint first = 0; first < rows; first += rows / 2)
    for (uint column = 0; column < 64; ++column)
      for (uint row = first; row < first + rows / 2; ++row)
        sum += in[row * PAGE + column];
  out[get_global_id(0) * PAGE] = sum;
}

kernel void stride(global const uint* in, global uint* out, uint rows) {
  uint sum = 0;
  for (uint column = 0; column < PAGE; ++column)
    for (uint row = 0; row < rows; ++row)
      sum += in[row * PAGE + column]; // stride
  out[get_global_id(0) * PAGE] = sum;
}

kernel void strideCured(global const uint* in, global uint* out, uint rows) {
  uint sum = 0;
  for (uint row = 0; row < rows; ++row)
    for (uint column = 0; column < PAGE; ++column)
      sum += in[row * PAGE + column];
  out[get_global_id(0) * PAGE] = sum;
}

uint sumOfPage(global const uint* page) {
  uint sum = 0;
  for (uint i = 0; i < PAGE; ++i)
    sum += page[i]; // prefetch
  return sum;
}

kernel void stream(global const uint* in, global uint* out, uint pages) {
  uint sum = 0;
  for (uint page = 0; page < pages; ++page)
    sum += sumOfPage(in + page * PAGE);
  out[0] = sum;
}

kernel void streamCured(global const uint* in, global uint* out, uint pages) {
  uint sum = 0;
  for (uint page = 0; page < pages; ++page) {
    prefetch(in + (page + 1) * PAGE, 1);
    sum += sumOfPage(in + page * PAGE);
  }
  out[0] = sum;
}

kernel void streamTooEager(global const uint* in, global uint* out, uint pages) {
  prefetch(in, pages * PAGE); // unused-prefetch
  uint sum = 0;
  for (uint page = 0; page < pages; ++page)
    sum += sumOfPage(in + page * PAGE);
  out[0] = sum;
}

kernel void sharedWrite(global uint* out) {
  for (uint i = get_local_id(0); i < 8 * PAGE; i += 16)
    out[get_group_id(0) * 8 * PAGE + i] = i * i; // shared-write
}

kernel void sharedWriteCured(global uint* out) {
  local uint tile[8 * PAGE];
  for (uint i = get_local_id(0); i < 8 * PAGE; i += 16)
    tile[i] = i * i;
  barrier(CLK_LOCAL_MEM_FENCE);
  event_t copied = async_work_group_copy(out + get_group_id(0) * 8 * PAGE, tile, 8 * PAGE, 0);
  wait_group_events(1, &copied);
}

void exchange(global const uint* in, global uint* out, local uint* sums, uint fence) {
  const uint item = get_local_id(0);
  uint sum = 0;
  for (uint step = 0; step < 32; ++step) {
    sums[item] = sum + in[item * PAGE + step]; // global-fence
    barrier(fence);
    sum = sums[15 - item];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[item * PAGE] = sum;
}

kernel void fence(global const uint* in, global uint* out) {
  local uint sums[16];
  exchange(in, out, sums, CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
}

kernel void fenceCured(global const uint* in, global uint* out) {
  local uint sums[16];
  exchange(in, out, sums, CLK_LOCAL_MEM_FENCE);
}

kernel void count(global uint* out, uint steps) {
  for (uint step = 0; step < steps; ++step)
    atomic_add(out, step); // global-atomics
}

kernel void countCured(global uint* out, uint steps) {
  uint sum = 0;
  for (uint step = 0; step < steps; ++step)
    sum += step;
  atomic_add(out, sum);
}

// These are cured by how they are launched.
void churn(global uint* out) {
  const uint id = get_global_id(0) + get_global_size(0) * get_global_id(1);
  uint state = id;
  for (uint step = 0; step < 20000; ++step)
    state = state * state + step;
  atomic_xor(&out[id], state);
}

kernel void columns(global uint* out) { churn(out); } // idle-units
kernel void columnsCured(global uint* out) { churn(out); }
kernel void groups(global uint* out) { churn(out); } // small-groups
kernel void groupsCured(global uint* out) { churn(out); }
kernel void ordered(global uint* out) { churn(out); } // in-order
kernel void mapped(global uint* out) { churn(out); }  // group-mapping
kernel void mappedCured(global uint* out) { churn(out); }

// The lines of these are close enough to share their advice.
kernel void twoStreams(global const uint* in, global uint* out) {
  uint sum = 0;
  for (uint i = get_local_id(0); i < 4 * PAGE; i += 16) {
    sum += in[i]; // merged
    sum ^= in[4 * PAGE + i];
  }
  out[get_global_id(0) * PAGE] = sum;
}

kernel void hotPage(global const uint* in, global uint* out) {
  uint sum = 0;
  for (uint column = 0; column < 8; ++column)
    for (uint row = 1; row <= 100; ++row)
      sum += in[row * PAGE + column] * in[row];
  out[0] = sum;
}

// The table has 15 pages, and the indices are in the pages after it.
#define TABLE (15 * PAGE)

kernel void gather(global const uint* in, global uint* out) {
  uint sum = 0;
  for (uint i = 0; i < 4 * PAGE; ++i)
    sum += in[out[PAGE + i] * 7919 % TABLE]; // indirect
  out[0] = sum;
}

kernel void gatherCured(global const uint* in, global uint* out) {
  local uint table[TABLE];
  event_t copied = async_work_group_copy(table, in, TABLE, 0);
  wait_group_events(1, &copied);
  uint sum = 0;
  for (uint i = 0; i < 4 * PAGE; ++i)
    sum += table[out[PAGE + i] * 7919 % TABLE];
  out[0] = sum;
}

uint digest(local const uint* tile, uint size) {
  uint sum = 0;
  for (uint i = get_local_id(0); i < size; i += 16)
    sum = sum * tile[i] + tile[size - 1 - i] / 3;
  return sum;
}

kernel void tiles(global const uint* in, global uint* out) {
  local uint tile[PAGE];
  uint sum = 0;
  for (uint page = 0; page < 64; ++page) {
    // clang-format off
    event_t copied = async_work_group_copy(tile, in + page * PAGE, PAGE, 0); wait_group_events(1, &copied); // copy-wait
    // clang-format on
    sum += digest(tile, PAGE);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  atomic_add(out, sum);
}

kernel void tilesCured(global const uint* in, global uint* out) {
  local uint tile[2][PAGE];
  event_t copied = async_work_group_copy(tile[0], in, PAGE, 0);
  uint sum = 0;
  for (uint page = 0; page < 64; ++page) {
    wait_group_events(1, &copied);
    if (page < 63)
      copied = async_work_group_copy(tile[~page & 1], in + (page + 1) * PAGE, PAGE, 0);
    sum += digest(tile[page & 1], PAGE);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  atomic_add(out, sum);
}

// Each element of a square is combined with a row's and a column's data.
void pairs(global const uint* in, global uint* out, local uint* tile, uint side) {
  event_t copied = async_work_group_copy(tile, in + get_group_id(0) * side * 32, side * 32, 0);
  copied =
      async_work_group_copy(tile + side * 32, in + get_group_id(1) * side * 32, side * 32, copied);
  wait_group_events(1, &copied); // small-tiles
  uint sum = 0;
  for (uint row = get_local_id(0); row < side; row += 16)
    for (uint column = 0; column < side; ++column)
      sum += tile[row * 32] * tile[(side + column) * 32];
  if (sum == 1)
    out[0] = 1;
}

kernel void smallTiles(global const uint* in, global uint* out) {
  local uint tile[2 * 16 * 32];
  pairs(in, out, tile, 16);
}

kernel void smallTilesCured(global const uint* in, global uint* out) {
  local uint tile[2 * 64 * 32];
  pairs(in, out, tile, 64);
}

// It skips every other page, so a prefetch of the next one is no cure.
kernel void hops(global const uint* in, global uint* out) {
  uint sum = 0;
  for (uint page = 0; page < 64; ++page)
    for (uint i = 0; i < PAGE; i += 4)
      sum += in[page * 2 * PAGE + i]; // staging
  out[0] = sum;
}

kernel void hopsCured(global const uint* in, global uint* out) {
  local uint tile[2][PAGE];
  event_t copied = async_work_group_copy(tile[0], in, PAGE, 0);
  uint sum = 0;
  for (uint page = 0; page < 64; ++page) {
    wait_group_events(1, &copied);
    copied = async_work_group_copy(tile[~page & 1], in + (page + 1) * 2 * PAGE, PAGE, 0);
    for (uint i = 0; i < PAGE; i += 4)
      sum += tile[page & 1][i];
  }
  wait_group_events(1, &copied);
  out[0] = sum;
}

kernel void inPlace(global const uint* in, global uint* out, uint steps) {
  for (uint step = 0; step < steps; ++step)
    out[0] += in[step % PAGE] * in[1]; // global-sum
}

kernel void inPlaceCured(global const uint* in, global uint* out, uint steps) {
  uint sum = out[0];
  for (uint step = 0; step < steps; ++step)
    sum += in[step % PAGE] * in[1];
  out[0] = sum;
}

float turn(float x) { return ((x * 0.5f + 1) * 0.25f + 2) * 0.125f + 3; }

kernel void chain(global float* out, uint steps) {
  for (uint channel = 0; channel < 4; ++channel) {
    float x = channel;
    for (uint step = 0; step < steps; ++step) // chain
      x = turn(x);
    out[channel] = x;
  }
}

kernel void chainCured(global float* out, uint steps) {
  float4 x = (float4)(0, 1, 2, 3);
  for (uint step = 0; step < steps; ++step)
    x = (float4)(turn(x.x), turn(x.y), turn(x.z), turn(x.w));
  vstore4(x, 0, out);
}

kernel void squares(global const uint* in, global uint* out, uint steps) {
  for (uint pass = 0; pass < steps; ++pass)
    for (uint i = 0; i < steps; ++i) // unroll
      out[i] = in[i] * in[i] + pass;
}

kernel void squaresCured(global const uint* in, global uint* out, uint steps) {
  for (uint pass = 0; pass < steps; ++pass)
    for (uint i = 0; i < steps; i += 8)
      vstore8(vload8(0, in + i) * vload8(0, in + i) + pass, 0, out + i);
}

kernel void products(global const float* in, global float* out, uint size) {
  for (uint row = 0; row < size; ++row) {
    for (uint column = 0; column < size; ++column) {
      float sum = 0;
      for (uint k = 0; k < size; ++k) // reuse
        sum += in[row * size + k] * in[k * size + column];
      out[row * size + column] = sum;
    }
  }
}

kernel void productsCured(global const float* in, global float* out, uint size) {
  for (uint row = 0; row < size; row += 4) {
    for (uint column = 0; column < size; column += 4) {
      float4 sums[4] = {0, 0, 0, 0};
      for (uint k = 0; k < size; ++k)
#pragma unroll
        for (uint i = 0; i < 4; ++i)
          sums[i] += in[(row + i) * size + k] * vload4(0, in + k * size + column);
#pragma unroll
      for (uint i = 0; i < 4; ++i)
        vstore4(sums[i], 0, out + (row + i) * size + column);
    }
  }
}

#define FOR_EACH(count) _Pragma("unroll") for (uint i = 0; i < count; ++i)

kernel void manySums(global uint* out, uint steps) {
  uint16 sums[16];
  FOR_EACH(16) sums[i] = vload16(i, out);
  for (uint step = 0; step < steps; ++step) // spills
    FOR_EACH(16) sums[i] += step;
  FOR_EACH(16) vstore16(sums[i], i, out);
}

kernel void manySumsCured(global uint* out, uint steps) {
  for (uint first = 0; first < 16; first += 2) {
    uint16 sums[2];
    FOR_EACH(2) sums[i] = vload16(first + i, out);
    for (uint step = 0; step < steps; ++step)
      FOR_EACH(2) sums[i] += step;
    FOR_EACH(2) vstore16(sums[i], first + i, out);
  }
}

void columnSums(global uint* out, local uint* rows, uint pitch) {
  local uint* own = rows + get_local_id(0) * pitch;
  for (uint i = 0; i < 16; ++i)
    own[i] = i;
  uint4 sum = 0;
  for (uint step = 0; step < 4000; ++step)
    sum += *(local uint4*)&own[step & 4] ^ *(local uint4*)&own[8 + (step & 4)]; // bank-conflict
  atomic_add(out, sum.x + sum.y + sum.z + sum.w);
}

kernel void oneBank(global uint* out) {
  local uint4 rows[16 * 64];
  columnSums(out, (local uint*)rows, 256);
}

kernel void oneBankCured(global uint* out) {
  local uint4 rows[16 * 68];
  columnSums(out, (local uint*)rows, 272);
}

uint rowOfTriangle(uint row) {
  uint state = row;
  for (uint step = 0; step < 16 * row; ++step)
    state = state * state + step;
  return state;
}

kernel void triangle(global uint* out) { // uneven-work
  atomic_xor(out, rowOfTriangle(2 * get_global_id(0)) ^ rowOfTriangle(2 * get_global_id(0) + 1));
}

kernel void triangleCured(global uint* out) {
  atomic_xor(out, rowOfTriangle(get_global_id(0)) ^ rowOfTriangle(511 - get_global_id(0)));
}

kernel void search(global uint* out, uint wanted) { // short-items
  const uint candidate = get_global_id(0);
  if (candidate * candidate == wanted)
    out[0] = candidate;
}

kernel void searchCured(global uint* out, uint wanted) {
  for (uint candidate = 64 * get_global_id(0), last = candidate + 63; candidate <= last;
       ++candidate)
    if (candidate * candidate == wanted)
      out[0] = candidate;
}

kernel void tick(global uint* out) { atomic_inc(out); } // launches
kernel void tickCured(global uint* out, uint steps) { atomic_add(out, steps); }

kernel void relay(global uint* out, uint steps) {
  local uint values[16];
  uint sum = 0;
  for (uint step = 0; step < steps; ++step) { // barriers
    values[get_local_id(0)] = step * get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    sum += values[15 - get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  atomic_add(out, sum);
}

kernel void relayCured(global uint* out, uint steps) {
  local uint8 values[16];
  uint8 sum = 0;
  for (uint step = 0; step < steps; step += 8) {
    values[get_local_id(0)] = (step + (uint8)(0, 1, 2, 3, 4, 5, 6, 7)) * (uint)get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    sum += values[15 - get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  atomic_add(out, sum.s0 + sum.s1 + sum.s2 + sum.s3 + sum.s4 + sum.s5 + sum.s6 + sum.s7);
}

kernel void weighted(global const uint* in, global uint* out) {
  uint sum = 0;
  for (uint page = 1; page < 200; ++page)
    sum += in[page * PAGE] * out[PAGE + page];
  out[0] = sum;
}

kernel void lookUps(global const uint* in, global uint* out, uint steps) {
  uint4 state = vload4(0, out);
  for (uint step = 0; step < steps; ++step) {
    uint4 next = 0;
    FOR_EACH(4) {
      const uint4 index = state >> 8 * i & 255;
      next ^= (uint4)(in[index.y], in[index.z], in[index.w], in[index.x]);
    }
    state = next;
  }
  vstore4(state, 0, out);
}
