// Code includes this for the atomics and for one division.
#pragma once

#include <ATen/cuda/CUDAContext.h>
#include <ATen/cuda/Atomic.cuh>

namespace at::cuda {

template <class Integer>
C10_HOST_DEVICE Integer ATenCeilDiv(Integer count, Integer size) {
  return ceil_div(count, size);
}

}  // namespace at::cuda
