// Plans: the transforms of up to three neighbouring axes, of complex or of real signals.
#pragma once

#include "engine/fft/cyclic_convolution.hpp"
#include "engine/fft/tables.hpp"
#include "engine/fft/transform.hpp"

#include <cuseal/kit/tensor.hpp>

#include <optional>
#include <variant>
#include <vector>

namespace cuseal::engine {

// One side of a call, in memory that the back end can reach.
struct FftArray {
  void* data;
  bool is_real;
  std::int64_t length;     // Of the last axis that is transformed, in elements.
  std::int64_t first = 0;  // Of a result: the index that is its first element.
};

template <class Real>
fft::Lines<Real> lines_of(const FftArray& array, std::int64_t inner, std::int64_t points,
                          std::int64_t most) {
  return {.data = array.data,
          .pitch = array.length * inner,
          .length = static_cast<unsigned>(std::min(array.length, most)),
          .points = static_cast<unsigned>(points),
          .format = array.is_real ? fft::Format::reals : fft::Format::complex,
          .origin = static_cast<int>(-array.first)};
}

struct FftCall {
  FftArray in;
  FftArray out;
  std::int64_t outer;
  std::int64_t inner;
};

template <class Real>
class PlanOf {
 public:
  PlanOf(Tables<Real> tables, Extents lengths, bool is_real);

  void transform(Stream stream, const FftCall& call, bool is_inverse, double scale) const;
  // For a plan of one axis and complex signals.
  void convolve(Stream stream, const LineBatch<Real>& batch, const fft::Filter<Real>& filter) const;

 private:
  void last_axis(Stream stream, const FftCall& call, bool is_inverse, double scale) const;
  void earlier_axes(Stream stream, FftCall call, bool is_inverse) const;

  std::vector<Transform<Real>> axes_;
  std::int64_t lines_ = 1;  // Along the last axis, in one signal.
  std::int64_t length_;     // Of the last axis.
  bool is_real_;
  bool is_paired_;
  fft::Roots<Real> pair_roots_;
  std::optional<Transform<Real>> of_reals_;  // Forward, where that beats taking them as complex.
  std::optional<CyclicConvolution<Real>> convolution_;
};

struct FftPlan {
  // Blocks until the plan is ready for any stream of the device.
  FftPlan(Stream stream, cuseal_dtype signal, Extents lengths);

  [[nodiscard]] bool is_real() const { return signal.code == CUSEAL_FLOAT; }
  // The bits of a real number.
  [[nodiscard]] int precision() const { return signal.bits / (is_real() ? 1 : 2); }

  cuseal_dtype signal;
  std::vector<std::int64_t> lengths;
  Constants constants;
  std::variant<PlanOf<float>, PlanOf<double>> of_precision;
};

}  // namespace cuseal::engine
