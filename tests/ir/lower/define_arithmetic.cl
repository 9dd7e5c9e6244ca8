// RUN: define-arithmetic

// CHECK-LABEL: ; quotient.lowering
// CHECK: %[[ZERO:.+]] = icmp eq i32 %[[GIVEN:.+]], 0
// CHECK: %[[DIVISOR:.+]] = select i1 %[[ZERO]], i32 1, i32 %[[GIVEN]]
// CHECK: udiv i32 %{{.+}}, %[[DIVISOR]]
kernel void quotient(global uint* p, uint a, uint b) { *p = a / b; }

// CHECK-LABEL: ; conversion.lowering
// CHECK: select i1 %{{.+}}, i32 %{{.+}}, i32 -2147483648
kernel void conversion(global int* p, float x) { *p = x; }

// CHECK-LABEL: ; element.lowering
// CHECK: %[[INDEX:.+]] = and i32 %{{.+}}, 3
// CHECK: extractelement <4 x i32> %{{.+}}, i32 %[[INDEX]]
kernel void element(global int* p, int4 v, int i) { *p = v[i]; }

// The host may neither assume that a sum doesn't wrap, nor leave a multiply-add unfused.
// CHECK-LABEL: ; flags.lowering
// CHECK: add i32
// CHECK: @llvm.fma.f32
kernel void flags(global int* p, global float* q, int n, float x) {
  *p = n + 1;
  *q = x * x + x;
}
