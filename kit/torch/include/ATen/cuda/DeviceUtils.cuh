// A warp's shuffles, for the narrow floats too.
#pragma once

#include <c10/util/complex.h>

#include <cuda_runtime.h>

__device__ inline unsigned ACTIVE_MASK() { return __activemask(); }
__device__ inline void WARP_SYNC(unsigned mask = ~0U) { __syncwarp(mask); }
__device__ inline unsigned WARP_BALLOT(int predicate, unsigned mask = ~0U) {
  return __ballot_sync(mask, predicate);
}

#define CUSEAL_TORCH_SHUFFLE(name, shuffle)                                                \
  template <class T>                                                                       \
  __device__ T name(T value, int lane, int width = C10_WARP_SIZE, unsigned mask = ~0U) {   \
    if constexpr (c10::is_complex<T>::value) {                                             \
      return {name(value.real_, lane, width, mask), name(value.imag_, lane, width, mask)}; \
    } else if constexpr (c10::is_reduced_floating_point_v<T>) {                            \
      return T(shuffle(mask, unsigned{value.x}, lane, width), T::from_bits());             \
    } else {                                                                               \
      return shuffle(mask, value, lane, width);                                            \
    }                                                                                      \
  }
CUSEAL_TORCH_SHUFFLE(WARP_SHFL, __shfl_sync)
CUSEAL_TORCH_SHUFFLE(WARP_SHFL_UP, __shfl_up_sync)
CUSEAL_TORCH_SHUFFLE(WARP_SHFL_DOWN, __shfl_down_sync)
CUSEAL_TORCH_SHUFFLE(WARP_SHFL_XOR, __shfl_xor_sync)
