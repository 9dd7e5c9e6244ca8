// RUN: frontend prefix=BEFORE
// RUN: inline prefix=AFTER

// A built-in gives way to the primitives that it is made of, and nothing else is linked in.
// BEFORE: declare {{.*}}@_Z3powff
// AFTER-NOT: @_Z
// AFTER: call {{.*}}@__mppa_sleef_pow_u10_f32
// AFTER-NOT: {{@_Z|define}}
kernel void power(global float* p) { p[0] = pow(p[1], p[2]); }
