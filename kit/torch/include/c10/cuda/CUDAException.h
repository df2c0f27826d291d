// Checks of CUDA's statuses.
#pragma once

#include <c10/util/Exception.h>

#include <cuda.h>
#include <cuda_runtime.h>

namespace c10::cuda {

// Throws, with the cause if it is a known one.
[[noreturn]] void throw_status(int status, const char* place);

inline void check_status(int status, const char* place) {
  if (C10_UNLIKELY(status != cudaSuccess)) throw_status(status, place);
}

}  // namespace c10::cuda

#define C10_CUDA_CHECK(...) \
  ::c10::cuda::check_status(__VA_ARGS__, __FILE__ ":" C10_STRINGIZE(__LINE__))
#define C10_CUDA_KERNEL_LAUNCH_CHECK() C10_CUDA_CHECK(cudaGetLastError())
#define C10_CUDA_CHECK_WARN(...)                                                     \
  if (const cudaError_t cuseal_status = __VA_ARGS__; cuseal_status != cudaSuccess) { \
    cudaGetLastError();                                                              \
    TORCH_WARN("CUDA warning: ", cudaGetErrorString(cuseal_status))                  \
  }
#define AT_CUDA_CHECK(...) C10_CUDA_CHECK(__VA_ARGS__)
#define TORCH_CUDABLAS_CHECK(...)                                              \
  if (const int cuseal_status = __VA_ARGS__; cuseal_status != 0) {             \
    AT_ERROR("CUDA error: cuBLAS gave ", cuseal_status, " for " #__VA_ARGS__); \
  }
