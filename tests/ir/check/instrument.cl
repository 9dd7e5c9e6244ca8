// RUN: emit check=1

// A private array's shadow starts as all ones, and is accessed inline.
// CHECK-LABEL: ; array.fibers
// CHECK: call void @llvm.memset{{.*}}, i8 -1, i64 16,
kernel void array(global int* p, int i) {
  int values[4];
  values[i] = 1;
  *p = values[0];
}

// The shadow of a shift is its operand's shadow, shifted.
// CHECK-LABEL: ; shift.fibers
// CHECK: %[[SHADOW:.+]] = load i32, ptr %{{.+}}, align 1
// CHECK: shl i32 %[[SHADOW]], 5
kernel void shift(global uint* p) { p[0] = p[1] << 5; }
