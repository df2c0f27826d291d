// The kernels of one precision. Each has a file, so that a process loads only those that it uses.
#pragma once

#include "cuda/fft/fft.hpp"
#include "cuda/fft/tiling.hpp"
#include "cuda/runtime/devices.hpp"
#include "cuda/runtime/launch.cuh"

#include <cuseal/kit/driver.hpp>

namespace cuseal::cuda {

template <class Real>
__global__ void __launch_bounds__(most_tile_threads<Real>)
    transform_tiles(const __grid_constant__ Tile<Real> tile) {
  extern __shared__ double2 tile_memory[];
  const TileWorker<Real> worker{tile, reinterpret_cast<fft::Complex<Real>*>(tile_memory),
                                blockIdx.x * tile.columns, threadIdx.x, blockDim.x};
  if (tile.loads_first()) worker.load();
#pragma unroll 1
  for (int step = 0; step < tile.step_count; ++step) {
    if (!tile.steps[step].loads) __syncthreads();
    worker.run(tile.steps[step]);
  }
  if (!tile.stores_last()) return;
  __syncthreads();
  worker.store();
}

template <class Real>
struct MoveOne {
  fft::Move<Real> move;
  Divisor by_inner;
  Divisor by_items;

  __device__ void operator()(std::int64_t index) const {
    if (index <= INT32_MAX) {
      const auto [line_and_item, inner] = by_inner(index);
      const auto [outer, item] = by_items(line_and_item);
      return move(outer, item, inner);
    }
    move(index / move.inner / move.sink.items(), index / move.inner % move.sink.items(),
         index % move.inner);
  }
};

inline int most_shared_bytes(int device_id) {
  return device_attribute(device_id, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
}

template <class Real>
fft::Capacity Fft<Real>::capacity(int device_id) {
  return capacity_of(most_shared_bytes(device_id), sizeof(fft::Complex<Real>));
}

template <class Real>
void Fft<Real>::run(Stream stream, const fft::Pass<Real>& pass) {
  constexpr std::size_t shared_without_asking = 48 << 10;
  const int most = most_shared_bytes(stream.device_id());
  const auto [tile, blocks, threads, shared_bytes] = tiling_of(pass, most);
  if (shared_bytes > shared_without_asking) {
    check(cudaFuncSetAttribute(transform_tiles<Real>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               most),
          "asking for shared memory");
  }
  transform_tiles<<<blocks, threads, shared_bytes, stream>>>(tile);
  check(cudaGetLastError(), "launching a kernel");
}

template <class Real>
void Fft<Real>::run(Stream stream, const fft::Move<Real>& move) {
  for_each_index(stream, move.size(),
                 MoveOne<Real>{move, Divisor(move.inner), Divisor(move.sink.items())});
}

template <class Real>
void Fft<Real>::run(Stream stream, const fft::Chirp<Real>& chirp) {
  for_each_index(stream, chirp.padded, chirp);
}

}  // namespace cuseal::cuda
