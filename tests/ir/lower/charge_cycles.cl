// RUN: charge-cycles

// A block is charged once, at its end.
// CHECK-LABEL: ; straight.lowering
// CHECK-NOT: @mppa.op.charge
// CHECK: store i32
// CHECK-NEXT: @mppa.op.charge
// CHECK-NEXT: ret void
kernel void straight(global int* p) { p[0] = p[1] + p[2]; }

// A barrier reads the clock, so the cycles up to it are charged before it.
// CHECK-LABEL: ; split.lowering
// CHECK: @mppa.op.charge
// CHECK-NEXT: @__mppa_barrier
// CHECK: store i32
// CHECK-NEXT: @mppa.op.charge
kernel void split(global int* p) {
  p[0] = 1;
  barrier(CLK_GLOBAL_MEM_FENCE);
  p[1] = 2;
}
