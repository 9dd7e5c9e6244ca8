// Work-items that wait for each other outside barriers, and loops that only look like it.

// The last work-item goes first, so running them in order would never end.
kernel void relay(global uint* out, global volatile uint* turn) {
  uint place = get_global_size(0) - 1 - get_global_id(0);
  while (*turn != place) {
  }
  out[place] = get_global_id(0);
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  atomic_inc(turn);
}

kernel void spin_lock(global volatile uint* count, global uint* lock) {
  while (atomic_cmpxchg(lock, 0, 1) != 0) {
  }
  *count += 1;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  atomic_xchg(lock, 0);
}

kernel void all_groups_meet(global uint* seen, global uint* arrived) {
  if (get_local_id(0) == 0) {
    atomic_inc(arrived);
    while (atomic_add(arrived, 0) < get_num_groups(0)) {
    }
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
  seen[get_global_id(0)] = atomic_or(arrived, 0);
}

kernel void retry(global volatile uint* sum, global uint* unused) {
  uint old;
  do
    old = *sum;
  while (atomic_cmpxchg(sum, old, old + 3) != old);
}

kernel void take_tickets(global uint* out, global uint* next) {
  for (uint job; (job = atomic_inc(next)) < min(100ul, get_global_size(0));)
    out[job] = job;
}

kernel void endless(global uint* out) {
  for (uint i = get_global_id(0); i % 2 == 0 || out[0] == 0; i += 2)
    out[1] = i;
}

// These add 1 to the first word of `count` for each work-item, under some kind of lock.
#define ADD_ONE(word) (*(word) += 1, mem_fence(CLK_GLOBAL_MEM_FENCE))

kernel void bit_lock(global volatile uint* count, global volatile uint* lock) {
  uint old;
  do
    old = *lock & ~1;
  while (atomic_cmpxchg(lock, old, old | 1) != old);
  ADD_ONE(count);
  atomic_and(lock, ~1);
}

kernel void any_free_lock(global volatile uint* count, global uint* locks) {
  uint slot = get_global_id(0) % 2;
  while (atomic_cmpxchg(&locks[slot], 0, 1) != 0)
    slot ^= 1;
  atomic_inc(count);
  atomic_xchg(&locks[slot], 0);
}

kernel void semaphore(global volatile uint* count, global uint* takers) {
  for (uint tries = 0; atomic_inc(takers) != 0; count[1] = ++tries)
    atomic_dec(takers);
  ADD_ONE(count);
  atomic_dec(takers);
}

kernel void ticket_lock(global volatile uint* count, global volatile uint* tickets) {
  uint own = atomic_inc(&tickets[0]);
  while (tickets[1] != own) {
  }
  ADD_ONE(count);
  atomic_inc(&tickets[1]);
}

kernel void local_lock(global uint* count, global uint* unused) {
  local uint lock, sum;
  if (get_local_id(0) == 0)
    lock = sum = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  while (atomic_xchg(&lock, 1)) {
  }
  ADD_ONE(&sum);
  atomic_xchg(&lock, 0);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0)
    atomic_add(count, sum);
}

// Values of every kind are live while the lanes go apart, in a loop that they leave unevenly.
kernel void keeps_its_values(global uint* out, global uint* lock) {
  uint id = get_global_id(0), own[4] = {0};
  uint2 sum = (uint2)(id, 0);
  for (uint i = 0; i <= id % 4; ++i) {
    while (atomic_cmpxchg(lock, 0, 1) != 0) {
    }
    own[i] = i + 1;
    sum.y += own[i / 2];
    atomic_xchg(lock, 0);
  }
  out[id] = 100 * sum.x + 10 * own[id % 4] + sum.y;
}

// Whichever side of the branch runs first waits for the other.
kernel void neighbours_meet(global volatile uint* out, global uint* unused) {
  size_t id = get_global_id(0);
  if (id % 2 == 0) {
    atomic_inc(&out[id + 1]);
    while (out[id] == 0) {
    }
  } else {
    while (out[id] == 0) {
    }
    atomic_inc(&out[id - 1]);
  }
}

kernel void groups_meet_at_a_barrier(global uint* out, global uint* arrived) {
  local bool all_here;
  if (get_local_id(0) == 0)
    atomic_inc(arrived);
  do {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
      all_here = atomic_add(arrived, 0) == get_num_groups(0);
    barrier(CLK_LOCAL_MEM_FENCE);
  } while (!all_here);
  out[get_global_id(0)] = 1;
}

// This is a data race, but programs do it, and the chip's fence does drop stale pages.
kernel void fence_and_plain_load(global uint* out, global uint* flag) {
  if (get_global_id(0) == get_global_size(0) - 1)
    *flag = 1;
  while (*flag == 0)
    mem_fence(CLK_GLOBAL_MEM_FENCE);
  out[get_global_id(0)] = 1;
}

// As in a password search: the bound is in a buffer, and a hit is rare. It waits for nobody. The
// work-items leave at different times, and those that share a PE compete for its pages.
kernel void search(global uint* out, global uint* state, global const uint* words) {
  uint id = get_global_id(0), sum = 0;
  for (uint i = 0; i < state[0] + id % 7 * 20; ++i) {
    sum += words[(id / 16 * 5 + i % 6) * 2048];
    if (i == id && i % 50 == 0 && atomic_inc(&state[1]) >= 100)
      atomic_dec(&state[1]);
  }
  out[id] = sum;
}
