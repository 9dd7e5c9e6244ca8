// RUN: optimize

// CHECK: @w = {{.*}}addrspace(2) constant [4 x i32]
constant int w[4] = {1, 2, 4, 2};

// CHECK-LABEL: @inside(
// CHECK-NOT: load
// CHECK: store i32 9
kernel void inside(global int* p) {
  int sum = 0;
  for (int i = 0; i < 4; ++i)
    sum += w[i];
  *p = sum;
}

// CHECK-LABEL: @one_too_far(
// CHECK: %[[LAST:.+]] = load i32, ptr addrspace(2) getelementptr {{.*}}@w, i64 {{16|1}}
// CHECK: add nsw i32 %[[LAST]], 9
kernel void one_too_far(global int* p) {
  int sum = 0;
  for (int i = 0; i <= 4; ++i)
    sum += w[i];
  *p = sum;
}

// A comparison becomes a test of the index only if that is in bounds.
// CHECK-LABEL: @masked(
// CHECK-NOT: load
// CHECK-LABEL: @unmasked(
// CHECK: load i32, ptr addrspace(2)
kernel void masked(global int* p, int i) { *p = w[i & 3] == 4; }
kernel void unmasked(global int* p, int i) { *p = w[i] == 4; }
