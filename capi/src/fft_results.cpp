// The module `fft` with NumPy's arguments, and plans from the cache.
#include <cuseal/fft.h>

#include "capi/src/fft.hpp"
#include "capi/src/results.hpp"
#include "engine/fft/axes_transform.hpp"
#include "engine/fft/plan_cache.hpp"

void cuseal_fft_clear_plans() { cuseal::guarded(__func__, cuseal::engine::clear_cached_plans); }

namespace cuseal::capi {
namespace {

using engine::AxesTransform;
using engine::usual_length;

AxesTransform transform_of(Stream stream, const Tensor& a, int32_t flags) {
  const int precision = precision_of(a);
  const bool is_inverse = (flags & CUSEAL_FFT_INVERSE) != 0;
  const bool is_real = (flags & CUSEAL_FFT_REAL) != 0;
  const int norm = flags & ~(CUSEAL_FFT_INVERSE | CUSEAL_FFT_REAL);
  if (norm != 0 && norm != CUSEAL_FFT_NORM_ORTHO && norm != CUSEAL_FFT_NORM_FORWARD)
    refuse("flags", "must have only CUSEAL_FFT's bits, and one norm at most, but is ", flags);
  if (is_real && !is_inverse && is_complex(a))
    refuse("a", "must hold real numbers, not ", describe(a.dtype()));
  return {stream, a, {precision, is_inverse, is_real, static_cast<engine::Norm>(norm)}};
}

static_assert(CUSEAL_FFT_NORM_ORTHO == static_cast<int>(engine::Norm::ortho));
static_assert(CUSEAL_FFT_NORM_FORWARD == static_cast<int>(engine::Norm::forward));

}  // namespace

static Made array_fft(Stream stream, const AnyIn& a, std::optional<int64_t> n, int64_t axis,
                      int32_t flags, const AnyOut& out) {
  const AxesTransform transform = transform_of(stream, a, flags);
  const PerAxis axes = engine::checked_axes("axis", {&axis, 1}, a);
  return transform.run(axes, "n", {n ? checked_length("n", *n) : usual_length}, given(out));
}
CUSEAL_EXPORT(array_fft, "A transform along one axis.", a, n, axis, flags, out = std::nullopt);

static Made array_fftn(Stream stream, const AnyIn& a, std::optional<Extents> s,
                       std::optional<Extents> axes, int32_t flags, const AnyOut& out) {
  const AxesTransform transform = transform_of(stream, a, flags);
  const int64_t count = s ? std::ssize(*s) : a.rank();
  if (!axes && count > a.rank()) engine::checked_axes("s", PerAxis{-count}, a);
  PerAxis at_the_end;
  for (int64_t axis = -count; !axes && axis < 0; ++axis) at_the_end.push_back(axis);
  const PerAxis chosen = engine::checked_axes("axes", axes.value_or(at_the_end), a);
  if (s && s->size() != chosen.size()) refuse("s", "and `axes` differ in length");

  PerAxis lengths;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    lengths.push_back(!s ? usual_length : (*s)[i] == -1 ? a.shape(chosen[i]) : (*s)[i]);
  }
  return transform.run(chosen, "s", lengths, given(out));
}
CUSEAL_EXPORT(array_fftn, "A transform along any axes.", a, s, axes, flags, out = std::nullopt);

static Made array_fft_planned(Stream stream, const AnyIn& a, const cuseal_fft_plan* plan,
                              int32_t flags, const AnyOut& out) {
  if ((flags & CUSEAL_FFT_REAL) != 0) refuse("flags", "must leave CUSEAL_FFT_REAL to the plan");
  return transform_of(stream, a, flags | (plan->is_real() ? CUSEAL_FFT_REAL : 0))
      .run(plan_on(stream, *plan), given(out));
}
CUSEAL_EXPORT(array_fft_planned, "A transform by a plan.", a, plan, flags, out = std::nullopt);

}  // namespace cuseal::capi
