// Convolutions with SciPy's arguments, and plans from the cache.
#include <cuseal/fft.h>

#include "capi/src/fft.hpp"
#include "capi/src/results.hpp"
#include "engine/fft/convolution.hpp"
#include "engine/fft/plan_cache.hpp"
#include "engine/placement.hpp"

#include <vector>

namespace cuseal::capi {
namespace {

using engine::ConvolutionWindow;

void require_mode(int32_t mode) {
  if (mode < CUSEAL_CONVOLVE_FULL || mode > CUSEAL_CONVOLVE_CIRCULAR)
    refuse("mode", "must be one of CUSEAL_CONVOLVE's, not ", mode);
}

ConvolutionWindow window_of(int32_t mode, int64_t length, int64_t taps) {
  require_mode(mode);
  if (mode == CUSEAL_CONVOLVE_CIRCULAR) {
    if (taps > length)
      refuse("mode", "is circular, so a filter of ", taps, " cannot be longer than ", length);
    return {length, taps, 0, length, true};
  }
  const int64_t full = length + taps - 1;
  const int64_t count = mode == CUSEAL_CONVOLVE_FULL   ? full
                        : mode == CUSEAL_CONVOLVE_SAME ? length
                                                       : std::abs(length - taps) + 1;
  return {length, taps, (full - count) / 2, count, false};
}

engine::Signals signals_of(const Tensor& tensor, const void* data, int64_t count) {
  return {const_cast<void*>(data), !is_complex(tensor), count};
}

// The two arrays, as views of one rank, and what becomes of each axis.
class Pairing {
 public:
  Pairing(const Tensor& in1, const Tensor& in2, int32_t mode, const PerAxis& chosen)
      : signal_(in1), taps_(engine::broadcast(in2, PerAxis(ones_before(in2, in1.rank())))) {
    std::array<bool, 2> has_longer{};
    for (int axis = 0; axis < signal_.rank(); ++axis) {
      const int64_t length = signal_.shape(axis);
      const int64_t taps = taps_.shape(axis);
      if (chosen.contains(axis)) {
        add_convolved(axis,
                      window_of(mode, checked_length("in1", length), checked_length("in2", taps)));
        if (length != taps && std::min(length, taps) > 1)
          has_longer.at(length < taps ? 1 : 0) = true;
      } else if (length != taps && length != 1 && taps != 1) {
        refuse("in1", "has shape ", describe(in1.shape()), " and `in2` ", describe(in2.shape()),
               ", which must broadcast outside `axes`");
      } else if (length == 1 && taps > 1 && mode == CUSEAL_CONVOLVE_SAME) {
        taps_ = engine::only_index(taps_, axis, (taps - 1) / 2);
        shape_.push_back(1);
      } else {
        shape_.push_back(length == 1 ? taps : length);
      }
    }
    if (mode == CUSEAL_CONVOLVE_VALID && has_longer[0] && has_longer[1])
      refuse("mode", "is 'valid', so one array must be at least as large on every axis");
    if (mode != CUSEAL_CONVOLVE_CIRCULAR && taps_.size() > signal_.size()) {
      std::swap(signal_, taps_);
      for (ConvolutionWindow& window : windows_) std::swap(window.length, window.taps);
    }
  }

  [[nodiscard]] const PerAxis& shape() const { return shape_; }

  void convolve(Stream stream, int precision, Output& output) const {
    // Taps that vary along some axes of the batch are repeated along the others.
    PerAxis signal_shape = shape_;
    PerAxis taps_shape = shape_;
    int64_t count = 1;
    bool shares_taps = true;
    for (int axis = 0; axis < signal_.rank(); ++axis) {
      if (convolved_.contains(axis)) {
        signal_shape[axis] = signal_.shape(axis);
        taps_shape[axis] = taps_.shape(axis);
      } else {
        count *= shape_[axis];
        shares_taps = shares_taps && taps_.shape(axis) == 1;
      }
    }
    const auto arranged = [&](const Tensor& tensor, Extents shape) {
      return Input(stream, engine::with_axes_last(engine::broadcast(tensor, shape), convolved_),
                   floats_of(precision, is_complex(tensor)));
    };
    const Input signal = arranged(signal_, signal_shape);
    const Input taps = arranged(taps_, shares_taps ? taps_.shape() : Extents(taps_shape));
    output.keep_apart_from(signal.tensor());
    output.keep_apart_from(taps.tensor());
    const StagedView<void> out = output.as(engine::with_axes_last(output.tensor(), convolved_));

    engine::Placement place(stream);
    const void* const signal_data = place(View<const void>(signal.tensor()));
    const void* const taps_data = place(View<const void>(taps.tensor()));
    engine::convolve(
        stream, floats_of(precision, true), windows_, signals_of(signal_, signal_data, count),
        signals_of(taps_, taps_data, shares_taps ? 1 : count), signals_of(out, place(out), count));
    place.finish();
  }

 private:
  static PerAxis ones_before(const Tensor& tensor, int rank) {
    PerAxis shape;
    for (int axis = tensor.rank() - rank; axis < tensor.rank(); ++axis)
      shape.push_back(axis < 0 ? 1 : tensor.shape(axis));
    return shape;
  }

  // A single tap only multiplies, which a leading axis does best as part of the batch.
  void add_convolved(int axis, const ConvolutionWindow& window) {
    shape_.push_back(window.count);
    if (windows_.size() == 1 && windows_[0].taps == 1) {
      windows_.clear();
      convolved_ = {};
    }
    windows_.push_back(window);
    convolved_.push_back(axis);
  }

  Tensor signal_;
  Tensor taps_;
  PerAxis shape_;
  PerAxis convolved_;
  std::vector<ConvolutionWindow> windows_;
};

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
  require_mode(mode);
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
    Pairing(engine::broadcast(in1, one), in2, mode, {0}).convolve(stream, precision, of_row);
    of_row.finish();
    return output.finish();
  }
  const Pairing pairing(in1, in2, mode, chosen);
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
  const ConvolutionWindow window =
      window_of(mode, checked_length("length", length), checked_length("taps", taps.size()));
  const cuseal_dtype complex = floats_of(precision, true);
  constexpr int64_t many_rows = 1024;
  const PerAxis points{
      engine::filter_length(stream, complex, window, !is_complex(taps), many_rows)};
  const Input input(stream, taps, floats_of(precision, is_complex(taps)));
  Output output(stream, nullptr, taps, points, complex);
  transform(stream, engine::cached_plan(stream, complex, points).get(), input, -1, 1,
            output.whole(), false);
  return output.finish();
}
CUSEAL_EXPORT(array_filter_spectrum, "Prepares taps for rows of one length.", taps, length, mode);

static Made array_filter_apply(Stream stream, const AnyIn& a, const AnyIn& filter, int64_t length,
                               int64_t taps, int32_t mode, bool real_taps, const AnyOut& out) {
  require_convertible(a);
  if (a.rank() == 0 || a.shape(-1) != length)
    refuse("a", "must have rows of ", length, ", not shape ", describe(a.shape()));
  const ConvolutionWindow window =
      window_of(mode, checked_length("length", length), checked_length("taps", taps));
  const int precision = precision_of(filter);
  filter.require_dtype(floats_of(precision, true));
  filter.require_rank(1);
  const int64_t points = filter.size();
  if (window.is_circular ? points != length : points < taps || points > 4 * window.whole())
    refuse("filter", "has ", points, " points, so it was not made for these arguments");

  const Input rows(stream, a, floats_of(precision, is_complex(a)));
  const Input spectrum(stream, filter);
  PerAxis shape(a.shape());
  shape[a.rank() - 1] = window.count;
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
