#include "cuda/fft/tiling.hpp"

#include <algorithm>
#include <span>

namespace cuseal::cuda {
namespace {

constexpr unsigned warp = 32;
constexpr unsigned bank_bytes = 128;
constexpr unsigned sector_bytes = 32;
constexpr unsigned fewest_threads = 64;
constexpr unsigned most_threads = 512;
constexpr unsigned small_tile_bytes = 36 << 10;
constexpr unsigned prefetched_bytes = 64 << 10;  // For each multiprocessor.

template <class Real>
unsigned columns_for(const fft::Pass<Real>& pass, unsigned threads_per_column,
                     std::size_t most_shared_bytes) {
  constexpr unsigned point_bytes = sizeof(fft::Complex<Real>);
  const unsigned column_bytes =
      (pass.schedule.footprint() + bank_bytes / point_bytes) * point_bytes;
  unsigned columns = std::max(fewest_threads / threads_per_column, 1U);
  if (pass.rest * pass.inner > 1) {
    // Whole lines of the cache if four blocks still fit on a multiprocessor, and halves if two do.
    const unsigned fitting_bytes = small_tile_bytes / column_bytes * point_bytes;
    const unsigned run_bytes =
        std::clamp(fitting_bytes < bank_bytes / 2 ? 2 * fitting_bytes : fitting_bytes, sector_bytes,
                   bank_bytes);
    columns = std::bit_floor(std::max(columns, run_bytes / point_bytes));
  }
  while (columns > 1 &&
         (columns * column_bytes > most_shared_bytes || columns >= 2 * pass.columns()))
    columns /= 2;
  return columns;
}

// Where neighbouring threads take neighbouring columns, these must start in different banks.
template <class Real>
unsigned pitch_for(const fft::Pass<Real>& pass, unsigned columns) {
  const unsigned footprint = pass.schedule.footprint();
  if (pass.rest * pass.inner == 1) return footprint;
  const unsigned apart = std::max<unsigned>(bank_bytes / sizeof(fft::Complex<Real>) / columns, 1);
  return (divide_up(footprint, apart) | 1) * apart;
}

template <class Real>
void add_steps(Tile<Real>& tile) {
  using Place = typename Step<Real>::Place;
  const fft::Pass<Real>& pass = tile.pass;
  const fft::Schedule<Real>& schedule = pass.schedule;
  const auto spread = [&](unsigned adjacent_columns, unsigned count) {
    const bool across = adjacent_columns * sizeof(fft::Complex<Real>) >= sector_bytes;
    return Spread{Divisor(across ? tile.columns : count), across};
  };
  tile.loading = spread(pass.rest * pass.inner, schedule.length);
  tile.storing = spread(pass.inner, pass.sink.items());

  tile.adjacent = bank_bytes / sizeof(fft::Complex<Real>);
  if (tile.loading.across_columns) tile.adjacent = std::min(tile.adjacent, tile.columns);

  const int last = schedule.count - 1;
  tile.step_count = pass.filter == nullptr ? schedule.count : 2 * last + 1;
  for (int index = 0; index < tile.step_count; ++index) {
    const int number = index <= last ? index : 2 * last - index;
    const fft::Stage<Real>& stage = schedule.stages[number];
    Step<Real>& step = tile.steps[index];
    static_cast<fft::Stage<Real>&>(step) = stage;
    step.place = number == 0 ? Place::first : number == last ? Place::last : Place::middle;
    step.loads = index == 0 && pass.source.is_plain();
    step.stores = index == tile.step_count - 1 && pass.sink.is_plain();
    step.twiddles_before = index > last;
    step.twiddles_after = index < last;
    step.filters = index == last && pass.filter != nullptr;
    step.per_column = schedule.length / stage.radix;
    step.stride = number == 0 ? schedule.block_pitch() : stage.span;
    step.spread = step.place == Place::middle
                      ? Spread{Divisor(stage.span), false}
                      : spread(index == 0 ? pass.rest * pass.inner : pass.inner, step.per_column);
  }
}

}  // namespace

template <class Real>
Tiling<Real> tiling_of(const fft::Pass<Real>& pass, Multiprocessors multiprocessors) {
  const fft::Schedule<Real>& schedule = pass.schedule;
  const auto stages = std::span(schedule.stages).first(schedule.count);
  const bool is_wide = std::ranges::max(stages, {}, &fft::Stage<Real>::radix).radix > 16;
  // Uneven stages leave fewer threads idle if each has more to do.
  const bool is_uneven = schedule.count > 3 && !std::has_single_bit(schedule.length);
  const unsigned threads_per_column = divide_up(schedule.length, is_wide || is_uneven ? 32U : 16U);
  const unsigned columns = columns_for(pass, threads_per_column, multiprocessors.most_shared_bytes);

  Tile<Real> tile{pass,
                  columns,
                  pitch_for(pass, columns),
                  Divisor(columns),
                  Divisor(stages[0].radix),
                  Divisor(stages[0].span),
                  Divisor(pass.rest * pass.inner),
                  Divisor(pass.inner)};
  add_steps(tile);
  const std::size_t shared_bytes =
      std::size_t{columns} * tile.column_pitch * sizeof(fft::Complex<Real>);
  // Prefetching keeps memory busy while every resident tile computes. Single sectors are not worth
  // it.
  if (pass.source.is_plain() && tile.adjacent * sizeof(fft::Complex<Real>) > sector_bytes) {
    tile.look_ahead =
        columns * std::max<unsigned>(prefetched_bytes * multiprocessors.count / shared_bytes, 1);
  }
  const unsigned wanted = columns * threads_per_column;
  const unsigned threads = divide_up(wanted, divide_up(wanted, most_threads) * warp) * warp;
  return {tile, divide_up(pass.columns(), columns), threads, shared_bytes, is_wide};
}

template Tiling<float> tiling_of(const fft::Pass<float>&, Multiprocessors);
template Tiling<double> tiling_of(const fft::Pass<double>&, Multiprocessors);

fft::Capacity capacity_of(std::size_t most_shared_bytes, std::size_t point_bytes) {
  constexpr int padding = 64;
  const int longest_row = static_cast<int>(most_shared_bytes / point_bytes) - padding;
  const int longest_column =
      std::min(static_cast<int>(most_shared_bytes / sector_bytes) - padding, 2048);
  const bool is_single = point_bytes == sizeof(fft::Complex<float>);
  return {longest_row, longest_column, is_single ? longest_column : longest_column / 2, 1,
          is_single};
}

}  // namespace cuseal::cuda
