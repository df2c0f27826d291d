#include "cuda/fft/tiling.hpp"

#include <algorithm>
#include <cstdlib>
#include <span>

namespace cuseal::cuda {
namespace {

int tune(const char* name, int usual) {
  const char* value = std::getenv(name);
  return value ? atoi(value) : usual;
}

constexpr unsigned warp = 32;
constexpr unsigned bank_bytes = 128;
constexpr unsigned sector_bytes = 32;

template <class Real>
unsigned columns_for(const fft::Pass<Real>& pass, unsigned threads_per_column,
                     std::size_t most_shared_bytes) {
  constexpr unsigned point_bytes = sizeof(fft::Complex<Real>);
  const unsigned column_bytes =
      (pass.schedule.footprint() + bank_bytes / point_bytes) * point_bytes;
  unsigned columns = std::max(tune("T_THREADS", 128) / threads_per_column, 1U);
  if (pass.rest * pass.inner > 1) {
    // Whole lines of the cache while several blocks still fit on a multiprocessor, else half lines.
    const unsigned run_bytes = std::clamp<unsigned>(
        tune("T_TILE", 36) * 1024 / column_bytes * point_bytes, tune("T_RUN", 64), bank_bytes);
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
Tiling<Real> tiling_of(const fft::Pass<Real>& pass, std::size_t most_shared_bytes) {
  const fft::Schedule<Real>& schedule = pass.schedule;
  const auto stages = std::span(schedule.stages).first(schedule.count);
  unsigned radix = std::ranges::max(stages, {}, &fft::Stage<Real>::radix).radix;
  if (tune("T_MINRADIX", 0))
    radix = std::max(8U, std::ranges::min(stages, {}, &fft::Stage<Real>::radix).radix);
  const unsigned threads_per_column =
      divide_up(schedule.length, std::max<unsigned>(radix, tune("T_PER", 1)));
  const unsigned columns = columns_for(pass, threads_per_column, most_shared_bytes);

  Tile<Real> tile{pass,
                  columns,
                  pitch_for(pass, columns),
                  Divisor(columns),
                  Divisor(stages[0].radix),
                  Divisor(stages[0].span),
                  Divisor(pass.rest * pass.inner),
                  Divisor(pass.inner)};
  add_steps(tile);
  const unsigned wanted = columns * threads_per_column;
  const unsigned rounds =
      divide_up(wanted, std::min<unsigned>(most_tile_threads<Real>, tune("T_MOST", 1024)));
  return {tile, divide_up(pass.columns(), columns), divide_up(wanted, rounds * warp) * warp,
          std::size_t{columns} * tile.column_pitch * sizeof(fft::Complex<Real>)};
}

template Tiling<float> tiling_of(const fft::Pass<float>&, std::size_t);
template Tiling<double> tiling_of(const fft::Pass<double>&, std::size_t);

fft::Capacity capacity_of(std::size_t most_shared_bytes, std::size_t point_bytes) {
  constexpr int padding = 64;
  const int longest_row = std::min<int>(static_cast<int>(most_shared_bytes / point_bytes) - padding,
                                        tune("T_ROW", 1 << 15));
  const int longest_column =
      std::min<int>(static_cast<int>(most_shared_bytes / sector_bytes) - padding, 2048);
  return {longest_row, longest_column, std::min(longest_column, tune("T_PART", 1024)), 1};
}

}  // namespace cuseal::cuda
