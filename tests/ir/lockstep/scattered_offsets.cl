// RUN: emit

// An int may be too large for an offset of 32 bits, so each lane's is tested against 2^31 / 4.
// CHECK-LABEL: ; wide_index.lockstep
// CHECK: icmp ult <16 x i32> %{{.+}}, <i32 536870912,
// CHECK: mul <16 x i32> %{{.+}}, <i32 4,
kernel void wide_index(global int* p, global int* index) { p[index[get_global_id(0)]] = 7; }

// A ushort can't be.
// CHECK-LABEL: ; narrow_index.lockstep
// CHECK-NOT: <i32 536870912,
// CHECK: mul <16 x i32> %{{.+}}, <i32 4,
kernel void narrow_index(global int* p, global ushort* index) { p[index[get_global_id(0)]] = 7; }
