// Runs a plan on contiguous tensors, once they are seen to suit it.
#pragma once

#include "engine/fft/plan.hpp"

#include <cuseal/kit/view.hpp>

namespace cuseal::engine {

// `axis` is the last of those that are transformed.
void transform(Stream stream, const FftPlan& plan, const StagedView<const void>& input,
               std::int32_t axis, double scale, const StagedView<void>& out, bool is_inverse);

// The cyclic convolution of each row with the spectrum `filter`, from its index `first` on.
void filter_by_plan(Stream stream, const FftPlan& plan, const StagedView<const void>& input,
                    const StagedView<const void>& filter, std::int64_t first,
                    const StagedView<void>& out);

}  // namespace cuseal::engine
