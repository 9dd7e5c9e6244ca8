// RUN: optimize check=1

// The second copy keeps both stores, and marks the branch and the divisor.
// CHECK-LABEL: define {{.*}}spir_func void @marked.
// CHECK: %x..unset{{.*}} = freeze i32 poison
// CHECK: @__mppa_check(i32 {{[0-9]}}, i1 %
// CHECK-NEXT: br i1
// CHECK: @__mppa_check(
// CHECK-NEXT: sdiv i32
// CHECK: store i32
// CHECK: store i32
kernel void marked(global int* p, int n) {
  int x;
  if (n > 0)
    x = 100 / n;
  *p = 0;
  *p = x;
}

// An access to one element of a vector touches only that.
// CHECK-LABEL: define {{.*}}spir_func void @element.
// CHECK-NOT: load <4 x i32>
// CHECK: store i32 1
kernel void element(global int4* p) { p->y = 1; }
