// The kernel that both sides of the comparison launch.
#pragma once

#include <cstdint>

static __global__ void add_kernel(const float* x, const float* y, float* out, std::int64_t count) {
  const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) out[i] = x[i] + y[i];
}

inline void add_on(bool cpu, cudaStream_t stream, const float* x, const float* y, float* out,
                   std::int64_t count) {
  if (!cpu) return add_kernel<<<(count + 255) / 256, 256, 0, stream>>>(x, y, out, count);
  for (std::int64_t i = 0; i < count; ++i) out[i] = x[i] + y[i];
}
