#include "cuda/fft/tile_shape.hpp"

#include "core/fft/planner.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <tuple>

namespace cuseal::cuda {
namespace {

constexpr unsigned warp = 32;

class ShapeSearch {
 public:
  ShapeSearch(const TileWork& work, Multiprocessors multiprocessors)
      : work_(work),
        phases_(std::span(work.phases).first(work.phase_count)),
        multiprocessors_(multiprocessors) {}

  void consider(unsigned columns, unsigned threads) {
    const TileShape shape = shape_of(columns, threads);
    if (shape.shared_bytes > multiprocessors_.most_shared_bytes) return;
    if (const double cost = cycles(shape); cost < lowest_)
      std::tie(best, lowest_) = std::pair(shape, cost);
  }

  TileShape best{};

 private:
  [[nodiscard]] TileShape shape_of(unsigned columns, unsigned threads) const {
    // Where neighbouring threads take neighbouring columns, these must start in different banks.
    const unsigned apart =
        work_.is_across ? std::max(bank_bytes / work_.point_bytes / columns, 1U) : 1;
    const bool is_short = work_.footprint <= warp;
    const unsigned pitch = work_.is_across || is_short
                               ? (divide_up(work_.footprint, apart) | 1) * apart
                               : work_.footprint;
    return {columns, pitch, threads,
            std::size_t{work_.halves} * columns * pitch * work_.point_bytes};
  }

  // Of a multiprocessor, for the whole pass. The weights are fitted to timings.
  [[nodiscard]] double cycles(const TileShape& shape) const {
    const unsigned tiles =
        divide_up(divide_up(work_.columns, shape.columns), multiprocessors_.count);
    const auto room = static_cast<double>(multiprocessors_.most_shared_bytes + 1024);
    const auto fitting =
        static_cast<unsigned>(room / static_cast<double>(shape.shared_bytes + 1024));
    const unsigned resident = std::min({work_.most_threads / shape.threads, fitting, tiles});
    const unsigned own_warps = shape.threads / warp;
    unsigned issued = 0;
    unsigned in_turn = 0;
    for (const TileWork::Phase& phase : phases_) {
      const unsigned warps = divide_up(phase.items * shape.columns, warp);
      issued += phase.times * (warps * phase.instructions + own_warps * 23);
      in_turn += phase.times * divide_up(warps, own_warps) * phase.instructions;
    }
    const unsigned run_bytes = shape.columns * work_.point_bytes;
    const double bytes = run_bytes * work_.footprint;
    // Memory gives short runs slowly.
    const double moving =
        0.046 * bytes * (1 + (work_.is_across ? 34.0 / std::min(run_bytes, 256U) : 0));
    const double waiting = (5.7 * in_turn + 0.04 * bytes + 26) / resident;
    // The first level of the cache is what shared memory leaves.
    const double crowding =
        1 + 0.8 * std::max(static_cast<double>(resident * shape.shared_bytes) / room - 0.8, 0.0);
    return tiles * (issued / 4.0 + moving + waiting) * crowding;
  }

  const TileWork& work_;
  std::span<const TileWork::Phase> phases_;
  Multiprocessors multiprocessors_;
  double lowest_ = fft::impossible;
};

}  // namespace

TileShape shape_for(const TileWork& work, Multiprocessors multiprocessors) {
  ShapeSearch search(work, multiprocessors);
  const auto phases = std::span(work.phases).first(work.phase_count);
  const unsigned fewest = std::ranges::min(phases, {}, &TileWork::Phase::items).items;
  for (const unsigned warps : {1, 2, 3, 4, 5, 6, 8, 10, 16, 32}) {
    const unsigned threads = warps * warp;
    if (threads > work.most_threads) break;
    if (work.is_across) {
      // Fewer columns would use half of each access to memory.
      const unsigned least = std::min(64 / work.point_bytes, std::bit_ceil(work.columns));
      for (unsigned columns = least; columns <= 2 * threads; columns *= 2)
        search.consider(columns, threads);
    } else {
      for (const unsigned rounds : {1, 2, 3, 4})
        search.consider(std::clamp(threads * rounds / fewest, 1U, work.columns), threads);
    }
  }
  if (search.best.threads == 0) search.consider(1, work.most_threads);
  return search.best;
}

}  // namespace cuseal::cuda
