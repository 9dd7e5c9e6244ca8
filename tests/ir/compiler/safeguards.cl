// RUN: inline prefix=FROZEN
// RUN: optimize options=-cl-fast-relaxed-math

// FROZEN-LABEL: @unset(
// FROZEN: freeze i32 poison
// CHECK-LABEL: @unset(
// CHECK: store i32 7
kernel void unset(global int* p) {
  int flag;
  if (flag)
    p[0] = 1;
  p[1] = 7;
}

// CHECK-LABEL: @dead_end(
// CHECK: store i32 7
// CHECK-NEXT: ret void
kernel void dead_end(global int* p) {
  *p = 7;
  __builtin_unreachable();
}

// CHECK-LABEL: @wild(
// CHECK: getelementptr {{.*}}%small{{.*}}, i64 {{8|2}}
// CHECK: store i32 7
kernel void wild(global int* p) {
  int small[2] = {0};
  small[2] = 7;
  *p = small[0];
}

// CHECK-LABEL: @relaxed(
// CHECK: fdiv float
kernel void relaxed(global float* p) { p[0] = p[1] / p[2]; }
