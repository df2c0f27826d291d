// Cutting a pass into tiles.
#pragma once

#include "core/fft/planner.hpp"
#include "cuda/fft/tile.hpp"
#include "cuda/fft/tile_shape.hpp"

#include <cstddef>

namespace cuseal::cuda {

// Each thread then has 128 registers, or 64 with the usual radices in single precision.
template <class Real>
constexpr unsigned most_tile_threads(bool is_wide) {
  return is_wide || sizeof(Real) == 8 ? 512 : 1024;
}

template <class Real>
struct Tiling {
  Tile<Real> tile;
  unsigned blocks;
  unsigned threads;
  std::size_t shared_bytes;
};

template <class Real>
Tiling<Real> tiling_of(const fft::Pass<Real>& pass, Multiprocessors multiprocessors);

fft::Capacity capacity_of(std::size_t most_shared_bytes, std::size_t point_bytes);

}  // namespace cuseal::cuda
