// What older extensions still use of the library that PyTorch 1.11 removed.
#pragma once

#include <ATen/cuda/CUDAContext.h>

struct THCState;

#define THCudaCheck(...) C10_CUDA_CHECK(__VA_ARGS__)
#define THError(message) AT_ERROR(message)
#define THAssert(condition) TORCH_INTERNAL_ASSERT(condition)
#define THArgCheck(...) TORCH_CHECK_ARG(__VA_ARGS__)

// Macros, so that a state which is only declared is never used.
#define THCudaMalloc(state, bytes) ::c10::cuda::CUDACachingAllocator::raw_alloc(bytes)
#define THCudaFree(state, data) ::c10::cuda::CUDACachingAllocator::raw_delete(data)
#define THCState_getCurrentStream(state) ::c10::cuda::getCurrentCUDAStream().stream()

template <class Integer>
C10_HOST_DEVICE Integer THCCeilDiv(Integer count, Integer size) {
  return at::ceil_div(count, size);
}
