// The kernel that runs a pass.
#pragma once

#include "cuda/fft/dispatch.hpp"
#include "cuda/fft/stages.hpp"
#include "cuda/fft/staging.hpp"
#include "cuda/fft/tiling.hpp"
#include "cuda/runtime/overlapped_launch.cuh"

#include <cuseal/kit/driver.hpp>
#include <cuseal/kit/stream.hpp>

namespace cuseal::cuda {

// What a kernel cannot do takes none of its registers. The tests mirror its barriers on the host.
template <class Real, bool IsWide, bool Filters>
__global__ void __launch_bounds__(most_tile_threads<Real>(IsWide))
    transform_tiles(const __grid_constant__ Tile<Real> tile) {
  extern __shared__ double2 tile_memory[];  // NOLINT(modernize-avoid-c-arrays)
  const TileThread<Real> own{tile, reinterpret_cast<fft::Complex<Real>*>(tile_memory),
                             blockIdx.x * tile.columns, threadIdx.x, blockDim.x};
  follow_earlier_kernels();
  if (tile.loads_first()) TileStager<Real, Filters>{own}.load();
#pragma unroll 1
  for (int step = 0; step < tile.step_count; ++step) {
    if (step > 0 || tile.loads_first()) __syncthreads();
    StageRunner<Real, IsWide, Filters>{own}.run(tile.steps[step]);
    __syncwarp();
    // Any sooner, it would hold up this tile's own loads.
    if (step == 0) {
      own.for_each_prefetch(
          [](const void* line) { asm volatile("prefetch.global.L2 [%0];" ::"l"(line)); });
    }
  }
  if (!tile.stores_last()) return;
  __syncthreads();
  TileStager<Real, Filters>{own}.store();
}

template <class Real, bool IsWide, bool Filters>
void launch_tiles(Stream stream, const Tiling<Real>& tiling) {
  constexpr std::size_t shared_without_asking = 48 << 10;
  if (tiling.shared_bytes > shared_without_asking) {
    check(cudaFuncSetAttribute(transform_tiles<Real, IsWide, Filters>,
                               cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(most_shared_bytes(stream.device_id()))),
          "asking for shared memory");
  }
  launch<transform_tiles<Real, IsWide, Filters>>(
      stream, Grid(tiling.blocks, tiling.threads, tiling.shared_bytes), tiling.tile);
}

// In files of their own, so that the first plain transform need not load them.
extern template void launch_tiles<float, true, false>(Stream, const Tiling<float>&);
extern template void launch_tiles<float, true, true>(Stream, const Tiling<float>&);
extern template void launch_tiles<float, false, true>(Stream, const Tiling<float>&);
extern template void launch_tiles<double, false, true>(Stream, const Tiling<double>&);

}  // namespace cuseal::cuda
