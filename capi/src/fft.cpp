#include <cuseal/fft.h>

#include "capi/src/fft.hpp"
#include "core/fft/planner.hpp"
#include "engine/fft/execution.hpp"
#include "engine/streams.hpp"

#include <cuseal/kit/export.hpp>

#include <complex>

using namespace cuseal;

static_assert(CUSEAL_FFT_MAX_RANK == engine::most_fft_axes);
static_assert(CUSEAL_FFT_MAX_LENGTH == engine::longest_fft);

cuseal_status cuseal_fft_plan_create(cuseal_stream stream, cuseal_dtype signal, int32_t rank,
                                     const int64_t* lengths, cuseal_fft_plan** plan) {
  return guarded(__func__, [&] {
    cuseal_fft_plan*& result = not_null("plan", plan);
    if (signal != dtype_of<float>() && signal != dtype_of<double>() &&
        signal != dtype_of<std::complex<float>>() && signal != dtype_of<std::complex<double>>()) {
      refuse("signal", "must be complex64, complex128, float32 or float64, not ", describe(signal));
    }
    if (rank < 1 || rank > CUSEAL_FFT_MAX_RANK) refuse("rank", "must be 1, 2 or 3, not ", rank);
    const Extents all(&not_null("lengths", lengths), rank);
    if (std::ranges::min(all) < 1 || std::ranges::max(all) > CUSEAL_FFT_MAX_LENGTH) {
      refuse("lengths", "must each be from 1 to 2^28, not ", describe(all));
    }
    result = new cuseal_fft_plan(Stream(stream), signal, all);
  });
}

void cuseal_fft_plan_release(cuseal_fft_plan* plan) {
  if (plan != nullptr) engine::let_work_end(plan->constants.device());
  delete plan;
}

void cuseal_fft_plan_retire(cuseal_fft_plan* plan) { delete plan; }

int64_t cuseal_fft_next_fast_len(int64_t least) {
  int64_t length = 0;
  guarded(__func__, [&] {
    if (least < 1 || least > CUSEAL_FFT_MAX_LENGTH)
      refuse("least", "must be from 1 to 2^28, not ", least);
    length = fft::next_fast_len(least);
  });
  return length;
}

namespace cuseal::capi {
namespace {

using In = StagedView<const void>;
using Out = StagedView<void>;
using Handle = const cuseal_fft_plan*;

}  // namespace

static void fft_convolve(Stream stream, Handle plan, const In& input, const In& filter,
                         int64_t first, const Out& out) {
  engine::filter_by_plan(stream, plan_on(stream, *plan), input, filter, first, out);
}
CUSEAL_EXPORT(fft_convolve, "Convolves rows with a filter.", plan, input, filter, first, out);

static void fft_forward(Stream stream, Handle plan, const In& input, int32_t axis, double scale,
                        const Out& out) {
  engine::transform(stream, plan_on(stream, *plan), input, axis, scale, out, false);
}
CUSEAL_EXPORT(fft_forward, "From a signal to its spectrum.", plan, input, axis, scale, out);

static void fft_inverse(Stream stream, Handle plan, const In& input, int32_t axis, double scale,
                        const Out& out) {
  engine::transform(stream, plan_on(stream, *plan), input, axis, scale, out, true);
}
CUSEAL_EXPORT(fft_inverse, "From a spectrum to its signal.", plan, input, axis, scale, out);

}  // namespace cuseal::capi
