#include "engine/fft/pairing.hpp"

#include "engine/fft/limits.hpp"
#include "engine/placement.hpp"

namespace cuseal::engine {
namespace {

PerAxis ones_before(const Tensor& tensor, int rank) {
  PerAxis shape;
  for (int axis = tensor.rank() - rank; axis < tensor.rank(); ++axis)
    shape.push_back(axis < 0 ? 1 : tensor.shape(axis));
  return shape;
}

}  // namespace

ConvolutionWindow window_of(ConvolutionMode mode, std::int64_t length, std::int64_t taps) {
  if (mode == ConvolutionMode::circular) {
    if (taps > length)
      refuse("mode", "is circular, so a filter of ", taps, " cannot be longer than ", length);
    return {length, taps, 0, length, true};
  }
  const std::int64_t full = length + taps - 1;
  const std::int64_t count = mode == ConvolutionMode::full   ? full
                             : mode == ConvolutionMode::same ? length
                                                             : std::abs(length - taps) + 1;
  return {length, taps, (full - count) / 2, count, false};
}

Signals signals_of(const Tensor& tensor, const void* data, std::int64_t count) {
  return {const_cast<void*>(data), !is_complex(tensor), count};
}

Pairing::Pairing(const Tensor& in1, const Tensor& in2, ConvolutionMode mode, const PerAxis& chosen)
    : signal_(in1), taps_(broadcast(in2, PerAxis(ones_before(in2, in1.rank())))) {
  std::array<bool, 2> has_longer{};
  for (int axis = 0; axis < signal_.rank(); ++axis) {
    const std::int64_t length = signal_.shape(axis);
    const std::int64_t taps = taps_.shape(axis);
    if (chosen.contains(axis)) {
      add_convolved(axis,
                    window_of(mode, checked_length("in1", length), checked_length("in2", taps)));
      if (length != taps && std::min(length, taps) > 1) has_longer.at(length < taps ? 1 : 0) = true;
    } else if (length != taps && length != 1 && taps != 1) {
      refuse("in1", "has shape ", describe(in1.shape()), " and `in2` ", describe(in2.shape()),
             ", which must broadcast outside `axes`");
    } else if (length == 1 && taps > 1 && mode == ConvolutionMode::same) {
      taps_ = only_index(taps_, axis, (taps - 1) / 2);
      shape_.push_back(1);
    } else {
      shape_.push_back(length == 1 ? taps : length);
    }
  }
  if (mode == ConvolutionMode::valid && has_longer[0] && has_longer[1])
    refuse("mode", "is 'valid', so one array must be at least as large on every axis");
  if (mode != ConvolutionMode::circular && taps_.size() > signal_.size()) {
    std::swap(signal_, taps_);
    for (ConvolutionWindow& window : windows_) std::swap(window.length, window.taps);
  }
}

void Pairing::convolve(Stream stream, int precision, Output& output) const {
  // Taps that vary along some axes of the batch are repeated along the others.
  PerAxis signal_shape = shape_;
  PerAxis taps_shape = shape_;
  std::int64_t count = 1;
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
    return Input(stream, with_axes_last(broadcast(tensor, shape), convolved_),
                 floats_of(precision, is_complex(tensor)));
  };
  const Input signal = arranged(signal_, signal_shape);
  const Input taps = arranged(taps_, shares_taps ? taps_.shape() : Extents(taps_shape));
  output.keep_apart_from(signal.tensor());
  output.keep_apart_from(taps.tensor());
  const StagedView<void> out = output.as(with_axes_last(output.tensor(), convolved_));

  Placement place(stream);
  const void* const signal_data = place(View<const void>(signal.tensor()));
  const void* const taps_data = place(View<const void>(taps.tensor()));
  engine::convolve(
      stream, floats_of(precision, true), windows_, signals_of(signal_, signal_data, count),
      signals_of(taps_, taps_data, shares_taps ? 1 : count), signals_of(out, place(out), count));
  place.finish();
}

// A single tap only multiplies, which a leading axis does best as part of the batch.
void Pairing::add_convolved(int axis, const ConvolutionWindow& window) {
  shape_.push_back(window.count);
  if (windows_.size() == 1 && windows_[0].taps == 1) {
    windows_.clear();
    convolved_ = {};
  }
  windows_.push_back(window);
  convolved_.push_back(axis);
}

}  // namespace cuseal::engine
