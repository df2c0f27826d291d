// What the functions of fft.h and results.h share.
#pragma once

#include <cuseal/fft.h>

#include "capi/src/handles.hpp"
#include "capi/src/results.hpp"
#include "engine/fft/limits.hpp"
#include "engine/fft/plan.hpp"

struct cuseal_fft_plan : cuseal::engine::FftPlan {
  using FftPlan::FftPlan;
};

namespace cuseal::capi {

using engine::checked_length;
using engine::floats_of;
using engine::is_complex;

inline const engine::FftPlan& plan_on(Stream stream, const cuseal_fft_plan& plan) {
  require_device("plan", plan.constants.device(), stream);
  return plan;
}

// The bits of a real number in which a tensor is transformed.
inline int precision_of(const Tensor& tensor) {
  require_convertible(tensor);
  const auto [code, bits, lanes] = tensor.dtype();
  if (code == CUSEAL_COMPLEX) return bits / 2;
  return (code == CUSEAL_FLOAT || code == CUSEAL_BFLOAT) && bits <= 32 ? 32 : 64;
}

}  // namespace cuseal::capi
