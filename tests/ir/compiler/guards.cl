// RUN: optimize

// No guard is left, and the test of the divisor isn't taken to be false.
// CHECK-LABEL: @doubtful(
// CHECK-NOT: call
// CHECK: sdiv i32 %a, %d
// CHECK: icmp eq i32 %d, 0
kernel void doubtful(global int* p, int a, int d) {
  p[0] = a / d;
  p[1] = d == 0;
}

// A divisor that can't be zero is optimised as ever.
// CHECK-LABEL: @harmless(
// CHECK: lshr i32 %a,
kernel void harmless(global uint* p, uint a, uint n) { *p = a / (1U << n); }

// This one is a power of two or zero, and the mask is right for both.
// CHECK-LABEL: @masked(
// CHECK: %[[MASK:.+]] = call i32 @llvm.usub.sat.i32(
// CHECK: and i32 {{.*}}%[[MASK]]
kernel void masked(global uint* p, uint a, uint n) { *p = a % (16U << n); }

// Stores that nothing reads go if they are in bounds, and stay if they may not be.
// CHECK-LABEL: @unread(
// CHECK-NOT: store i32 1
// CHECK: store i32 2
kernel void unread(int i) {
  int safe[4], unsafe[4];
  safe[i & 3] = 1;
  unsafe[i] = 2;
}
