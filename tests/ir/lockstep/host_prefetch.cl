// RUN: emit

// CHECK-LABEL: ; one_row.lockstep
// CHECK-NOT: @llvm.prefetch
kernel void one_row(global int* p) { p[get_global_id(0)] = 7; }

// CHECK-LABEL: ; rows.lockstep
// CHECK: call void @llvm.prefetch.p0(ptr %{{.+}}, i32 1,
kernel void rows(global int* p, int width) { p[get_global_id(1) * width + get_global_id(0)] = 7; }

// CHECK-LABEL: ; indices.lockstep
// CHECK-COUNT-16: call void @llvm.prefetch.p0(ptr %{{.+}}, i32 0,
kernel void indices(global int* p, global int* x) { p[get_global_id(0)] = x[p[get_global_id(0)]]; }
