// Kernels of shapes that vectorisers and barrier handling tend to get wrong. Each has one right
// result for any one-dimensional range. `standardCall` describes the parameters.

#define SHAPE(name)                                                                                \
  kernel void name(global uint* out, global uint* spare, global const uint* a,                     \
                   global const uint* b, global const uint* edge, constant uint* table,            \
                   global uint* counters, local uint* staged, uint n)
#define ID ((uint)(get_global_id(0) - get_global_offset(0)))
#define LID ((uint)get_local_id(0))
#define SIZE ((uint)get_local_size(0))

SHAPE(empty) {}

SHAPE(nobody_enters) {
  if (ID > 100000 + n)
    out[a[n]] = edge[n + 5] / (n - n % 1000000);
}

SHAPE(returns_at_the_edge) {
  if (ID >= n)
    return;
  out[ID] = edge[ID] + edge[n - 1 - ID];
}

SHAPE(guarded_division) {
  const int divisor = (int)(a[ID] & 3) - 1;
  const int dividend = LID & 1 ? INT_MIN : (int)b[ID];
  if (divisor != 0 && (divisor != -1 || dividend != INT_MIN))
    out[ID] = dividend / divisor + dividend % divisor;
}

SHAPE(counter_outlives_its_loop) {
  uint i = 0, last = 0;
  for (; i < 40; ++i) {
    last = table[i];
    if (((a[ID] >> (i & 31)) & 7) == 0)
      break;
  }
  out[ID] = last + b[i];
}

SHAPE(pointer_outlives_its_loop) {
  global const uint* p = a + ID;
  for (uint steps = b[ID] & 7; steps > 0; --steps)
    p += 100;
  out[ID] = *p;
}

SHAPE(uniform_values_meet) {
  uint index = n;
  if (a[ID] & 1) {
    spare[ID] = 1;
    index = 3 * n;
  }
  out[ID] = b[index];
}

SHAPE(variables_swap_in_a_loop) {
  uint x = 1, y = n, z = ID;
  for (uint i = a[ID] & 7; i > 0; --i) {
    const uint first = x;
    x = y;
    y = z;
    z = first;
  }
  out[ID] = x + 3 * y + 5 * z;
}

SHAPE(leaves_three_loops_at_once) {
  uint i, j = 0, k = 0;
  for (i = 0; i < 4; ++i)
    for (j = 0; j < 3; ++j)
      for (k = 0; k < (LID & 3); ++k) {
        const uint roll = a[ID + 50 * (9 * i + 3 * j + k)] & 15;
        if (roll == 0)
          goto found;
        if (roll == 1)
          return;
        if (roll == 2)
          break;
      }
found:
  out[ID] = 100 * i + 10 * j + k;
}

SHAPE(jumps_into_a_loop) {
  uint sum = 0, i = 0;
  if (a[ID] & 1)
    goto middle;
  for (; i < (b[ID] & 7); ++i) {
    sum += a[ID + 300 * i];
    spare[ID] ^= sum;
  middle:
    sum = sum * 3 + b[ID + 500 * i];
  }
  out[ID] = sum;
}

SHAPE(duffs_device) {
  const uint count = 1 + a[ID] % 11;
  global const uint* from = b + ID;
  uint sum = 0, rounds = (count + 3) / 4;
  switch (count % 4) {
  case 0: do { sum += *from++;
    case 3: sum ^= *from++;
    case 2: sum -= *from++;
    case 1: sum *= *from++ | 1;
    } while (--rounds > 0);
  }
  out[ID] = sum;
}

SHAPE(switch_becomes_a_table) {
  switch (a[ID] & 7) {
  case 0: out[ID] = 11; break;
  case 1: out[ID] = 5; break;
  case 2: out[ID] = 90; break;
  case 3: out[ID] = 17; break;
  case 5: out[ID] = 64; break;
  default: out[ID] = 2;
  }
}

SHAPE(collatz) {
  uint steps = 0;
  for (ulong x = 1 + (a[ID] & 1023); x != 1; ++steps)
    x = x & 1 ? 3 * x + 1 : x / 2;
  out[ID] = steps;
}

SHAPE(narrow_index_wraps) {
  const uchar low = ID + 250;
  const char signedLow = ID + 120;
  const uint wrapped = ID - 5;
  out[ID] = a[low] + (b + 128)[signedLow] + (wrapped < n ? edge[wrapped] : 0);
}

SHAPE(pointer_starts_outside) {
  global const uint* before = edge - 3;
  if (ID >= 3 && ID < n + 3)
    out[ID] = before[ID];
}

SHAPE(pointers_in_an_array) {
  global const uint* sources[3] = {a, b + 7, a + 4000};
  global uint* targets[2] = {out, spare};
  targets[b[ID] & 1][ID] = sources[a[ID] % 3][LID];
}

SHAPE(buffers_swap_in_a_loop) {
  global uint *from = out, *to = spare;
  for (uint i = a[ID] & 3; i > 0; --i) {
    to[ID] = from[ID] * 3 + i;
    global uint* const old = from;
    from = to;
    to = old;
  }
}

SHAPE(pointer_may_be_null) {
  global const uint* p = a[ID] & 1 ? b + ID : 0;
  out[ID] = p ? *p + (uint)(p - b) : 7;
}

SHAPE(pointer_is_an_integer_for_a_while) {
  const uintptr_t address = (uintptr_t)a + 4 * ID + 13;
  out[ID] = *(global const uint*)(address & ~(uintptr_t)3);
}

typedef struct {
  uchar tag;
  uint3 position;
  ushort weights[5];
} Particle;

__attribute__((noinline)) Particle moved(Particle particle, uint step) {
  particle.position += step;
  particle.weights[step % 5] = particle.tag;
  return particle;
}

SHAPE(structs_by_value) {
  Particle particle = ((global const Particle*)a)[ID];
  if (particle.tag & 1)
    particle = moved(particle, b[ID]);
  out[ID] = particle.position.z + particle.weights[LID % 5];
}

typedef struct __attribute__((packed)) {
  uchar first;
  uint second;
  ushort third;
} Packed;

SHAPE(packed_structs) {
  Packed packed = ((global const Packed*)a)[ID];
  packed.second += packed.third;
  ((global Packed*)out)[ID] = packed;
}

SHAPE(sorts_a_private_array) {
  uint list[24] = {0};
  const uint count = b[ID] % 24;
  for (uint i = 0; i < count; ++i) {
    uint at = i;
    for (; at > 0 && list[at - 1] > a[ID + i]; --at)
      list[at] = list[at - 1];
    list[at] = a[ID + i];
  }
  out[ID] = list[count / 2] + list[23];
}

SHAPE(loops_become_copies_and_fills) {
  uchar bytes[40];
  const uint count = a[ID] % 40;
  for (uint i = 0; i < 40; ++i)
    bytes[i] = LID;
  for (uint i = 0; i < count; ++i)
    bytes[i] = ((global const uchar*)b)[ID + i];
  for (uint i = 0; i < 40 - count / 2; ++i)
    ((global uchar*)out)[80 * ID + i] = bytes[i];
}

constant ushort primes[2][4] = {{2, 3, 5, 7}, {11, 13, 17, 19}};

SHAPE(constants_of_all_kinds) {
  constant char* word = a[ID] & 8 ? "lockstep" : "fibers!!";
  const uint squares[5] = {0, 1, 4, 9, 16};
  out[ID] = primes[LID & 1][a[ID] & 3] + word[b[ID] & 7] + squares[ID % 5];
}

SHAPE(wide_vectors) {
  const ulong16 wide = convert_ulong16(vload16(0, a + ID)) * b[ID];
  const uint16 mixed = shuffle(convert_uint16(wide >> 20), vload16(0, b + LID));
  if (mixed.s3 & 1)
    vstore16(mixed, ID, out);
}

SHAPE(union_of_views) {
  union {
    ulong whole;
    uchar bytes[8];
    ushort4 shorts;
  } view = {upsample(a[ID], b[ID])};
  view.bytes[LID & 7] ^= 0x5a;
  out[ID] = view.shorts.y + (uint)(view.whole >> 30);
}

SHAPE(private_atomics_return_values) {
  const uint old = atomic_xchg(spare + ID, ID);
  if (old & 1)
    out[ID] = atomic_cmpxchg(spare + ID, ID + (old & 2), old) + atomic_inc(spare + ID);
}

SHAPE(tree_reduction) {
  staged[LID] = a[ID];
  for (uint gap = 1; gap < SIZE; gap *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (LID % (2 * gap) == 0 && LID + gap < SIZE)
      staged[LID] += staged[LID + gap];
  }
  if (LID == 0)
    out[get_group_id(0)] = staged[0];
}

SHAPE(barriers_under_a_condition_in_a_loop) {
  uint value = a[ID];
  for (uint i = 0; i < 5; ++i) {
    if ((table[get_group_id(0)] >> i) & 1) {
      staged[LID] = value;
      barrier(CLK_LOCAL_MEM_FENCE);
      value += staged[(LID + i) % SIZE];
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    value *= 3;
  }
  out[ID] = value;
}

// No analysis can tell that all work-items leave the loop together.
SHAPE(group_votes_to_go_on) {
  local uint busy;
  uint left = a[ID] & 7, rounds = 0, again;
  do {
    if (LID == 0)
      busy = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (left > 0) {
      --left;
      atomic_or(&busy, 1);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    staged[LID] = busy;
    barrier(CLK_LOCAL_MEM_FENCE);
    again = staged[SIZE - 1 - LID];
    ++rounds;
  } while (again);
  out[ID] = rounds;
}

SHAPE(private_array_lives_across_barriers) {
  uint kept[4];
  for (uint i = 0; i < 4; ++i) {
    staged[LID] = a[ID + i];
    barrier(CLK_LOCAL_MEM_FENCE);
    kept[(i + LID) & 3] = staged[(LID + 1) % SIZE];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[ID] = kept[b[ID] & 3];
}

SHAPE(local_arrays_are_chosen_between) {
  local uint other[256];
  staged[LID] = a[ID];
  other[LID] = b[ID];
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  out[ID] = (a[ID] & 1 ? staged : other)[b[ID] % SIZE];
}

SHAPE(everyone_stores_the_same_word) {
  if (a[ID] & 1)
    counters[n & 63] = n;
}

SHAPE(calls_a_kernel) {
  if (b[ID] & 1)
    collatz(spare, out, b, a, edge, table, counters, staged, n);
}

// Without optimisation, the branch that finds the exponent is still there when the engines get it.
SHAPE(dead_branch) {
  int unused;
  out[ID] = as_uint(frexp((float)(a[ID] % 1000), &unused));
}

SHAPE(neighbours_but_for_the_edges) {
  const int last = get_global_size(0) - 1;
  out[ID] = a[clamp((int)ID - 3, 0, last)] + edge[min(ID + 1, n - 1)] + b[(ID + n) % (last + 1)];
  spare[(ID + n) % (last + 1)] = ID;
}

SHAPE(table_smaller_than_its_index) {
  const uchar index = a[ID] % n;
  out[ID] = edge[index] + table[a[ID] >> 24] + (b + 700)[(char)b[ID]];
}

SHAPE(indices_that_cancel) {
  const long far = (long)(a[ID] >> 1) + 0x40000000;
  global const uint* before = b - (int)(a[ID] >> 1);
  out[ID] = (before - 0x40000000)[far + LID] + b[(uint)(b[ID] | 0x80000000u) % 8192];
}

SHAPE(counts_that_nobody_reads) {
  atomic_inc(counters + a[ID] % 64);
  atomic_sub(counters + LID % 3, b[ID]);
}

SHAPE(values_that_outlive_barriers) {
  const uint own = a[ID];
  uint kept[3] = {own, b[ID], n};
  ulong sum = 0;
  for (uint round = 0; round < n % 3 + 2; ++round) {
    const bool isOdd = (own >> round) & 1;
    staged[LID] = kept[round % 3] + sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum = sum * 3 + staged[isOdd ? SIZE - 1 - LID : LID / 2];
    barrier(round & 1 ? CLK_LOCAL_MEM_FENCE : CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }
  out[ID] = own ^ sum ^ (sum >> 32) ^ kept[own % 3];
}

SHAPE(index_from_the_sign_of_a_maximum) {
  const float value = as_float(a[ID] | (LID % 2 ? 0x7fc00000 : 0)) + n;
  out[ID] = b[0] + b[as_uint(fmax(fabs(value), -1.0f)) >> 24];
  out[ID] += b[as_uint(fmin(-fabs(value), 1.0f)) >> 24];
}

typedef struct {
  uint x;
  float y;
  uint z;
} Three;
typedef struct {
  Three first;
  Three second;
  uint last;
} Seven;

SHAPE(records_at_random) {
  const Seven one = ((global const Seven*)a)[b[ID] % 1000];
  const Three other = ((global const Three*)b)[a[ID] % 2000];
  global Seven* own = (global Seven*)out + (ID ^ 1) % get_global_size(0);
  if (ID < get_global_size(0) / 2 * 2 && (other.x & 3) != 0)
    *own = (Seven){{one.last, other.y, one.second.z},
                   {one.first.x, one.first.y, other.z},
                   one.first.z + as_uint(one.second.y) + one.second.x};
}

SHAPE(records_in_a_row) {
  const uint pair = a[2 * ID] - a[2 * ID + 1];
  const Seven own = ((global const Seven*)b)[ID];
  ((global Three*)out)[ID] = (Three){own.first.x + own.first.z, own.second.y,
                                     pair + as_uint(own.first.y) + own.second.x + own.second.z};
}

SHAPE(records_in_local_memory) {
  local Three all[256];
  all[LID] = (Three){a[ID], 1.5f, b[ID]};
  barrier(CLK_LOCAL_MEM_FENCE);
  const Three other = all[a[ID] % SIZE];
  out[ID] = other.x + as_uint(other.y) * other.z;
}

SHAPE(private_fields_of_all_sizes) {
  struct {
    ulong wide[3];
    uchar bytes[11];
    ushort2 pairs[5];
    float reals[3];
  } own;
  for (uint i = 0; i < 11 + n / 100000; ++i) {
    own.wide[i % 3] = upsample(a[ID + i], b[i]);
    own.bytes[i] = a[ID] >> i;
    own.pairs[i % 5] = as_ushort2(b[ID + i]);
    own.reals[i % 3] = i + LID;
  }
  own.bytes[a[ID] % 11] ^= 0x55;
  if (b[ID] & 1)
    own.pairs[n % 5].y = 7;
  out[ID] = (own.wide[b[ID] % 3] >> 20) + own.bytes[n % 11] + own.bytes[b[ID] % 11] +
            as_uint(own.pairs[n % 5]) * as_uint(own.pairs[a[ID] % 5]) + (uint)own.reals[n % 3];
}
