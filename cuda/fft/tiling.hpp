// Cutting a pass into tiles.
#pragma once

#include "cuda/fft/tile.hpp"

#include <cstddef>

namespace cuseal::cuda {

// Each thread then has 64 registers in single precision, and 128 in double.
template <class Real>
inline constexpr unsigned most_tile_threads = 4096 / sizeof(Real);

template <class Real>
struct Tiling {
  Tile<Real> tile;
  unsigned blocks;
  unsigned threads;
  std::size_t shared_bytes;
};

template <class Real>
Tiling<Real> tiling_of(const fft::Pass<Real>& pass, std::size_t most_shared_bytes);

fft::Capacity capacity_of(std::size_t most_shared_bytes, std::size_t point_bytes);

}  // namespace cuseal::cuda
