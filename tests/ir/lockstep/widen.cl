// RUN: emit prefix=CHECK,AVX512
// RUN: emit cpu=haswell prefix=CHECK,AVX2

// CHECK-LABEL: ; uniform_part.lockstep
// CHECK: fdiv float
// CHECK: fadd <16 x float>
kernel void uniform_part(global float* p, float a, float b) { p[get_global_id(0)] += a / b; }

// CHECK-LABEL: ; pair.lockstep
// CHECK-COUNT-2: fmul <16 x float>
// CHECK-NOT: fmul
kernel void pair(global float2* p) { p[get_global_id(0)] = p[get_global_id(0)].yx * 3; }

// CHECK-LABEL: ; quotient.lockstep
// CHECK-NOT: sdiv
// CHECK: fdiv <16 x double>
kernel void quotient(global int* p, int n) { p[get_global_id(0)] /= n; }

// CHECK-LABEL: ; math.lockstep
// AVX512: call <16 x float> @Sleef_{{.*}}_expf16_u10avx512f
// AVX2-COUNT-2: call <8 x float> @Sleef_{{.*}}_expf8_u10avx2
kernel void math(global float* p) { p[get_global_id(0)] = exp(p[get_global_id(0)]); }
