// RUN: emit prefix=CHECK,FAST
// RUN: emit cpu=x86-64 prefix=CHECK,PLAIN

// A load may read the gaps between its lanes.
// CHECK-LABEL: ; every_other_load.lockstep
// CHECK: %[[ALL:.+]] = load <31 x i32>
// CHECK: shufflevector <31 x i32> %[[ALL]], {{.*}} <i32 0, i32 2, i32 4,
kernel void every_other_load(global int* p, global int* q) { p[get_global_id(0)] = q[2 * get_global_id(0)]; }

// A store may not write them.
// CHECK-LABEL: ; every_other_store.lockstep
// CHECK-NOT: store <31 x i32>
// FAST: call void @llvm.masked.scatter.v16i32
// PLAIN-COUNT-16: store i32 7, ptr %{{.+}}, align 1
kernel void every_other_store(global int* p) { p[2 * get_global_id(0)] = 7; }

// Another thread may own the idle lanes' words of global memory.
// CHECK-LABEL: ; guarded_store.lockstep
// CHECK: call void @llvm.masked.store.v16i32
kernel void guarded_store(global int* p, ulong n) {
  if (get_global_id(0) < n)
    p[get_global_id(0)] = 7;
}
