// Loops whose cycles on a PE are easy to work out.

#define TILED(name, step)                                                                          \
  kernel void name(global float* data, int turns) {                                                \
    local float a[1024], b[1024];                                                                  \
    a[get_local_id(0)] = b[get_local_id(0)] = data[0];                                             \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
    float sum = 0;                                                                                 \
    for (int i = 0; i < turns; ++i)                                                                \
      step;                                                                                        \
    data[1] = sum + a[turns];                                                                      \
  }

TILED(dot_product, sum = fma(a[3 * i], b[5 * i], sum))
TILED(scale, a[i] = b[i] * 3)
TILED(running_product, a[i + 2] = a[i] * 3)
TILED(clamped, if (b[i] > 0) a[i] = b[i])

#define SUMS(count)                                                                                \
  kernel void sums_##count(global float* data, int turns) {                                        \
    float sums[count];                                                                             \
    const float factor = data[count];                                                              \
    _Pragma("unroll") for (int k = 0; k < count; ++k) sums[k] = data[k];                           \
    for (int i = 0; i < turns; ++i)                                                                \
      _Pragma("unroll") for (int k = 0; k < count; ++k) sums[k] = fma(sums[k], factor, 1);         \
    _Pragma("unroll") for (int k = 0; k < count; ++k) data[k] = sums[k];                           \
  }

SUMS(12)
SUMS(40)

kernel void sum_in_memory(global float* restrict data, int turns) {
  for (int i = 0; i < turns; ++i)
    vstore8(vload8(0, data) * 3, 0, data);
}

kernel void straight(global float* restrict data, int turns) {
  data[get_global_id(0)] = data[get_global_id(0)] * (turns * 3.0F);
}
