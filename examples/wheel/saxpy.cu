// After `pip install .`, this is saxpy.saxpy[grid, block](a, x, y, count).
__global__ void saxpy(float a, const float* x, float* y, unsigned count) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) y[i] += a * x[i];
}
