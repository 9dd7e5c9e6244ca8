// RUN: widen device=coolidge

// Each access and the end of the phase add an entry of 160 bytes, and no page is looked up.
// CHECK-LABEL: ; copy.lockstep
// CHECK-COUNT-3: getelementptr i8, ptr %{{.+}}, i64 160{{$}}
// CHECK-NOT: getelementptr i32,
kernel void copy(global int* to, global int* from) { to[get_global_id(0)] = from[get_global_id(0)]; }
