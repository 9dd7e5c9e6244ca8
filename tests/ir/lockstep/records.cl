// RUN: analyze

typedef struct {
  int x;
  float y;
  int z;
} Point;

// CHECK-LABEL: ; fields.lockstep
// CHECK: call <3 x i32> {{.*}}mppa.op.load{{.*}} !mppa.record
// CHECK-NOT: mppa.op.load
// CHECK: mppa.op.store
kernel void fields(global int* sums, global Point* points) {
  const Point own = points[get_global_id(0)];
  sums[get_global_id(0)] = own.x + own.y + own.z;
}

// Neighbouring lanes overlap here, and each load is a plain vector.
// CHECK-LABEL: ; stencil.lockstep
// CHECK-NOT: !mppa.record
// CHECK: mppa.op.store
kernel void stencil(global int* sums, global int* p) {
  sums[get_global_id(0)] = p[get_global_id(0)] + p[get_global_id(0) + 1];
}

// The second index may wrap round to 0.
// CHECK-LABEL: ; wrapping.lockstep
// CHECK-NOT: !mppa.record
// CHECK: mppa.op.store
kernel void wrapping(global int* sums, global int* p, global uint* indices) {
  const uint i = indices[get_global_id(0)];
  sums[get_global_id(0)] = p[i] + p[i + 1];
}
