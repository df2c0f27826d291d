// A kernel, a plain function, and calls of the driver with each way of passing an argument.
#include <cuda.h>

__global__ void twice(float* x) { x[threadIdx.x] *= 2; }

extern "C" double my_scaled(int count, float factor) { return count * factor; }

extern "C" int my_runtime() { return cudaFree(nullptr); }

// The first of each binds its stub, and the second goes straight through.
extern "C" int my_driver() {
  int status = 0;
  for (int round = 0; round < 2; ++round) {
    status |= cuLaunchKernel(nullptr, 1, 2, 3, 4, 5, 6, 7, reinterpret_cast<CUstream>(8),
                             reinterpret_cast<void**>(9), reinterpret_cast<void**>(10));
    // NOLINTNEXTLINE(clang-diagnostic-deprecated-declarations): only such functions take floats.
    status |= cuTexRefSetMipmapLevelClamp(nullptr, 0.5F, 2.5F);
  }
  return status;
}
