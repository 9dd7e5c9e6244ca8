// RUN: emit

// The lanes that have the lock wait at the exit. A new wave enters where the others left.
// CHECK-LABEL: ; lock.lockstep
// CHECK: switch i32 %{{.+}}, label %{{.+}} [
// CHECK-NEXT: i32 {{[0-9]+}}, label %resume
// CHECK: {{^}}resume: {{ *}}; preds = %entry{{$}}
// CHECK: {{^}}split:
// CHECK: br label %guard
kernel void lock(global int* p) {
  while (atomic_xchg(p, 1)) {}
  atomic_xchg(p, 0);
}

// All lanes see the same flag, so they only ever yield together.
// CHECK-LABEL: ; flag.lockstep
// CHECK-NOT: {{^}}split:
kernel void flag(global volatile int* p) {
  while (!*p) {}
}
