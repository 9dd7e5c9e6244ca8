// RUN: analyze
// RUN: widen prefix=WIDEN

// Four lanes run at once, so that their sums overlap.
// CHECK-LABEL: ; own_row.lockstep
// CHECK: , a walk
// WIDEN-LABEL: ; own_row.lockstep
// WIDEN: {{^}}walk.bound:
// WIDEN: icmp uge i64 %{{.+}}, 32
// WIDEN-COUNT-4: fadd float
// WIDEN-NOT: fadd float
kernel void own_row(global float* sums, global float* rows, int n) {
  float sum = 0;
  for (int i = 0; i < n; ++i)
    sum += rows[get_global_id(0) * n + i];
  sums[get_global_id(0)] = sum;
}

// These lanes lie side by side.
// CHECK-LABEL: ; own_column.lockstep
// CHECK-NOT: a walk
// WIDEN-LABEL: ; own_column.lockstep
// WIDEN-NOT: walk.bound
kernel void own_column(global float* sums, global float* rows, int n) {
  float sum = 0;
  for (int i = 0; i < n; ++i)
    sum += rows[i * 16 + get_global_id(0)];
  sums[get_global_id(0)] = sum;
}

// Sixteen divisions at once repay the gather.
// CHECK-LABEL: ; heavy.lockstep
// CHECK-NOT: a walk
kernel void heavy(global float* sums, global float* rows, int n) {
  float sum = 0;
  for (int i = 0; i < n; ++i)
    sum += 1 / rows[get_global_id(0) * n + i];
  sums[get_global_id(0)] = sum;
}
