// RUN: mark-loops

// Each loop gets a site of its own, just before its back edge.
// CHECK-LABEL: ; nested.lowering
// CHECK-DAG: @mppa.op.back_edge.void(i32 0)
// CHECK-DAG: @mppa.op.back_edge.void(i32 1)
// CHECK-NOT: call {{.*}}back_edge
kernel void nested(global int* p, int n) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < p[i]; ++j)
      p[j] += i;
}

// CHECK-LABEL: ; straight.lowering
// CHECK-NOT: back_edge
kernel void straight(global int* p) { *p = 1; }
