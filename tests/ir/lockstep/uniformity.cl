// RUN: analyze
// RUN: analyze group=4x4x1 prefix=SQUARE
// RUN: analyze group=5x7x1 prefix=ODD

// A product by a constant scales the steps, which follow from how groups fall into waves.
// CHECK-LABEL: ; scaled.lockstep
// CHECK: mul i64 {{.*}}, 12 ; affine [0 12 24 36 48 60 72 84 96 108 120 132 144 156 168 180]{{$}}
// SQUARE-LABEL: ; scaled.lockstep
// SQUARE: mul i64 {{.*}}, 12 ; affine [0 12 24 36 0 12 24 36 0 12 24 36 0 12 24 36]{{$}}
// ODD-LABEL: ; scaled.lockstep
// ODD: mul i64 {{.*}}, 12 ; varying
typedef struct { int x, y, z; } Point;
kernel void scaled(global Point* p) { p[get_global_id(0)].x = 1; }

// CHECK-LABEL: ; narrow_index.lockstep
// CHECK: add {{.*}}i32 {{.*}} ; affine [0 1 2 {{.*}} 15]{{$}}
// CHECK: sext i32 {{.*}} ; affine [0 1 2 {{.*}} 15] unless it wraps
kernel void narrow_index(global int* p, int n) { p[(int)get_global_id(0) + n] = 1; }

// CHECK-LABEL: ; loads.lockstep
// CHECK: call float {{.*}} ; uniform
// CHECK: fmul float {{.*}} ; uniform
// CHECK: call float {{.*}} ; varying
// CHECK: fadd float {{.*}} ; varying
kernel void loads(global float* p, global float* q) {
  const float scale = *q * 3;
  p[get_global_id(0)] += scale;
}

// CHECK-LABEL: ; unknown_stride.lockstep
// CHECK: %mul = mul {{.*}} ; varying
kernel void unknown_stride(global int* p, ulong n) { p[get_global_id(0) * n] = 1; }
