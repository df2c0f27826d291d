// A transform along any axes of any layout, as steps that each take some neighbouring axes.
#pragma once

#include "engine/fft/plan.hpp"
#include "engine/operands.hpp"

namespace cuseal::engine {

// Which direction divides by the length, by NumPy's names.
enum class Norm : std::uint8_t { backward = 0, ortho = 4, forward = 8 };

// Stands for the length that the axis has.
constexpr std::int64_t usual_length = INT64_MIN;

class AxesTransform {
 public:
  struct Kind {
    int precision;  // The bits of a real number.
    bool is_inverse;
    bool is_real;
    Norm norm;
  };
  // There is none if the call is given an `out`.
  using Result = std::optional<Array<void>>;

  AxesTransform(Stream stream, const Tensor& a, Kind kind) : stream_(stream), a_(a), kind_(kind) {}

  // With plans from the cache. `name` is the argument that gave the lengths.
  Result run(const PerAxis& axes, const char* name, PerAxis lengths, const Tensor* out) const;
  // Of the last axes, in the plan's precision.
  Result run(const FftPlan& plan, const Tensor* out) const;

 private:
  Result step(const Tensor& source, int axis, const PerAxis& lengths, bool is_real,
              const Tensor* out) const;
  Result step(const Tensor& source, int axis, const FftPlan& plan, const Tensor* out) const;
  // The transform of no axes.
  Result converted(const Tensor* out) const;
  [[nodiscard]] double scale_for(Extents lengths) const;

  Stream stream_;
  const Tensor& a_;
  Kind kind_;
};

}  // namespace cuseal::engine
