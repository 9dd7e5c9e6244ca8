// RUN: emit set=page_size=4K

// The pages of the first and the last byte are looked up, and a store needs the writers' half.
// CHECK-LABEL: ; span.lockstep
// CHECK: lshr i64 %[[FIRST:.+]], 12
// CHECK: %[[LAST:.+]] = add i64 %[[FIRST]], 63
// CHECK: lshr i64 %[[LAST]], 12
// CHECK: %[[HELD:.+]] = and i32 %{{.+}}, -65536
// CHECK: icmp eq i32 %[[HELD]], -65536
kernel void span(global int* p) { p[get_global_id(0)] = 7; }

// Each lane's offset is compared with its window.
// CHECK-LABEL: ; scattered.lockstep
// CHECK: %[[DISTANCE:.+]] = sub <16 x i32> %{{.+}}, %
// CHECK: icmp ult <16 x i32> %[[DISTANCE]], %
kernel void scattered(global int* p, global int* index) { p[index[get_global_id(0)]] = 7; }
