// What a convolution of two tensors means, with SciPy's modes and any axes.
#pragma once

#include "engine/fft/convolution.hpp"
#include "engine/operands.hpp"

#include <vector>

namespace cuseal::engine {

enum class ConvolutionMode : std::uint8_t { full, same, valid, circular };

ConvolutionWindow window_of(ConvolutionMode mode, std::int64_t length, std::int64_t taps);
// `data` is where the back end reaches the tensor.
Signals signals_of(const Tensor& tensor, const void* data, std::int64_t count);

// The two arrays, as views of one rank, and what becomes of each axis.
class Pairing {
 public:
  Pairing(const Tensor& in1, const Tensor& in2, ConvolutionMode mode, const PerAxis& chosen);

  // Of the result.
  [[nodiscard]] const PerAxis& shape() const { return shape_; }
  void convolve(Stream stream, int precision, Output& output) const;

 private:
  void add_convolved(int axis, const ConvolutionWindow& window);

  Tensor signal_;
  Tensor taps_;
  PerAxis shape_;
  PerAxis convolved_;
  std::vector<ConvolutionWindow> windows_;
};

}  // namespace cuseal::engine
