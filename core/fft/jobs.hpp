// The three kinds of work that every transform is made of.
#pragma once

#include "core/fft/butterflies.hpp"
#include "core/fft/lines.hpp"

#include <array>
#include <cstdint>

namespace cuseal::fft {

// A stage's butterflies take points that are `span` apart, and put them back where they were.
template <class Real>
struct Stage {
  unsigned radix;
  unsigned span;
  const Complex<Real>* twiddles;
};

// A transform that fits on chip, by decimation in frequency. Its first stage leaves a block for
// each of its outputs. These blocks are an odd number of points apart, which spreads them over the
// banks.
template <class Real>
struct Schedule {
  unsigned length;
  int count;
  std::array<Stage<Real>, 8> stages;
  const std::uint16_t* places;  // Where each frequency ends up.

  [[nodiscard]] CUSEAL_INLINE unsigned block_pitch() const { return stages[0].span | 1; }
  [[nodiscard]] CUSEAL_INLINE unsigned footprint() const { return stages[0].radix * block_pitch(); }
};

// One trip through memory, in Stockham's order: (outer, length, rest, inner) becomes
// (outer, rest, length, inner), and is twiddled for the passes that transform the rest.
// With a filter it transforms, multiplies, conjugates and transforms again.
template <class Real>
struct Pass {
  Schedule<Real> schedule;
  Source<Real> source;
  Sink<Real> sink;
  unsigned outer;
  unsigned inner;
  unsigned rest = 1;
  Roots<Real> roots{};     // If there is a rest: those of the whole length.
  unsigned root_step = 1;  // The whole length over `length * rest`.
  const Complex<Real>* filter = nullptr;

  [[nodiscard]] CUSEAL_INLINE unsigned columns() const { return outer * rest * inner; }

  [[nodiscard]] CUSEAL_INLINE Line source_line(unsigned outer_index, unsigned column) const {
    return {outer_index * source.pitch + column, rest * inner};
  }
  [[nodiscard]] CUSEAL_INLINE Line sink_line(unsigned outer_index, unsigned rest_index,
                                             unsigned column) const {
    return {outer_index * sink.pitch + std::int64_t{rest_index * inner} * (schedule.length - 1) +
                column,
            inner};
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

// From a source to a sink with no transform between. The source is plain, or the sink is.
template <class Real>
struct Move {
  Source<Real> source;
  Sink<Real> sink;
  unsigned outer;
  unsigned inner;

  [[nodiscard]] std::int64_t size() const { return std::int64_t{outer} * sink.items() * inner; }

  CUSEAL_INLINE void operator()(unsigned outer_index, unsigned item, unsigned inner_index) const {
    const Line from{outer_index * source.pitch + inner_index, inner};
    const Line to{outer_index * sink.pitch + inner_index, inner};
    if (sink.format == Format::complex) {
      return with_format(source.format, [&](auto as) CUSEAL_INLINE_LAMBDA {
        move<as.value, Format::complex>(from, to, item);
      });
    }
    with_format(sink.format, [&](auto as) CUSEAL_INLINE_LAMBDA {
      move<Format::complex, as.value>(from, to, item);
    });
  }

 private:
  template <Format From, Format To>
  CUSEAL_INLINE void move(Line from, Line to, unsigned item) const {
    sink.template store<To>(to, item, [&](unsigned point) CUSEAL_INLINE_LAMBDA {
      return source.template load<From>(from, point);
    });
  }
};

// Bluestein's weights e^(-pi i k^2 / length), and their conjugates wrapped around `padded` points.
template <class Real>
struct Chirp {
  unsigned length;
  unsigned padded;
  Roots<Real> roots;  // Those of twice the length.
  Complex<Real>* weights;
  Complex<Real>* taps;

  CUSEAL_INLINE void operator()(std::int64_t index) const {
    const std::int64_t k = index < length ? index : padded - index;
    const Complex<Real> weight =
        k < length ? roots[k * k % (2 * std::int64_t{length})] : Complex<Real>{};
    if (index < length) write(weights + index, weight);
    write(taps + index, weight.conjugate());
  }
};

// What a back end can keep on chip, in points of one transform.
struct Capacity {
  int longest_row;
  int longest_column;  // Several neighbours go together, to use whole lines of the cache.
  int longest_part;    // Of a length that is split.
  int fewest_lines;    // With fewer, splitting the length gives it more to work on at once.
  bool has_wide_radices;
};

}  // namespace cuseal::fft
