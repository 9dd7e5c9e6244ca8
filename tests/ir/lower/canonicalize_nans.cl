// RUN: canonicalize-nans

// A sum is tested once, after its loop.
// CHECK-LABEL: ; sum.lowering
// CHECK-NOT: fcmp uno
// CHECK: fadd float
// CHECK-NOT: fcmp uno
// CHECK: br i1
// CHECK: %[[IS_NAN:.+]] = fcmp uno float %[[SUM:.+]], %[[SUM]]
// CHECK-NEXT: select i1 %[[IS_NAN]], float 0x7FF8000000000000, float %[[SUM]]
// CHECK-NOT: fcmp uno
kernel void sum(global float* p, int n) {
  float total = 0;
  int i = 0;
  do
    total += p[i];
  while (++i < n);
  *p = total;
}

// Neither a copy nor a result that is only compared needs a test.
// CHECK-LABEL: ; unseen.lowering
// CHECK-NOT: fcmp uno
// CHECK: ret void
kernel void unseen(global float* p) { p[0] = p[1] * p[2] > 1 ? p[3] : p[4]; }

// Where a loaded value and a computed one meet, only the computed one is tested.
// CHECK-LABEL: ; either.lowering
// CHECK: %[[PRODUCT:.+]] = fmul float
// CHECK: fcmp uno float %[[PRODUCT]], %[[PRODUCT]]
// CHECK-NOT: fcmp uno
kernel void either(global float2* p) {
  float2 pair = *p;
  pair.x *= 3;
  p[1] = pair;
}
