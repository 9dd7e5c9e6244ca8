// RUN: normalize

// A short copy becomes loads and stores of the widest piece that its alignment allows.
// CHECK-LABEL: ; short_copy.lowering
// CHECK-LABEL: define
// CHECK-COUNT-3: store i32
// CHECK-NOT: {{store|call void @llvm.memcpy}}
// CHECK: ret void
typedef struct { int v[3]; } Small;
kernel void short_copy(global Small* p) { p[0] = p[1]; }

// A long one becomes a loop.
// CHECK-LABEL: ; long_copy.lowering
// CHECK: %[[PIECE:.+]] = load i64
// CHECK: store i64 %[[PIECE]]
// CHECK: icmp eq i64 %{{.+}}, 100
typedef struct { long v[100]; } Large;
kernel void long_copy(global Large* p) { p[0] = p[1]; }

// A switch becomes branches.
// CHECK-LABEL: ; choice.lowering
// CHECK-NOT: switch i32
// CHECK: icmp eq i32 %n
// CHECK-NOT: switch i32
kernel void choice(global int* p, int n) {
  switch (n) {
  case 1: p[0] = 1; break;
  case 5: p[1] = 2; break;
  case 9: p[2] = 3;
  }
}
