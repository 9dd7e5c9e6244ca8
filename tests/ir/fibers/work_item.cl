// RUN: emit engine=fibers

// A global access is inline if it is in bounds and its page is hinted. Else the engine resolves it.
// CHECK-LABEL: ; global_load.fibers
// CHECK: %[[IN_BOUNDS:.+]] = icmp ult i64
// CHECK: %[[HINTED:.+]] = icmp eq i32
// CHECK: %[[USUAL:.+]] = and i1 %[[IN_BOUNDS]], %[[HINTED]]
// CHECK: br i1 %[[USUAL]], label %{{.+}}, label %rare
kernel void global_load(global int* p) { p[get_global_id(0)] = 1; }
