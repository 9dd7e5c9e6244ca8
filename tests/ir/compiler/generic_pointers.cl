// RUN: optimize options=-cl-std=CL3.0

void put(int* p) { *p = 1; }

// CHECK-LABEL: @plain(
// CHECK: store i32 1, ptr addrspace(3)
kernel void plain(local int* p) { put(p); }

// LLVM's own pass leaves this one generic, since it is volatile.
// CHECK-LABEL: @counted(
// CHECK: atomicrmw {{.*}}add ptr addrspace(1)
kernel void counted(global atomic_int* p) { atomic_fetch_add((atomic_int*)p, 1); }

// CHECK-LABEL: @known_space(
// CHECK-NOT: @__mppa_space_of
// CHECK: store i32 2,
kernel void known_space(global uint* p) { *p = get_fence((uint*)p); }

// CHECK-LABEL: @unknown_space(
// CHECK: store i32 1, ptr addrspace(4)
kernel void unknown_space(global int* a, local int* b, int n) { put(n ? (int*)a : (int*)b); }
