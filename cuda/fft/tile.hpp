// What a block of threads is to do with its tile of columns. The radices are chosen at run time,
// which costs two instructions a point and stage, and lets one kernel serve every length.
#pragma once

#include "core/fft/jobs.hpp"
#include "cuda/runtime/divisor.hpp"

#include <cstdint>

namespace cuseal::cuda {

// Spreads threads over the columns of a tile and an index within each. Neighbouring threads differ
// in whichever is adjacent in memory.
struct Spread {
  SmallDivisor fastest;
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
  enum Flag : std::uint8_t {
    loads = 1,   // From device memory, else from the tile.
    stores = 2,  // Likewise.
    twiddles_before = 4,
    twiddles_after = 8,
    filters = 16,
    halves = 32,
    is_first = 64,
    is_in_order = 128,  // Of the frequencies. Only a last stage that reaches memory needs that.
  };

  [[nodiscard]] CUSEAL_INLINE bool does(unsigned any_of) const { return (flags & any_of) != 0; }

  unsigned flags;
  unsigned per_column;  // Butterflies.
  unsigned count;       // In the tile.
  unsigned stride;      // Likewise.
  unsigned from, to;    // Which half of the tile. A matrix cannot work in place.
  Spread spread;        // In the middle, it divides by the span.
};

// How the threads share a source or a sink that no stage reaches by itself.
struct Staging {
  bool has_rows;
  // Otherwise, so many columns go at once, each with so many threads.
  unsigned abreast;
  unsigned lanes;
  Spread threads;  // Gives a thread's first column, and its lane.
  unsigned first_item;
  SmallDivisor items;
};

// Where the columns of a plain source or sink are.
struct PlainLayout {
  unsigned rest_step;
  unsigned stride;
};

// Addresses in a later tile's source, in bytes: one for each line of the cache.
struct Prefetch {
  unsigned columns_ahead;
  unsigned count;  // 0 for none.
  unsigned column_step;
  std::int64_t step;
  std::int64_t row_pitch;
  std::int64_t row_end;
};

// How many pairs of results a thread can take from a prime's matrix, as its registers allow.
template <class Real>
constexpr unsigned matrix_group(bool is_wide) {
  return is_wide || sizeof(Real) == 8 ? 6 : 5;
}

// With these radices, the stages of a convolution also reach lines that are not plain.
constexpr bool reaches_any_lines(bool filters, unsigned radix) {
  return filters && (radix == 16 || radix == 32);
}

template <class Real>
struct Tile {
  fft::Pass<Real> pass;
  unsigned columns;
  unsigned column_pitch;
  Divisor by_width, by_inner;
  bool has_rows;  // Each column is one.
  unsigned last_column;
  bool is_source_plain, is_sink_plain;
  PlainLayout source, sink;
  // In the middle, neighbouring threads differ in the column and the block, or the other way round.
  bool columns_go_first;
  SmallDivisor by_first, by_second;
  SmallDivisor by_block_length;
  Staging loading, storing;
  Prefetch prefetch;
  int step_count;
  std::array<Step<Real>, 2 * fft::most_stages - 1> steps;

  [[nodiscard]] CUSEAL_INLINE bool loads_first() const { return !steps[0].does(Step<Real>::loads); }
  [[nodiscard]] CUSEAL_INLINE bool stores_last() const {
    return !steps[step_count - 1].does(Step<Real>::stores);
  }
};

// One thread's view of a tile. A barrier must stand between any two things that it does there.
template <class Real>
struct TileThread {
  const Tile<Real>& tile;
  fft::Complex<Real>* points;
  unsigned first_column;
  unsigned thread;
  unsigned threads;

  [[nodiscard]] CUSEAL_INLINE bool exists(unsigned column) const {
    return first_column + column <= tile.last_column;
  }

  // A tile's spare columns repeat the last one, and are never stored.
  [[nodiscard]] CUSEAL_INLINE fft::Column find(unsigned column) const {
    const fft::Pass<Real>& pass = tile.pass;
    const unsigned number = exists(column) ? first_column + column : tile.last_column;
    if (tile.has_rows) return {number, 0, pass.rest, 0, pass.inner};
    const auto [outer, within] = tile.by_width(number);
    const auto [rest_index, inner_index] = tile.by_inner(within);
    return {outer, rest_index, pass.rest, inner_index, pass.inner};
  }

  template <class Visit>
  CUSEAL_INLINE void for_each_prefetch(const Visit& visit) const {
    const Prefetch& prefetch = tile.prefetch;
    const unsigned column = first_column + prefetch.columns_ahead;
    if (thread >= prefetch.count || column + tile.columns > tile.last_column) return;
    const auto [row, within] = tile.by_width(column);
    const char* const start =
        static_cast<const char*>(tile.pass.source.data) + row * prefetch.row_pitch;
    std::int64_t offset = std::int64_t{within} * prefetch.column_step + thread * prefetch.step;
    CUSEAL_KEEP_ROLLED
    for (unsigned i = thread; i < prefetch.count && offset < prefetch.row_end;
         i += threads, offset += threads * prefetch.step)
      visit(start + offset);
  }
};

}  // namespace cuseal::cuda
