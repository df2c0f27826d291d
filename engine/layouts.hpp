// Other views of a tensor's memory, and copies between layouts.
#pragma once

#include <cuseal/kit/stream.hpp>
#include <cuseal/kit/view.hpp>

#include <array>
#include <cstdint>

namespace cuseal::engine {

// A number for each of some axes: their extents, or which they are. It needs no heap.
class PerAxis {
 public:
  PerAxis() = default;
  PerAxis(Extents numbers) {
    for (const std::int64_t number : numbers) push_back(number);
  }
  PerAxis(std::initializer_list<std::int64_t> numbers) : PerAxis(Extents(numbers)) {}

  void push_back(std::int64_t number) { numbers_.at(size_++) = number; }
  [[nodiscard]] bool contains(std::int64_t number) const {
    return std::ranges::count(*this, number) > 0;
  }

  std::int64_t& operator[](std::size_t index) { return numbers_[index]; }
  std::int64_t operator[](std::size_t index) const { return numbers_[index]; }
  [[nodiscard]] std::int64_t back() const { return numbers_[size_ - 1]; }
  [[nodiscard]] std::size_t size() const { return size_; }
  std::int64_t* begin() { return numbers_.data(); }
  std::int64_t* end() { return numbers_.data() + size_; }
  [[nodiscard]] const std::int64_t* begin() const { return numbers_.data(); }
  [[nodiscard]] const std::int64_t* end() const { return numbers_.data() + size_; }

 private:
  std::array<std::int64_t, CUSEAL_MAX_RANK> numbers_{};
  std::size_t size_ = 0;
};

inline PerAxis with_extent(PerAxis shape, int axis, std::int64_t extent) {
  shape[axis] = extent;
  return shape;
}

// Counted from the front. `name` is the argument that gave them. It refuses one that is repeated.
PerAxis checked_axes(const char* name, Extents axes, const Tensor& tensor);
PerAxis other_axes(const PerAxis& axes, int rank);
// The others, and then these.
PerAxis axes_last(const PerAxis& axes, int rank);

// Only these axes, in this order.
Tensor with_axes(const Tensor& tensor, const PerAxis& axes);
Tensor with_axes_last(const Tensor& tensor, const PerAxis& axes);
// As NumPy's broadcast_to, for a shape that the tensor does broadcast to.
Tensor broadcast(const Tensor& tensor, Extents shape);
// The axis stays, with one element.
Tensor only_index(const Tensor& tensor, int axis, std::int64_t index);
// Of a contiguous tensor, as are the next.
Tensor flattened(const Tensor& tensor);
Tensor leading(const Tensor& tensor, std::int64_t count);
Tensor tensor_of(const char* name, void* data, cuseal_device device, cuseal_dtype dtype,
                 Extents shape);

// What a kernel asks of addresses in a GPU's memory, beyond its elements' own.
struct GpuAlignment {
  std::size_t bytes = 1;
};

bool is_aligned(const Tensor& tensor, GpuAlignment alignment = {});

// Between tensors of one shape that are both on the host, or both on the stream's device.
// core/strided_copy.hpp says which dtypes convert to which.
void copy_strided(Stream stream, const Tensor& source, const Tensor& destination);

}  // namespace cuseal::engine
