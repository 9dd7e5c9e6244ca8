// As for a GPU: a work-item for each element of the result.
kernel void product_naive(global const float* a, global const float* b, global float* c) {
  const uint column = get_global_id(0);
  const uint row = get_global_id(1);
  float sum = 0;
  for (uint k = 0; k < N; ++k)
    sum += a[row * N + k] * b[k * N + column];
  c[row * N + column] = sum;
}
