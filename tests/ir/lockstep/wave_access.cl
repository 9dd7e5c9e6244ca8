// RUN: emit

// One test of the bounds, and one vector store. What fails the test goes to the engine.
// CHECK-LABEL: ; span.lockstep
// CHECK: call i64 @llvm.usub.sat.i64(i64 %{{.+}}, i64 63)
// CHECK: %[[IN_BOUNDS:.+]] = icmp ult i64
// CHECK: br i1 %[[IN_BOUNDS]], label %{{.+}}, label %by.engine
// CHECK: store <16 x i32> <i32 7, {{.*}}, align 1{{$}}
kernel void span(global int* p) { p[get_global_id(0)] = 7; }

// CHECK-LABEL: ; same_address.lockstep
// CHECK: store i32 7, ptr %{{.+}}, align 1
kernel void same_address(global int* p) { *p = 7; }

// The whole table of 256 floats is tested at once.
// CHECK-LABEL: ; table.lockstep
// CHECK: call i64 @llvm.usub.sat.i64(i64 %{{.+}}, i64 1023)
// CHECK: @llvm.masked.gather.v16f32
kernel void table(global int* p, global float* t) { p[get_global_id(0)] = t[p[get_global_id(0)] & 255]; }

// CHECK-LABEL: ; clamped.lockstep
// CHECK: br i1 %{{.+}}, label %together, label %apart
kernel void clamped(global int* p, int last) { p[min((int)get_global_id(0), last)] = 1; }

// CHECK-LABEL: ; private_array.lockstep
// CHECK-NOT: @llvm.masked.gather
// CHECK: load <16 x float>, ptr %{{.+}}, align 1
kernel void private_array(global int* p, int i, int j) {
  float own[64];
  own[i] = get_global_id(0);
  p[get_global_id(0)] = own[j];
}
