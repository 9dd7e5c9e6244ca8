// RUN: blocks options=-cl-std=CL3.0

// The call names its child by an index. The child's parameters are what the block captures.
// CHECK-LABEL: define {{.*}}spir_kernel void @parent(
// CHECK: call i32 @__enqueue_block(
// CHECK-NOT: @__enqueue_kernel
// CHECK: define spir_kernel void @parent.block[[#@LINE+2]](ptr addrspace(1) %p, i32 %n)
kernel void parent(global int* p, int n) {
  enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), ^{ *p = n; });
}
