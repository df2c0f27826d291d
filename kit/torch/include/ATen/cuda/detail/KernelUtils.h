// A loop over a grid, and that grid's size.
#pragma once

#include <ATen/Functions.h>

#define CUDA_KERNEL_LOOP_TYPE(i, count, Index)                                             \
  ::std::int64_t cuseal_place_##i = ::std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x; \
  for (Index i = cuseal_place_##i; cuseal_place_##i < (count);                             \
       i = cuseal_place_##i += blockDim.x * gridDim.x)
#define CUDA_KERNEL_LOOP(i, count) CUDA_KERNEL_LOOP_TYPE(i, count, int)

namespace at::cuda::detail {

inline constexpr int CUDA_NUM_THREADS = 1024;

inline int GET_BLOCKS(std::int64_t count, std::int64_t threads = CUDA_NUM_THREADS) {
  const std::int64_t blocks = ceil_div(count, threads);
  TORCH_CHECK(blocks > 0 && blocks <= INT32_MAX, "no grid has ", blocks, " blocks");
  return static_cast<int>(blocks);
}

}  // namespace at::cuda::detail
