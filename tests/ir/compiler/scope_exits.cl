// RUN: frontend prefix=BEFORE
// RUN: inline prefix=AFTER

// The `break` leaves the scope of `v`, and must go straight to the loop's end.
// BEFORE: switch i32 %cleanup.dest
// AFTER-NOT: {{switch|cleanup.dest}}
// AFTER: br label %for.end
// AFTER-NOT: {{switch|cleanup.dest}}
kernel void search(global int* p, int n) {
  for (int i = 0; i < n; ++i) {
    const int v = p[i];
    if (v > 9)
      break;
    p[i] = 0;
  }
}
