// How many columns and threads a tile gets, by a model of a multiprocessor.
#pragma once

#include "core/fft/jobs.hpp"

#include <array>
#include <cstddef>

namespace cuseal::cuda {

inline constexpr unsigned bank_bytes = 128;  // Of all the banks, and of a line of the cache.

struct Multiprocessors {
  unsigned count;
  std::size_t most_shared_bytes;
};

struct TileWork {
  // What threads do between two barriers.
  struct Phase {
    unsigned items;  // In a column. A thread takes one at a time.
    unsigned instructions;
    unsigned times;
  };

  unsigned columns;    // In the whole pass.
  unsigned footprint;  // Of a column, in points.
  unsigned halves;
  unsigned point_bytes;
  bool is_across;         // Neighbouring columns are neighbours in memory.
  unsigned most_threads;  // That a multiprocessor has registers for.
  int phase_count = 0;
  std::array<Phase, fft::most_stages + 2> phases{};

  void add(Phase phase) { phases.at(phase_count++) = phase; }
};

struct TileShape {
  unsigned columns;
  unsigned column_pitch;
  unsigned threads;
  std::size_t shared_bytes;
};

TileShape shape_for(const TileWork& work, Multiprocessors multiprocessors);

}  // namespace cuseal::cuda
