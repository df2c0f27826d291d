// Convolutions with SciPy's arguments, and plans from the cache.
#include <cuseal/fft.h>

#include "capi/src/fft.hpp"
#include "capi/src/results.hpp"
#include "engine/fft/execution.hpp"
#include "engine/fft/pairing.hpp"
#include "engine/fft/plan_cache.hpp"
#include "engine/placement.hpp"

namespace cuseal::capi {
namespace {

using engine::ConvolutionMode;
using engine::ConvolutionWindow;
using engine::Pairing;
using engine::signals_of;

static_assert(CUSEAL_CONVOLVE_FULL == static_cast<int>(ConvolutionMode::full));
static_assert(CUSEAL_CONVOLVE_SAME == static_cast<int>(ConvolutionMode::same));
static_assert(CUSEAL_CONVOLVE_VALID == static_cast<int>(ConvolutionMode::valid));
static_assert(CUSEAL_CONVOLVE_CIRCULAR == static_cast<int>(ConvolutionMode::circular));

ConvolutionMode checked_mode(int32_t mode) {
  if (mode < CUSEAL_CONVOLVE_FULL || mode > CUSEAL_CONVOLVE_CIRCULAR)
    refuse("mode", "must be one of CUSEAL_CONVOLVE's, not ", mode);
  return static_cast<ConvolutionMode>(mode);
}

PerAxis convolved_axes(const Tensor& in1, const Tensor& in2, std::optional<Extents> axes) {
  PerAxis at_the_end;
  for (int axis = -std::min(in1.rank(), in2.rank()); axis < 0; ++axis) at_the_end.push_back(axis);
  const PerAxis chosen = engine::checked_axes("axes", axes.value_or(at_the_end), in1);
  const bool filters_rows = in2.rank() == 1 && chosen.size() == 1 && chosen[0] == in1.rank() - 1;
  if (!filters_rows && in2.rank() != in1.rank())
    refuse("in2", "must have one dimension, or as many as `in1`");
  if (chosen.size() == 0 && in1.rank() > 0) refuse("axes", "must name an axis");
  return chosen;
}

}  // namespace

static Made array_convolve(Stream stream, const AnyIn& in1, const AnyIn& in2, int32_t mode,
                           std::optional<Extents> axes, const AnyOut& out) {
  const ConvolutionMode kept = checked_mode(mode);
  const int precision = std::max(precision_of(in1), precision_of(in2));
  const cuseal_dtype dtype = floats_of(precision, is_complex(in1) || is_complex(in2));
  const PerAxis chosen = convolved_axes(in1, in2, axes);
  const bool has_no_rows =
      in1.size() == 0 && in1.shape(-1) > 0 && in2.rank() == 1 && in2.size() > 0;
  if (std::min(in1.size(), in2.size()) == 0 && !has_no_rows)
    return Output(stream, given(out), in1, PerAxis{0}, dtype).finish();

  if (in1.rank() == 0) {
    Output output(stream, given(out), in1, {}, dtype);
    const PerAxis one{1};
    const Tensor row = engine::broadcast(output.tensor(), one);
    Output of_row(stream, &row, in1, one, dtype);
    Pairing(engine::broadcast(in1, one), in2, kept, {0}).convolve(stream, precision, of_row);
    of_row.finish();
    return output.finish();
  }
  const Pairing pairing(in1, in2, kept, chosen);
  Output output(stream, given(out), in1, pairing.shape(), dtype);
  if (!has_no_rows) pairing.convolve(stream, precision, output);
  return output.finish();
}
CUSEAL_EXPORT(array_convolve, "A convolution along any axes.", in1, in2, mode, axes,
              out = std::nullopt);

static Made array_filter_spectrum(Stream stream, const AnyIn& taps, int64_t length, int32_t mode) {
  const int precision = precision_of(taps);
  if (taps.rank() != 1)
    refuse("taps", "must have one dimension, not shape ", describe(taps.shape()));
  const ConvolutionWindow window = engine::window_of(
      checked_mode(mode), checked_length("length", length), checked_length("taps", taps.size()));
  const cuseal_dtype complex = floats_of(precision, true);
  constexpr int64_t many_rows = 1024;
  const PerAxis points{
      engine::filter_length(stream, complex, window, !is_complex(taps), many_rows)};
  const Input input(stream, taps, floats_of(precision, is_complex(taps)));
  Output output(stream, nullptr, taps, points, complex);
  engine::transform(stream, *engine::cached_plan(stream, complex, points), input, -1, 1,
                    output.whole(), false);
  return output.finish();
}
CUSEAL_EXPORT(array_filter_spectrum, "Prepares taps for rows of one length.", taps, length, mode);

static Made array_filter_apply(Stream stream, const AnyIn& a, const AnyIn& filter, int64_t length,
                               int64_t taps, int32_t mode, bool real_taps, const AnyOut& out) {
  require_convertible(a);
  if (a.rank() == 0 || a.shape(-1) != length)
    refuse("a", "must have rows of ", length, ", not shape ", describe(a.shape()));
  const ConvolutionWindow window = engine::window_of(
      checked_mode(mode), checked_length("length", length), checked_length("taps", taps));
  const int precision = precision_of(filter);
  filter.require_dtype(floats_of(precision, true));
  filter.require_rank(1);
  const int64_t points = filter.size();
  if (window.is_circular ? points != length : points < taps || points > 4 * window.whole())
    refuse("filter", "has ", points, " points, so it was not made for these arguments");

  const Input rows(stream, a, floats_of(precision, is_complex(a)));
  const Input spectrum(stream, filter);
  const PerAxis shape = engine::with_extent(a.shape(), a.rank() - 1, window.count);
  Output output(stream, given(out), a, shape, floats_of(precision, is_complex(a) || !real_taps));
  points < window.whole() ? output.keep_apart_from(rows.tensor()) : output.may_be(rows.tensor());
  output.keep_apart_from(spectrum.tensor());
  const StagedView<void> written = output.whole();
  if (a.size() == 0) return output.finish();

  engine::Placement place(stream);
  const int64_t count = a.size() / length;
  const void* const rows_data = place(View<const void>(rows.tensor()));
  const void* const spectrum_data = place(View<const void>(spectrum.tensor()));
  engine::filter_rows(stream, filter.dtype(), window, spectrum_data, points,
                      signals_of(a, rows_data, count), signals_of(written, place(written), count));
  place.finish();
  return output.finish();
}
CUSEAL_EXPORT(array_filter_apply, "Convolves rows with a filter.", a, filter, length, taps, mode,
              real_taps, out = std::nullopt);

}  // namespace cuseal::capi
