// Linear and circular convolutions. One axis is filtered on chip, in blocks if that is cheaper
// (overlap-save), and any others are transformed before and after.
#pragma once

#include "engine/fft/plan.hpp"

#include <span>

namespace cuseal::engine {

// Which of the results along one axis are wanted.
struct ConvolutionWindow {
  std::int64_t length;
  std::int64_t taps;
  std::int64_t first;  // Within the full convolution.
  std::int64_t count;
  bool is_circular;

  // The shortest transform that takes it all at once. What wraps around may land on results that
  // are not wanted.
  [[nodiscard]] std::int64_t whole() const {
    return is_circular ? length : std::max({length + taps - 1 - first, length, taps});
  }
};

// Contiguous arrays of `count` items, in memory that the back end can reach.
struct Signals {
  void* data;
  bool is_real;
  std::int64_t count;
};

// The length of the spectrum with which to filter rows. `complex` is the spectrum's dtype.
std::int64_t filter_length(Stream stream, cuseal_dtype complex, const ConvolutionWindow& window,
                           bool is_real, std::int64_t rows);

// With one such spectrum, of real taps if `out` is real. `out` is `in` only where that is whole.
void filter_rows(Stream stream, cuseal_dtype complex, const ConvolutionWindow& window,
                 const void* spectrum, std::int64_t points, Signals in, Signals out);

// Along each axis of an item. The taps are one item, or one for each signal.
void convolve(Stream stream, cuseal_dtype complex, std::span<const ConvolutionWindow> windows,
              Signals in, Signals taps, Signals out);

}  // namespace cuseal::engine
