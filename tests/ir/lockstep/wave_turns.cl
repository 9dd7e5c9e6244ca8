// RUN: emit group=64x1x1 prefix=FOUR
// RUN: emit prefix=ONE

// Of the two values, only the one that is live across the barrier is spilled: 16 floats.
// FOUR: @mppasim.spill_size = global i64 64
// FOUR: {{^}}resume:
// FOUR: load <16 x float>
// FOUR: {{^}}later.turn:
// FOUR: switch i32

// ONE: @mppasim.spill_size = global i64 0
// ONE-NOT: resume
kernel void keeps_one_value(global float* p, local float* l) {
  const float kept = p[get_local_id(0)];
  *l = kept * 3;
  barrier(CLK_LOCAL_MEM_FENCE);
  *p = kept;
}
