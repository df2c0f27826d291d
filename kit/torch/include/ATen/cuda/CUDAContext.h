// All of the host's side of CUDA.
#pragma once

#include <ATen/ATen.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAGuard.h>

#include <cuda_bf16.h>
#include <cuda_fp16.h>

// NVIDIA's wheels of the compiler come without it.
#if __has_include(<cublas_v2.h>)
#include <cublas_v2.h>
#endif

namespace at::cuda {

cudaDeviceProp* getDeviceProperties(DeviceIndex index);
inline cudaDeviceProp* getCurrentDeviceProperties() {
  return getDeviceProperties(current_device());
}
inline int warp_size() { return C10_WARP_SIZE; }
inline std::int64_t getNumGPUs() { return device_count(); }
inline bool is_available() { return device_count() > 0; }
// Whether all are on the current GPU.
inline bool check_device(TensorList tensors) {
  return std::all_of(tensors.begin(), tensors.end(), [](const Tensor& each) {
    return each.device() == Device(kCUDA, current_device());
  });
}
inline Allocator* getCUDADeviceAllocator() { return CUDACachingAllocator::get(); }

#ifdef CUBLAS_V2_H_
// One for each thread and GPU, set to the current stream.
inline cublasHandle_t getCurrentCUDABlasHandle() {
  thread_local std::array<cublasHandle_t, INT8_MAX + 1> handles{};
  const CUDAStream stream = getCurrentCUDAStream();
  cublasHandle_t& handle = handles[stream.device_index()];
  if (handle == nullptr) TORCH_CUDABLAS_CHECK(cublasCreate(&handle))
  TORCH_CUDABLAS_CHECK(cublasSetStream(handle, stream))
  return handle;
}
#endif

}  // namespace at::cuda
