// options: -cl-std=CL2.0
// What OpenCL 2.0 adds. check_cases.cpp describes the format.

#define RELAXED memory_order_relaxed
#define ACQUIRE memory_order_acquire
#define RELEASE memory_order_release
#define DEVICE memory_scope_device

kernel void flag_without_release(global atomic_int* flag, global int* a, global int* out) { // range 2/1
  if (get_global_id(0) == 1) {
    *a = 42;
    atomic_store_explicit(flag, 1, PICK(RELAXED, RELEASE), DEVICE);
  } else {
    while (atomic_load_explicit(flag, ACQUIRE, DEVICE) == 0) {
    }
    *out = *a; // <- data-race: work-item 0 reads 4 bytes at offset 0 of 'a'
  }
}

kernel void flag_without_acquire(global atomic_int* flag, global int* a, global int* out) {
  if (get_global_id(0) == 0) {
    *a = 42;
    atomic_store(flag, 1);
  }
  while (atomic_load_explicit(flag, PICK(RELAXED, ACQUIRE)) == 0) {
  }
  out[get_global_id(0)] = *a; // <- data-race: of 'a' in global memory
}

kernel void scope_too_narrow(global atomic_int* flag, global int* a, global int* out) { // range 2/1
  if (get_global_id(0) == 0) {
    *a = 42;
    atomic_store_explicit(flag, 1, RELEASE, PICK(memory_scope_work_group, DEVICE));
  } else if (atomic_load_explicit(flag, ACQUIRE, DEVICE) == 1) {
    *out = *a; // <- data-race: it is in another work-group
  }
}

kernel void write_after_release(global atomic_int* flag, global int* a, global int* out) { // range 2/2
  if (get_global_id(0) == 0) {
    PICK(, *a = 42);
    atomic_store_explicit(flag, 1, RELEASE, memory_scope_work_group);
    PICK(*a = 42, );
  } else if (atomic_load_explicit(flag, ACQUIRE, memory_scope_work_group) == 1) {
    *out = *a; // <- data-race: of 'a' in global memory
  }
}

kernel void fences_around_relaxed(global atomic_int* flag, global int* a, global int* out) { // range 2/1
  if (get_global_id(0) == 0) {
    *a = 42;
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, RELEASE, DEVICE);
    atomic_store_explicit(flag, 1, RELAXED);
  } else if (atomic_load_explicit(flag, RELAXED) == 1) {
    PICK(, atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, ACQUIRE, DEVICE));
    *out = *a; // <- data-race: of 'a' in global memory
  }
}

kernel void order_is_passed_on(global atomic_int* flags, global int* a, global int* out) { // range 3/1
  const int i = get_global_id(0);
  if (i == 0)
    *a = 42;
  else
    while (atomic_load(&flags[i - 1]) == 0) {
    }
  if (i == 2)
    *out = *a; // <- data-race: work-item 2 reads
  atomic_store_explicit(&flags[i], 1, PICK(i == 1, false) ? RELAXED : RELEASE);
}

kernel void spin_lock(global atomic_flag* locks, global int* out) {
  global atomic_flag* lock = locks + PICK(get_group_id(0), 0);
  while (atomic_flag_test_and_set_explicit(lock, ACQUIRE)) {
  }
  ++*out; // <- data-race: work-item 16 reads
  atomic_flag_clear_explicit(lock, RELEASE);
}

void storeAt(int* pointer, int index) {
  pointer[index] = 1; // <- out-of-bounds: at offset 64 of 'tile'
}
kernel void generic_pointer(global int* out, int zero) { // range 1/1
  local int tile[16];
  storeAt(zero ? (int*)out : (int*)tile, PICK(16, 15));
}

kernel void generic_pointer_to_unset(global int* out, int zero) { // range 1/1
  int own PICK(, = 1);
  const int* chosen = zero ? (int*)out : (int*)&own;
  *out = *chosen; // <- uninitialized: from 'own'
}

kernel void divergent_reduction(global int* out) {
  if (PICK(get_local_id(0), get_group_id(0)) == 0)
    out[get_global_id(0)] = work_group_reduce_add(1); // <- divergent-work-group-function: calls a work-group function
}

kernel void broadcast_of_unset(global int* out) {
  int value;
  if (get_local_id(0) == 3)
    value = 7;
  out[get_global_id(0)] = work_group_broadcast(value, PICK(0, 3)); // <- uninitialized: writes an uninitialized value
}

kernel void scan_is_no_fence(global int* out) { // range 16/16
  local int tile[16];
  const int i = get_local_id(0);
  tile[i] = i;
  const int before = work_group_scan_exclusive_add(1);
  PICK(, work_group_barrier(CLK_LOCAL_MEM_FENCE));
  out[i] = tile[15 - before]; // <- data-race: of 'tile' in local memory
}

global int tickets;

kernel void program_scope_variable(void) {
  PICK(++tickets, atomic_inc(&tickets)); // <- data-race: of 'tickets' in global memory
}

kernel void short_last_group(global int* out) { // range 20/16
  local int tile[16];
  tile[get_local_id(0)] = 1;
  work_group_barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = tile[PICK(get_enqueued_local_size(0), get_local_size(0)) - 1]; // <- uninitialized: work-item 16 writes
}

typedef struct Node {
  global struct Node* next; // Another SVM allocation, of 256 bytes.
  global int* freed;
  int values[60];
} Node;

kernel void svm_overrun(global Node* svm) {
  ((global int*)svm->next)[get_global_id(0) + PICK(33, 32)] = 1; // <- out-of-bounds: at offset 256 of SVM allocation
}

kernel void svm_freed(global Node* svm, global int* out) { // range 1/1
  *out = PICK(*svm->freed, svm->values[0]); // <- wild-pointer: in no SVM allocation that is still live
}

kernel void svm_race(global Node* svm) {
  svm->next->values[PICK(0, get_global_id(0))] = get_global_id(0); // <- data-race: of SVM allocation
}

kernel void svm_never_written(global Node* svm, global int* out) { // range 1/1
  *out = PICK(svm->next, svm)->values[0]; // <- uninitialized: writes an uninitialized value
}

kernel void counter_of_group_scope(global atomic_int* out) {
  atomic_fetch_add_explicit(out + PICK(0, get_group_id(0)), 1, memory_order_relaxed, memory_scope_work_group); // <- data-race: both atomics need memory_scope_device
}

kernel void broadcast_from_different_ids(global int* out) {
  out[get_global_id(0)] = work_group_broadcast(1, PICK(get_local_id(0), get_group_id(0))); // <- different-arguments: work-item 1 gives work_group_broadcast another local id than work-item 0
}

kernel void broadcast_from_nobody(global int* out) {
  out[get_global_id(0)] = work_group_broadcast(1, PICK(16, 15)); // <- out-of-bounds: broadcasts from local id 16 along x
}
