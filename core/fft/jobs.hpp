// The kinds of work that every transform is made of.
#pragma once

#include "core/fft/butterflies.hpp"
#include "core/fft/lines.hpp"
#include "core/fft/matrix.hpp"

#include <array>
#include <cstdint>
#include <variant>

namespace cuseal::fft {

// A stage's butterflies take points that are `span` apart, and put them back where they were.
template <class Real>
struct Stage {
  unsigned radix;
  unsigned span;
  const Complex<Real>* twiddles;
  Matrix<Real> matrix;  // If it has one, there is a twiddle for each point.

  [[nodiscard]] CUSEAL_INLINE bool has_matrix() const { return matrix.roots != nullptr; }
};

inline constexpr int most_stages = 6;

// A transform that fits on chip, by decimation in frequency. Its first stage leaves a block for
// each of its outputs. A gap between the blocks spreads them over the banks, or the sets of a
// cache.
template <class Real>
struct Schedule {
  // In a place: the result is the conjugate of what is there.
  static constexpr unsigned mirrored = 1 << 15;

  unsigned length;
  unsigned blocks;  // That go on. Of a real signal's, half would only mirror the others.
  unsigned block_pitch;
  int count;
  bool is_wide;
  std::array<Stage<Real>, most_stages> stages;
  const std::uint16_t* places;  // Where each frequency ends up.

  [[nodiscard]] CUSEAL_INLINE unsigned footprint() const { return stages[0].radix * block_pitch; }
  [[nodiscard]] CUSEAL_INLINE bool is_halved() const { return blocks < stages[0].radix; }

  template <class Part>
  [[nodiscard]] CUSEAL_INLINE Complex<Part> result(const Complex<Part>* points, unsigned k) const {
    const unsigned place = places[k];
    const Complex<Part> z = read(points + place % mirrored);
    return {z.re, place < mirrored ? z.im : -z.im};
  }
};

// The spectra by which a convolution multiplies.
template <class Real>
struct Filter {
  const Complex<Real>* data = nullptr;
  std::int64_t pitch = 0;  // From one row's to the next one's. 0 if they share one.
  unsigned inner = 1;      // 1 if the columns share one.
  Blocks blocks{};

  // A transform's points are `inner` apart from there. With a rest, the filter is transposed.
  [[nodiscard]] CUSEAL_INLINE const Complex<Real>* of(Column column, unsigned length) const {
    const Complex<Real>* start =
        data + (inner == 1 ? column.rest_index * length : column.inner_index);
    return pitch == 0 ? start : start + (column.outer + blocks.skipped) / blocks.count * pitch;
  }

  void skip(std::int64_t transforms) { data += blocks.skip(transforms) * pitch; }
};

// One trip through memory, for the transforms along `length` of (outer, length, rest, inner).
// With a filter it transforms, multiplies, conjugates and transforms again.
template <class Real>
struct Pass {
  Schedule<Real> schedule;
  Source<Real> source;
  Sink<Real> sink;
  unsigned outer;
  unsigned inner;
  unsigned rest = 1;
  Roots<Real> roots{};     // To twiddle for a pass along the rest: those of the whole length.
  unsigned root_step = 1;  // The whole length over `length * rest`.
  Filter<Real> filter{};

  [[nodiscard]] CUSEAL_INLINE unsigned columns() const { return outer * rest * inner; }
  [[nodiscard]] CUSEAL_INLINE bool twiddles() const { return roots.low != nullptr; }
  [[nodiscard]] CUSEAL_INLINE bool filters() const { return filter.data != nullptr; }
  [[nodiscard]] unsigned whole() const { return schedule.length * rest; }

  // How many neighbouring transforms are neighbours in memory.
  [[nodiscard]] unsigned abreast_in(const Lines<Real>& lines) const {
    return lines.spacing == 1 ? inner : rest * inner;
  }
};

// Multiplies point k by first * once^k. `four_times` is once^4, which keeps rounding from piling
// up.
template <class Part, std::size_t Count>
CUSEAL_INLINE void twiddle_by_powers(std::array<Complex<Part>, Count>& points, Complex<Part> first,
                                     Complex<Part> once, Complex<Part> four_times) {
  Complex<Part> root = first;
  CUSEAL_UNROLL
  for (int k = 0; k < static_cast<int>(Count); ++k) {
    if (k > 0) root = k % 4 == 0 ? first = first * four_times : root * once;
    points[k] = points[k] * root;
  }
}

// The jobs that follow are called for each index of (outer, items, inner).
struct Sweep {
  unsigned outer;
  unsigned items;
  unsigned inner;

  [[nodiscard]] std::int64_t size() const { return std::int64_t{outer} * items * inner; }
};

// From the whole transforms of pairs to a sink of their real signals' spectra.
template <class Real>
struct Unpair : Sweep {
  const Complex<Real>* transforms;
  Sink<Real> sink;

  CUSEAL_INLINE void operator()(unsigned row, unsigned item, unsigned /*inner_index*/) const {
    sink.template store<Format::spectrum_of_pairs, false>(
        sink.line({row, 0, 1, 0, 1}), item, [&](unsigned k) CUSEAL_INLINE_LAMBDA {
          return read(transforms + std::int64_t{row} * sink.points + k);
        });
  }
};

// The middle of a convolution that takes a whole transform either side.
template <class Real>
struct Multiply : Sweep {
  Complex<Real>* spectra;
  Filter<Real> filter;

  CUSEAL_INLINE void operator()(unsigned row, unsigned item, unsigned inner_index) const {
    Complex<Real>* const point = spectra + (std::int64_t{row} * items + item) * inner + inner_index;
    const Complex<Real>* const own = filter.of({row, 0, 1, inner_index, inner}, items);
    write(point, (read(point) * read(own + std::int64_t{item} * filter.inner)).conjugate());
  }
};

// Bluestein's weights e^(-pi i k^2 / length), and their conjugates wrapped around `items` points.
template <class Real>
struct Chirp : Sweep {
  unsigned length;
  unsigned results;   // How many are wanted.
  Roots<Real> roots;  // Those of twice the length.
  Complex<Real>* weights;
  Complex<Real>* taps;

  CUSEAL_INLINE void operator()(unsigned /*row*/, unsigned item, unsigned /*inner_index*/) const {
    const auto weight = [&](std::int64_t k) CUSEAL_INLINE_LAMBDA {
      return k < length ? roots[k * k % (2 * std::int64_t{length})] : Complex<Real>{};
    };
    if (item < length) write(weights + item, weight(item));
    write(taps + item, weight(item < results ? item : items - item).conjugate());
  }
};

template <class Real>
using SweepJob = std::variant<Unpair<Real>, Multiply<Real>, Chirp<Real>>;

}  // namespace cuseal::fft
