// RUN: optimize

// A loop that fills memory stays a loop.
// CHECK-LABEL: @fill(
// CHECK-NOT: @llvm.memset
// CHECK: store i32 0
kernel void fill(global int* p, int n) {
  for (int i = 0; i < n; ++i)
    p[i] = 0;
}

// Local and global memory never overlap, so the first value is still known.
// CHECK-LABEL: @spaces(
// CHECK-NOT: load
// CHECK: store i32 7
// CHECK-NOT: load
// CHECK: ret void
kernel void spaces(global int* p, local int* q) {
  p[0] = 7;
  *q = 1;
  p[1] = p[0];
}
