// The simplest kind of kernel.
#pragma once

#include <cuseal/kit/portable.hpp>
#include <cuseal/kit/stream.hpp>

#include <algorithm>
#include <cstdint>
#include <type_traits>

namespace cuseal::cuda {

inline constexpr int warp_threads = 32;

// The same value, with its origin hidden. Otherwise nvcc works out the address of each guarded
// access anew inside its guard, which can take twenty instructions. A pointer is to global memory.
template <class T>
__device__ __forceinline__ T computed_once(T value) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_pointer_v<T>) {
    return static_cast<T>(__cvta_global_to_generic(computed_once(__cvta_generic_to_global(value))));
  } else if constexpr (sizeof(T) == 8) {
    asm volatile("" : "+l"(value));
  } else {
    asm volatile("" : "+r"(value));
  }
#endif
  return value;
}

template <class Step>
__global__ void each_index(std::int64_t count, Step step) {
  const std::int64_t stride = std::int64_t{gridDim.x} * blockDim.x;
  for (std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count;
       i += stride) {
    step(i);
  }
}

// Calls `step` on the GPU with each index below `count`.
template <class Step>
void for_each_index(Stream stream, std::int64_t count, const Step& step) {
  constexpr std::int64_t threads = 256;
  const auto blocks =
      static_cast<unsigned>(std::min<std::int64_t>(divide_up(count, threads), 1 << 20));
  if (count > 0) each_index<<<blocks, threads, 0, stream>>>(count, step);
}

}  // namespace cuseal::cuda
