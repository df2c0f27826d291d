// What a block of threads does with its tile of columns. The radices are chosen at run time, which
// costs two instructions a point and stage, and lets one kernel serve every length.
#pragma once

#include "core/fft/jobs.hpp"

#include <bit>
#include <cstdint>

namespace cuseal::cuda {

// Divides numbers below 2^31 with one multiplication.
class Divisor {
 public:
  struct Result {
    unsigned quotient;
    unsigned remainder;
  };

  Divisor() = default;
  explicit Divisor(unsigned divisor)
      : divisor_(divisor),
        shift_(std::bit_width(divisor - 1)),
        magic_(static_cast<unsigned>((((1ULL << shift_) - divisor) << 32) / divisor + 1)) {}

  CUSEAL_INLINE Result operator()(unsigned number) const {
    const unsigned quotient =
        (static_cast<unsigned>(std::uint64_t{number} * magic_ >> 32) + number) >> shift_;
    return {quotient, number - quotient * divisor_};
  }

 private:
  unsigned divisor_ = 1;
  unsigned shift_ = 0;
  unsigned magic_ = 1;
};

// Spreads threads over the columns of a tile and an index within each. Neighbouring threads differ
// in whichever is adjacent in memory.
struct Spread {
  Divisor fastest;
  bool across_columns;

  struct Result {
    unsigned column;
    unsigned index;
  };
  CUSEAL_INLINE Result operator()(unsigned number) const {
    const auto [slow, fast] = fastest(number);
    return across_columns ? Result{fast, slow} : Result{slow, fast};
  }
};

// A stage as a tile runs it. A convolution runs its stages forth and back.
template <class Real>
struct Step : fft::Stage<Real> {
  enum class Place : std::uint8_t { first, middle, last };

  Place place;
  bool loads;   // From device memory, else from the tile.
  bool stores;  // Likewise.
  bool twiddles_before;
  bool twiddles_after;
  bool filters;
  unsigned per_column;  // Butterflies.
  unsigned stride;      // In the tile.
  Spread spread;        // In the middle, it divides by the span.
};

template <class Real>
struct Tile {
  using Point = fft::Complex<Real>;

  fft::Pass<Real> pass;
  unsigned columns;
  unsigned column_pitch;
  Divisor by_columns, by_blocks, by_block_length, by_width, by_inner;
  Spread loading{}, storing{};  // For a source or a sink that is not plain.
  unsigned adjacent = 0;        // Points of the source that share a line of the cache.
  unsigned look_ahead = 0;  // How many columns later the tile is that this one prefetches, or 0.
  int step_count = 0;
  std::array<Step<Real>, 15> steps{};

  [[nodiscard]] CUSEAL_INLINE bool loads_first() const { return !steps[0].loads; }
  [[nodiscard]] CUSEAL_INLINE bool stores_last() const { return !steps[step_count - 1].stores; }
};

// One thread's share. A barrier must stand between any two calls.
template <class Real>
struct TileWorker {
  using Point = fft::Complex<Real>;

  const Tile<Real>& tile;
  Point* points;
  unsigned first_column;
  unsigned thread;
  unsigned threads;

  CUSEAL_INLINE void load() const {
    fft::with_format(tile.pass.source.format, [&](auto as) { load_as<as.value>(); });
  }

  // The start of each line of the cache that the tile's source lies in.
  template <class Visit>
  CUSEAL_INLINE void for_each_source_line(const Visit& visit) const {
    const unsigned count = tile.columns * tile.pass.schedule.length;
    CUSEAL_KEEP_ROLLED
    for (unsigned number = thread * tile.adjacent; number < count;
         number += threads * tile.adjacent) {
      const auto [column, point] = tile.loading(number);
      visit(tile.pass.source.complexes() + source_line(column).at(point));
    }
  }

  template <bool IsWide, bool Filters>
  CUSEAL_INLINE void run(const Step<Real>& step) const {
    fft::with_radix<IsWide>(step.radix, [&](auto radix) {
      const unsigned count = tile.columns * step.per_column;
      CUSEAL_KEEP_ROLLED
      for (unsigned number = thread; number < count; number += threads)
        butterfly<radix.value, Filters>(step, number);
    });
  }

  CUSEAL_INLINE void store() const {
    fft::with_format(tile.pass.sink.format, [&](auto as) { store_as<as.value>(); });
  }

 private:
  // A tile's spare columns repeat the last one, and are never stored.
  [[nodiscard]] CUSEAL_INLINE fft::Line source_line(unsigned column) const {
    const unsigned last = tile.pass.columns() - 1;
    const auto [outer, within] =
        tile.by_width(first_column + column < last ? first_column + column : last);
    return tile.pass.source_line(outer, within);
  }

  [[nodiscard]] CUSEAL_INLINE bool exists(unsigned column) const {
    return first_column + column < tile.pass.columns();
  }

  [[nodiscard]] CUSEAL_INLINE unsigned natural_place(unsigned point) const {
    const auto [block, within] = tile.by_block_length(point);
    return block * tile.pass.schedule.block_pitch() + within;
  }

  template <fft::Format As>
  CUSEAL_INLINE void load_as() const {
    constexpr int in_flight = 8;
    const unsigned count = tile.columns * tile.pass.schedule.length;
    CUSEAL_KEEP_ROLLED
    for (unsigned first = thread; first < count; first += in_flight * threads) {
      std::array<Point, in_flight> loaded;
      std::array<unsigned, in_flight> places;
      CUSEAL_UNROLL
      for (int i = 0; i < in_flight; ++i) {
        const auto [column, point] =
            tile.loading(first + i * threads < count ? first + i * threads : first);
        loaded[i] = tile.pass.source.template load<As>(source_line(column), point);
        places[i] = column * tile.column_pitch + natural_place(point);
      }
      CUSEAL_UNROLL
      for (int i = 0; i < in_flight; ++i) fft::write(points + places[i], loaded[i]);
    }
  }

  template <fft::Format As>
  CUSEAL_INLINE void store_as() const {
    const fft::Pass<Real>& pass = tile.pass;
    const unsigned count = tile.columns * pass.sink.items();
    CUSEAL_KEEP_ROLLED
    for (unsigned number = thread; number < count; number += threads) {
      const Spread::Result at = tile.storing(number);
      if (!exists(at.column)) continue;
      const auto [outer, within] = tile.by_width(first_column + at.column);
      pass.sink.template store<As>(pass.sink_line(outer, 0, within), at.index, [&](unsigned point) {
        const unsigned place =
            pass.filter == nullptr ? pass.schedule.places[point] : natural_place(point);
        return fft::read(points + at.column * tile.column_pitch + place);
      });
    }
  }

  // A butterfly's column, the index of its first point or of its twiddle, and its place in the
  // tile.
  struct Spot {
    unsigned column;
    unsigned index;
    unsigned place;
  };

  [[nodiscard]] CUSEAL_INLINE Spot locate(const Step<Real>& step, unsigned number) const {
    using Place = typename Step<Real>::Place;
    if (step.place != Place::middle) {
      const auto [column, index] = step.spread(number);
      const unsigned place = step.place == Place::first ? index : tile.pass.schedule.places[index];
      return {column, index, column * tile.column_pitch + place};
    }
    // Neighbouring threads take the same butterfly of different blocks, and so the same twiddles.
    const auto [later, block] = tile.by_blocks(number);
    const auto [within, column] = tile.by_columns(later);
    const auto [group, index] = step.spread.fastest(within);
    return {column, index,
            column * tile.column_pitch + block * tile.pass.schedule.block_pitch() +
                group * step.radix * step.span + index};
  }

  template <int Radix, bool Filters>
  CUSEAL_INLINE void butterfly(const Step<Real>& step, unsigned number) const {
    const fft::Pass<Real>& pass = tile.pass;
    const Spot spot = locate(step, number);
    fft::Points<Real, Radix> own;
    if (step.loads) {
      const fft::Line line = source_line(spot.column);
      const Point* from = pass.source.complexes() + line.at(spot.index);
      const std::int64_t stride = std::int64_t{step.per_column} * line.stride;
      CUSEAL_UNROLL
      for (int k = 0; k < Radix; ++k, from += stride)
        own[k] = fft::read(from).scaled(Real{1}, pass.source.sign);
    } else {
      CUSEAL_UNROLL
      for (int k = 0; k < Radix; ++k) own[k] = fft::read(points + spot.place + k * step.stride);
    }

    if (Filters && step.twiddles_before) fft::twiddle(own, step.twiddles + spot.index, step.span);
    if (Filters && step.filters) {
      fft::Butterfly<Real>::run(own);
      CUSEAL_UNROLL
      for (int k = 0; k < Radix; ++k)
        own[k] = (own[k] * fft::read(pass.filter + spot.index + k * step.per_column)).conjugate();
    }
    fft::Butterfly<Real>::run(own);
    if (step.twiddles_after) fft::twiddle(own, step.twiddles + spot.index, step.span);

    if (!step.stores) {
      CUSEAL_UNROLL
      for (int k = 0; k < Radix; ++k) fft::write(points + spot.place + k * step.stride, own[k]);
    } else if (exists(spot.column)) {
      store_to_memory<!Filters>(step, spot, own);
    }
  }

  template <bool MayHaveRest, std::size_t Radix>
  CUSEAL_INLINE void store_to_memory(const Step<Real>& step, Spot spot,
                                     std::array<Point, Radix>& own) const {
    const fft::Pass<Real>& pass = tile.pass;
    const auto [outer, within] = tile.by_width(first_column + spot.column);
    const unsigned rest = tile.by_inner(within).quotient;
    if (MayHaveRest && pass.rest > 1) {
      const unsigned power = rest * pass.root_step;
      const unsigned once = Radix > 1 ? power * step.per_column : 0;
      fft::twiddle_by_powers(own, pass.roots[power * spot.index], pass.roots[once],
                             pass.roots[Radix > 4 ? 4 * once : 0]);
    }
    const fft::Line line = pass.sink_line(outer, rest, within);
    Point* to = pass.sink.complexes() + line.at(spot.index);
    const std::int64_t stride = std::int64_t{step.per_column} * line.stride;
    const Real of_im = pass.sink.scale * pass.sink.sign * pass.sink.given_sign;
    CUSEAL_UNROLL
    for (int k = 0; k < static_cast<int>(Radix); ++k, to += stride)
      fft::write(to, own[k].scaled(pass.sink.scale, of_im));
  }
};

}  // namespace cuseal::cuda
