// RUN: lower-to-ops

// An access takes its site, its region and its offset in bytes.
// CHECK-LABEL: ; accesses.lowering
// CHECK: %[[VALUE:.+]] = call i32 (...) @mppa.op.load.i32(i32 0, i32 2, i64 12)
// CHECK: @mppa.op.store.void(i32 1, i32 1, i64 0, i32 %[[VALUE]])
kernel void accesses(global int* to, global int* from) { *to = from[3]; }

// The region follows the pointer through a select.
// CHECK-LABEL: ; chosen.lowering
// CHECK: %[[REGION:.+]] = select i1 %{{.+}}, i32 {{[12]}}, i32 {{[12]}}
// CHECK: @mppa.op.store.void(i32 0, i32 %[[REGION]],
kernel void chosen(global int* a, global int* b, int n) { *(n > 0 ? a : b) = 1; }

// A pointer that is made from an integer has the unknown region.
// CHECK-LABEL: ; made_up.lowering
// CHECK: @mppa.op.store.void(i32 0, i32 0, i64 %
kernel void made_up(ulong address) { *(global int*)address = 1; }

// Variables are numbered after the parameters.
// CHECK-LABEL: ; variable.lowering
// CHECK: @mppa.op.store.void(i32 0, i32 2,
// CHECK: @mppa.op.barrier.void(i32 1, i32 1)
kernel void variable(global int* p) {
  local int shared[16];
  shared[get_local_id(0)] = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  *p = shared[0];
}

// A service gets each pointer as two cells, and then its other operands.
// CHECK-LABEL: ; services.lowering
// CHECK: @mppa.op.serve.i64(i32 0, i64 1, i64 8, i64 5)
// CHECK: @mppa.op.serve.i64(i32 1, i64 1, i64 0, i64 28)
kernel void services(global int* p) {
  atomic_add(p + 2, 5);
  prefetch(p, 7);
}

// CHECK-LABEL: ; query.lowering
// CHECK: @mppa.op.query.i64(i32 1, i32 2)
kernel void query(global ulong* p) { *p = get_group_id(2); }
