// Lays the loops of loops.hpp over tensors, and runs them where those live.
#pragma once

#include "loops.hpp"
#include "tensors.hpp"

#include <runtime.hpp>

#include <numeric>

namespace cuseal::pytorch {

// The tensors have one shape, or are undefined. The walk follows the memory of the one at `leader`.
template <int Operands>
Walk<Operands> walk_over(const std::array<at::Tensor, Operands>& tensors, int leader = 0) {
  const at::Tensor& led = tensors[leader];
  Axes order(led.dim());
  std::iota(order.rbegin(), order.rend(), 0);
  if (!led.is_contiguous())
    std::ranges::sort(order, {}, [&](std::int64_t axis) { return led.stride(axis); });
  Walk<Operands> walk;
  walk.count = led.numel();
  for (const std::int64_t axis : order) {
    if (led.size(axis) == 1) continue;
    const int last = walk.rank - 1;
    bool continues = last >= 0;
    for (int each = 0; each < Operands; ++each) {
      const std::int64_t stride =
          tensors[each].defined() ? tensors[each].stride(axis) * tensors[each].element_size() : 0;
      continues = continues && stride == walk.strides[each][last] * walk.sizes[last];
      walk.strides[each][walk.rank] = stride;
    }
    continues ? void(walk.sizes[last] *= led.size(axis))
              : void(walk.sizes[walk.rank++] = led.size(axis));
  }
  return walk;
}

inline Elements elements_of(const at::Tensor& tensor) {
  return {
      tensor.defined() ? static_cast<char*>(tensor.data_ptr()) : nullptr, tensor.scalar_type(), {}};
}

// Which of the four wide types holds the values.
ScalarType wide_type_of(ScalarType dtype);
// Writes the number's bytes in this type.
void write_number(char* place, const Scalar& number, ScalarType dtype);
// Refuses a tensor whose elements overlap, and tells the caller of one that is an argument.
void before_writing(const at::Tensor& output);
// Refuses an input that is partly the output.
void require_apart_or_same(const at::Tensor& output, const at::Tensor& input);
// Passes on that autograd would have recorded the work.
void derive(const at::Tensor& output, const at::Tensor& input);

// Each has elements.
void run(Device device, const Copy& work);
void run(Device device, const Arithmetic& work);
void run(Device device, const Reduction& work);
void run(Device device, const Scan& work);

}  // namespace cuseal::pytorch
