// RUN: inline options=-cl-std=CL3.0

// A kernel's work-group functions share one variable, as large as the most that any of them needs.
// CHECK: @both.__mppa_group_scratch = internal addrspace(3) global [8 x i8]
// CHECK-NOT: addrspace(3) global
// CHECK-NOT: call {{.*}}@__mppa_group_scratch(
kernel void both(global int* p, global long* q) {
  *p = work_group_broadcast(*p, 0);
  *q = work_group_broadcast(*q, 0);
}
