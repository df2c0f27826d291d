// A kernel whose speed is sensitive to how it was compiled: CUB's radix sort.
#include <cub/device/device_radix_sort.cuh>

#include <algorithm>

static __global__ void scramble(unsigned* keys) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  keys[i] = (i * 2654435761U ^ i >> 7) * 2246822519U;
}

// The shortest time of 20 sorts of 2^26 keys, or 0 if CUDA fails.
extern "C" float sort_milliseconds() {
  constexpr int count = 1 << 26;
  size_t scratch_bytes = 0;
  unsigned* keys = nullptr;
  cub::DeviceRadixSort::SortKeys(nullptr, scratch_bytes, keys, keys, count);
  if (cudaMalloc(&keys, 2 * sizeof(unsigned) * count + scratch_bytes) != cudaSuccess) return 0;
  scramble<<<count / 256, 256>>>(keys);

  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;
  cudaEventCreate(&start);
  cudaEventCreate(&end);
  float best = 1e9;
  for (int run = 0; run < 20; ++run) {
    float taken = 0;
    cudaEventRecord(start);
    cub::DeviceRadixSort::SortKeys(keys + 2 * count, scratch_bytes, keys, keys + count, count);
    cudaEventRecord(end);
    cudaEventSynchronize(end);
    cudaEventElapsedTime(&taken, start, end);
    best = std::min(best, taken);
  }
  cudaFree(keys);
  return cudaGetLastError() == cudaSuccess ? best : 0;
}
