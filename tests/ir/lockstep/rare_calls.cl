// RUN: tidy

// The sum goes to the stack only where the engine is called.
// CHECK-LABEL: ; column_sums.lockstep
// CHECK: [[SLOT:%[0-9]+]] = alloca <16 x float>
// CHECK: {{^}}by.engine:
// CHECK-NEXT: store <16 x float> %{{.+}}, ptr [[SLOT]],
// CHECK: call void %
// CHECK: load <16 x float>, ptr [[SLOT]],
// CHECK-NEXT: br label
kernel void column_sums(global float* sums, global float* rows, int n) {
  float sum = 0;
  for (int i = 0; i < n; ++i)
    sum += rows[i * 16 + get_global_id(0)];
  sums[get_global_id(0)] = sum;
}

// CHECK-LABEL: ; no_sum.lockstep
// CHECK-NOT: alloca
kernel void no_sum(global float* rows, int n) {
  for (int i = 0; i < n; ++i)
    rows[i * 16 + get_global_id(0)] = 0;
}
