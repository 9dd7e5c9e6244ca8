// RUN: split-by-region options=-cl-std=CL3.0

// Each region that the pointer may have gets an access of its own, and the original stays.
// CHECK-LABEL: ; either.lowering
// CHECK: %[[REGION:.+]] = {{select|phi}} {{.*}}i32
// CHECK-DAG: icmp eq i32 %[[REGION]], 1
// CHECK-DAG: icmp eq i32 %[[REGION]], 2
// CHECK-DAG: @mppa.op.store.void(i32 {{[12]}}, i32 1,
// CHECK-DAG: @mppa.op.store.void(i32 {{[12]}}, i32 2,
// CHECK-DAG: @mppa.op.store.void(i32 0, i32 %[[REGION]],
kernel void either(global int* a, local int* b, int n) { *(n > 0 ? (int*)a : (int*)b) = 1; }

// Two regions of one address space need no test.
// CHECK-LABEL: ; one_space.lowering
// CHECK-NOT: br i1
kernel void one_space(global int* a, global int* b, int n) { *(n > 0 ? (int*)a : (int*)b) = 1; }
