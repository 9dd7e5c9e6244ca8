// Kernels of different shapes, for groups of GROUP. Each gets two buffers of SIDE * SIDE words:
// zeros to write to, and a permutation of its own indices to read.
#define ARGUMENTS global uint *out, global const uint *in

float as_fraction(uint word) { return word * (1.0f / (SIDE * SIDE)); }

kernel void guarded_stream(ARGUMENTS) {
  int i = get_global_id(0);
  if (i < SIDE * SIDE - 5)
    out[i] = in[i] * 3 + 1;
}

kernel void four_wide(ARGUMENTS) {
  size_t i = get_global_id(0);
  uint4 words = vload4(i, in);
  vstore4(words * 2 + words.wzyx, i, out);
}

kernel void blur_bytes(ARGUMENTS) {
  global const uchar* pixels = (global const uchar*)in;
  int x = get_global_id(0), y = get_global_id(1), sum = 0;
  for (int dy = 0; dy < 3; ++dy)
    for (int dx = 0; dx < 3; ++dx)
      sum += pixels[(y + dy) * (SIDE + 2) + x + dx];
  ((global uchar*)out)[y * SIDE + x] = sum / 9;
}

kernel void transpose(ARGUMENTS) {
  int x = get_global_id(0), y = get_global_id(1);
  out[x * SIDE + y] = in[y * SIDE + x];
}

kernel void row_products(ARGUMENTS) {
  int row = get_global_id(0);
  uint sum = 0;
  for (int k = 0; k < SIDE; ++k)
    sum += in[row * SIDE + k] * in[k];
  out[row] = sum;
}

kernel void random_writes(ARGUMENTS) { out[in[get_global_id(0)]] = get_global_id(0); }

kernel void prefix_sums(ARGUMENTS) {
  local uint sums[GROUP];
  uint id = get_local_id(0);
  sums[id] = in[get_global_id(0)];
  for (uint distance = 1; distance < get_local_size(0); distance *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    uint before = id >= distance ? sums[id - distance] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[id] += before;
  }
  out[get_global_id(0)] = sums[id];
}

kernel void hailstones(ARGUMENTS) {
  uint steps = 0;
  for (uint n = in [get_global_id(0)] % 999 + 1; n != 1; ++steps)
    n = n & 1 ? 3 * n + 1 : n / 2;
  out[get_global_id(0)] = steps;
}

kernel void private_sort(ARGUMENTS) {
  size_t first = get_global_id(0) * 8;
  uint sorted[8];
  for (int count = 0; count < 8; ++count) {
    uint word = in[first + count];
    int place = count;
    for (; place > 0 && sorted[place - 1] > word; --place)
      sorted[place] = sorted[place - 1];
    sorted[place] = word;
  }
  for (int k = 0; k < 8; ++k)
    out[first + k] = sorted[k];
}

kernel void local_counts(ARGUMENTS) {
  local uint counts[GROUP];
  int id = get_local_id(0);
  counts[id] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int k = 0; k < 64; ++k)
    atomic_inc(&counts[in[(get_group_id(0) * 64 + k) * GROUP + id] % GROUP]);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&out[id], counts[id]);
}

kernel void double_horner(ARGUMENTS) {
  double x = as_fraction(in[get_global_id(0)]), sum = 0;
  for (int k = 0; k < 32; ++k)
    sum = sum * x + k;
  out[get_global_id(0)] = sum * 1000;
}

kernel void math_functions(ARGUMENTS) {
  float x = as_fraction(in[get_global_id(0)]);
  out[get_global_id(0)] = 1000 * (cos(x) + pow(x + 1, x));
}

kernel void five_points(ARGUMENTS) {
  int x = get_global_id(0), y = get_global_id(1), at = y * SIDE + x;
  if (x > 0 && y > 0 && x < SIDE - 1 && y < SIDE - 1)
    out[at] = in[at - SIDE] + in[at - 1] + in[at] + in[at + 1] + in[at + SIDE];
}

kernel void clamped_edges(ARGUMENTS) {
  int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0);
  uint sum = 0;
  for (int dy = -1; dy <= 1; ++dy)
    for (int dx = -1; dx <= 1; ++dx)
      sum += in[clamp(y + dy, 0, width - 1) * width + clamp(x + dx, 0, width - 1)];
  out[y * width + x] = sum;
}

kernel void float_rows(ARGUMENTS) {
  int row = get_global_id(0), width = get_global_size(0);
  float sum = 0;
  for (int k = 0; k < width; ++k)
    sum += as_fraction(in[row * width + k]) * as_fraction(in[k]);
  out[row] = sum;
}

kernel void own_pages(ARGUMENTS) {
  for (uint i = get_global_id(0) * 2048, end = i + 2048; i < end; ++i)
    out[i] = in[i] * 3 + 1;
}

kernel void sparse_rows(ARGUMENTS) {
  uint row = get_global_id(0), sum = 0;
  for (uint k = row * 16, end = k + in[row] % 16; k < end; ++k)
    sum += in[(row + in[k] % 4096) % (SIDE * SIDE)] * k;
  out[row] = sum;
}

kernel void bisection(ARGUMENTS) {
  uint wanted = in[get_global_id(0)], low = 0;
  for (uint high = 1 << 16; low < high;) {
    uint middle = (low + high) / 2;
    if (in[middle] < wanted)
      low = middle + 1;
    else
      high = middle;
  }
  out[get_global_id(0)] = low;
}

kernel void chase(ARGUMENTS) {
  uint at = get_global_id(0);
  for (int hop = 0; hop < 16; ++hop)
    at = in[at];
  out[get_global_id(0)] = at;
}

kernel void escape_time(ARGUMENTS) {
  float2 c = (float2)(get_global_id(0), get_global_id(1)) * (3.0f / get_global_size(0)) - 1.75f;
  float2 z = 0;
  int turns = 0;
  for (; turns < 64 && fma(z.x, z.x, z.y * z.y) < 4; ++turns)
    z = (float2)(fma(z.x, z.x, fma(-z.y, z.y, c.x)), fma(2 * z.x, z.y, c.y));
  out[get_global_id(1) * SIDE + get_global_id(0)] = turns;
}

kernel void attraction(ARGUMENTS) {
  global const uint4* bodies = (global const uint4*)in;
  float4 own = convert_float4(bodies[get_global_id(0)]) / (SIDE * SIDE), pull = 0;
  for (int other = 0; other < 512; ++other) {
    float4 way = convert_float4(bodies[other]) / (SIDE * SIDE) - own;
    float nearness = rsqrt(dot(way, way) + 0.1f);
    pull += way * (nearness * nearness * nearness);
  }
  out[get_global_id(0)] = length(pull);
}

kernel void byte_checksums(ARGUMENTS) {
  global const uchar* bytes = (global const uchar*)in + get_global_id(0) * 64;
  uint hash = 0;
  for (int k = 0; k < 64; ++k)
    hash = (hash ^ bytes[k]) * 16777619;
  out[get_global_id(0)] = hash;
}

kernel void grey_pixels(ARGUMENTS) {
  uchar4 pixel = ((global const uchar4*)in)[get_global_id(0)];
  ((global uchar*)out)[get_global_id(0)] = (77 * pixel.x + 150 * pixel.y + 29 * pixel.z) >> 8;
}

kernel void records(ARGUMENTS) {
  size_t first = get_global_id(0) * 6;
  for (int axis = 0; axis < 3; ++axis)
    out[first + axis] = in[first + axis] + 3 * in[first + 3 + axis];
}

kernel void butterflies(ARGUMENTS) {
  uint i = get_global_id(0), half_span = get_global_size(0) >> 12;
  uint low = (i & ~(half_span - 1)) * 2 + (i & (half_span - 1));
  out[low] = min(in[low], in[low + half_span]);
  out[low + half_span] = max(in[low], in[low + half_span]);
}

kernel void private_counts(ARGUMENTS) {
  uint counts[32] = {0}, most = 0;
  for (int k = 0; k < 64; ++k)
    ++counts[in[k * get_global_size(0) + get_global_id(0)] % 32];
  for (int k = 0; k < 32; ++k)
    most = max(most, counts[k]);
  out[get_global_id(0)] = most;
}

kernel void global_counts(ARGUMENTS) { atomic_inc(&out[in[get_global_id(0)] % 4096]); }

kernel void tree_sums(ARGUMENTS) {
  local uint sums[GROUP];
  uint id = get_local_id(0);
  sums[id] = in[get_global_id(0)];
  for (uint step = get_local_size(0) / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < step)
      sums[id] += sums[id + step];
  }
  if (id == 0)
    out[get_group_id(0)] = sums[0];
}

kernel void tiled_products(ARGUMENTS) {
  enum { ROWS = GROUP / 16 };
  local uint left[ROWS][16], right[16][16];
  int x = get_local_id(0), y = get_local_id(1), width = get_global_size(0);
  uint sum = 0;
  for (int base = 0; base < width; base += 16) {
    left[y][x] = in[get_global_id(1) * width + base + x];
    for (int row = y; row < 16; row += ROWS)
      right[row][x] = in[(base + row) * width + get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; ++k)
      sum += left[y][k] * right[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(1) * width + get_global_id(0)] = sum;
}

// A step of a breadth-first search, on a graph whose vertices have 1 to 15 edges to anywhere.
kernel void graph_levels(ARGUMENTS) {
  uint vertex = get_global_id(0), vertices = get_global_size(0), level = in[vertex] % 8;
  if (level > 2)
    for (uint edge = vertex * 16, end = edge + 1 + in[vertex] % 15; edge < end; ++edge)
      level = min(level, in[in[edge] % vertices] % 8 + 1);
  out[vertex] = level;
}

kernel void sheared_image(ARGUMENTS) {
  uint x = get_global_id(0), y = get_global_id(1);
  out[y * SIDE + x] = in[(2 * x + 5 * y) % SIDE * SIDE + (3 * x + 2 * y) % SIDE];
}

// Each work-item fills a hash table of its own, with linear probing.
kernel void own_tables(ARGUMENTS) {
  global uint* table = out + get_global_id(0) * 64;
  for (uint k = 0; k < 32; ++k) {
    uint key = in[k * get_global_size(0) + get_global_id(0)] + 1, slot = key % 64;
    while (table[slot] != 0)
      slot = (slot + 1) % 64;
    table[slot] = key;
  }
}
