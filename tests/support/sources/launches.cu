// Linked with --wrap=cudaLaunchKernel, it prints each launch, and needs no more than the mock
// driver.
#include <cuda_fp16.h>

#include <cstdio>

struct alignas(16) Pair {
  char letter;
  double number;
};

static __global__ void mixed(short /*small*/, Pair /*pair*/, const float* /*x*/, __half /*half*/) {}

template <class T>
__global__ void typed(T /*value*/) {}

// NOLINTNEXTLINE(*-reserved-identifier,cert-dcl*,readability-identifier-naming)
extern "C" cudaError_t __wrap_cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block,
                                               void** arguments, size_t shared_bytes,
                                               cudaStream_t /*stream*/) {
  std::printf("%u,%u,%u %u,%u,%u %zu ", grid.x, grid.y, grid.z, block.x, block.y, block.z,
              shared_bytes);
  if (kernel == reinterpret_cast<const void*>(mixed)) {
    Pair pair{};
    memcpy(&pair, arguments[1], sizeof pair);
    std::printf("mixed %d %c %g %p %g\n", *static_cast<short*>(arguments[0]), pair.letter,
                pair.number, *static_cast<void**>(arguments[2]),
                __half2float(*static_cast<__half*>(arguments[3])));
  } else if (kernel == reinterpret_cast<const void*>(typed<float>)) {
    std::printf("typed %g\n", *static_cast<float*>(arguments[0]));
  }
  return std::fflush(stdout) == 0 ? cudaSuccess : cudaErrorUnknown;
}
