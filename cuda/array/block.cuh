// What the threads of a block do together.
#pragma once

#include "cuda/runtime/launch.cuh"
#include "cuda/runtime/overlapped_launch.cuh"

#include <array>
#include <cstdint>
#include <cstring>

namespace cuseal::cuda {

inline constexpr unsigned all_lanes = ~0U;

__device__ inline unsigned lane_index() { return threadIdx.x % warp_threads; }
__device__ inline unsigned warp_index() { return threadIdx.x / warp_threads; }
__device__ inline unsigned lanes_before() { return (1U << lane_index()) - 1; }

// For __launch_bounds__. Turing holds 1,024 threads, and most others 1,536 or more.
constexpr int resident_blocks([[maybe_unused]] int threads, int wanted) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
  return std::min(wanted, 1024 / threads);
#else
  return wanted;
#endif
}

template <class T>
__device__ T* dynamic_shared() {
  extern __shared__ uint4 dynamic_memory[];  // NOLINT(modernize-avoid-c-arrays)
  return reinterpret_cast<T*>(dynamic_memory);
}

// Any value, as the words that a shuffle or a message carries.
template <class T>
struct Words {
  static constexpr int count = divide_up<int>(sizeof(T), sizeof(unsigned));

  Words() = default;
  __device__ explicit Words(T value) { std::memcpy(each.data(), &value, sizeof value); }

  [[nodiscard]] __device__ T value() const {
    T value;
    std::memcpy(&value, each.data(), sizeof value);
    return value;
  }

  std::array<unsigned, count> each{};
};

template <class T>
__device__ T from_lane(T value, unsigned lane) {
  Words<T> words(value);
#pragma unroll
  for (unsigned& word : words.each) word = __shfl_sync(all_lanes, word, lane);
  return words.value();
}

// Joins the values of each `group` of neighbouring threads, and gives that to the group's first.
// A group is a power of two, or the whole block. Two calls need a barrier between them.
template <class T, class Join>
__device__ T join_group(T value, int group, const Join& join) {
#pragma unroll 1
  for (int distance = 1; distance < group && distance < warp_threads; distance *= 2)
    value = join(value, from_lane(value, lane_index() ^ distance));
  if (group <= warp_threads) return value;

  __shared__ std::array<T, warp_threads> of_warps;
  if (lane_index() == 0) of_warps[warp_index()] = value;
  __syncthreads();
  if (threadIdx.x % group != 0) return value;
#pragma unroll 1
  for (int warp = 1; warp < group / warp_threads; ++warp)
    value = join(value, of_warps[warp_index() + warp]);
  return value;
}

template <class Count>
__device__ Count sum_up_to_lane(Count count) {
#pragma unroll
  for (unsigned distance = 1; distance < warp_threads; distance *= 2) {
    const Count earlier = from_lane(count, lane_index() - distance);
    if (lane_index() >= distance) count += earlier;
  }
  return count;
}

// The sum over the block's earlier threads. Two calls need a barrier between them.
template <class Count>
__device__ Count sum_before(Count count) {
  __shared__ std::array<Count, warp_threads> of_warps;
  const Count in_warp = sum_up_to_lane(count);
  if (lane_index() == warp_threads - 1) of_warps[warp_index()] = in_warp;
  __syncthreads();
  const Count of_earlier_warp = lane_index() < warp_index() ? of_warps[lane_index()] : 0;
  return from_lane(sum_up_to_lane(of_earlier_warp), warp_threads - 1) + in_warp - count;
}

// As array::with_width, in a kernel.
template <class Body>
__device__ __forceinline__ void with_word(std::size_t bytes, const Body& body) {
  if (bytes == 1) return body(std::uint8_t{});
  if (bytes == 2) return body(std::uint16_t{});
  bytes == 4 ? body(std::uint32_t{}) : body(std::uint64_t{});
}

}  // namespace cuseal::cuda
