// RUN: analyze
// RUN: widen prefix=WIDEN

// No lane ever waits, so the branch stays one and no block is skipped.
// CHECK-LABEL: ; uniform_branch.lockstep
// CHECK-NOT: frontier [{{[0-9]}}
// WIDEN-LABEL: ; uniform_branch.lockstep
// WIDEN-NOT: {{^}}skip
kernel void uniform_branch(global int* p, int n) {
  if (n)
    p[get_global_id(0)] = 1;
}

// The others wait at the join while some lanes store, and all go on from there.
// CHECK-LABEL: ; divergent_branch.lockstep
// CHECK: ; block 0, frontier []
// CHECK: ; block 1, frontier [2]
// CHECK: ; block 2, frontier []
// WIDEN-LABEL: ; divergent_branch.lockstep
// WIDEN: {{^}}skip
kernel void divergent_branch(global int* p) {
  if (p[get_global_id(0)])
    p[get_global_id(0)] = 1;
}

// The lanes that are still in the loop agree on its counter, but leave with different ones.
// CHECK-LABEL: ; divergent_exit.lockstep
// CHECK: ; block 1, frontier [2]
// CHECK-NEXT: phi i32 {{.*}} ; uniform
// CHECK: ; block 2, frontier []
// CHECK-NEXT: phi i32 {{.*}} ; varying
kernel void divergent_exit(global int* p, global int* q) {
  int i = 0;
  while (q[i] != get_global_id(0))
    ++i;
  p[get_global_id(0)] = i;
}
