// What the functions of fft.h and results.h share.
#pragma once

#include <cuseal/fft.h>

#include "capi/src/results.hpp"
#include "engine/fft/plan.hpp"

#include <cuseal/kit/view.hpp>

struct cuseal_fft_plan : cuseal::engine::FftPlan {
  using FftPlan::FftPlan;
};

namespace cuseal::capi {

void transform(Stream stream, const engine::FftPlan* plan, const StagedView<const void>& input,
               int32_t axis, double scale, const StagedView<void>& out, bool is_inverse);

inline bool is_complex(const Tensor& tensor) { return tensor.dtype().code == CUSEAL_COMPLEX; }

// The bits of a real number in which a tensor is transformed.
inline int precision_of(const Tensor& tensor) {
  require_convertible(tensor);
  const auto [code, bits, lanes] = tensor.dtype();
  if (code == CUSEAL_COMPLEX) return bits / 2;
  return (code == CUSEAL_FLOAT || code == CUSEAL_BFLOAT) && bits <= 32 ? 32 : 64;
}

inline cuseal_dtype floats_of(int precision, bool are_complex) {
  return {static_cast<uint8_t>(are_complex ? CUSEAL_COMPLEX : CUSEAL_FLOAT),
          static_cast<uint8_t>(are_complex ? 2 * precision : precision), 1};
}

inline int64_t checked_length(const char* name, int64_t length) {
  if (length < 1 || length > CUSEAL_FFT_MAX_LENGTH)
    refuse(name, "gives a length of ", length, ", not one from 1 to 2^28");
  return length;
}

}  // namespace cuseal::capi
