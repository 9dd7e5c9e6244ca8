// RUN: normalize options=-cl-std=CL2.0

// Handles become integers in the kernel's own type too, or the IR would be invalid.
// CHECK-LABEL: ; sample.lowering
// CHECK: define {{.*}} @sample(i64 %image, i64 %sampler, ptr
// CHECK-NOT: target("spirv.
kernel void sample(read_only image2d_t image, sampler_t sampler, global float4* colour) {
  *colour = read_imagef(image, sampler, (int2)(0, 0));
}
