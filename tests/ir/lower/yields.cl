// RUN: mark-loops

// CHECK-LABEL: ; spins.lowering
// CHECK: %[[DUE:.+]] = icmp eq i32 %since.yield, 1,
// CHECK: @mppa.op.yield.void(i32 {{[0-9]+}}, i1 %[[DUE]])
kernel void spins(global int* p) {
  while (atomic_xchg(p, 1)) {}
}

// CHECK-LABEL: ; retries.lowering
// CHECK: icmp eq i32 %since.yield, 32,
kernel void retries(global int* p) {
  for (int old = 0, seen; (seen = atomic_cmpxchg(p, old, old * 3)) != old;)
    old = seen;
}

// A work-item that yields has given back what it took.
// CHECK-LABEL: ; semaphore.lowering
// CHECK: atomicrmw volatile add
// CHECK: @mppa.op.yield
// CHECK: atomicrmw volatile sub
kernel void semaphore(global int* p) {
  while (atomic_dec(p) <= 0)
    atomic_inc(p);
}

// CHECK-LABEL: ; counts.lowering
// CHECK-NOT: op.yield
kernel void counts(global int* p, int n) {
  for (int i = 0; i < n; ++i)
    p[i] = atomic_inc(p);
}
