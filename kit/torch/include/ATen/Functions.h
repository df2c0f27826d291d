// Making tensors, and their methods as functions.
#pragma once

#include <ATen/core/Tensor.h>

#include <functional>

namespace at {

Tensor empty(IntArrayRef sizes, TensorOptions options = {},
             std::optional<MemoryFormat> format = {});
Tensor empty_strided(IntArrayRef sizes, IntArrayRef strides, TensorOptions options = {});
Tensor full(IntArrayRef sizes, const Scalar& value, TensorOptions options = {});
inline Tensor zeros(IntArrayRef sizes, TensorOptions options = {}) {
  return empty(sizes, options).zero_();
}
inline Tensor ones(IntArrayRef sizes, TensorOptions options = {}) {
  return empty(sizes, options).fill_(1);
}
inline Tensor scalar_tensor(const Scalar& value, TensorOptions options = {}) {
  return empty({}, options).fill_(value);
}

Tensor empty_like(const Tensor& other, TensorOptions options = {},
                  std::optional<MemoryFormat> format = {});
inline Tensor full_like(const Tensor& other, const Scalar& value, TensorOptions options = {},
                        std::optional<MemoryFormat> format = {}) {
  return empty_like(other, options, format).fill_(value);
}
inline Tensor zeros_like(const Tensor& other, TensorOptions options = {},
                         std::optional<MemoryFormat> format = {}) {
  return full_like(other, 0, options, format);
}
inline Tensor ones_like(const Tensor& other, TensorOptions options = {},
                        std::optional<MemoryFormat> format = {}) {
  return full_like(other, 1, options, format);
}

Tensor arange(const Scalar& start, const Scalar& end, const Scalar& step,
              TensorOptions options = {});
inline Tensor arange(const Scalar& start, const Scalar& end, TensorOptions options = {}) {
  return arange(start, end, 1, options);
}
inline Tensor arange(const Scalar& end, TensorOptions options = {}) {
  return arange(0, end, 1, options);
}
Tensor eye(std::int64_t rows, std::int64_t columns, TensorOptions options = {});
inline Tensor eye(std::int64_t rows, TensorOptions options = {}) {
  return eye(rows, rows, options);
}
inline Tensor empty_symint(SymIntArrayRef sizes, TensorOptions options = {}) {
  return empty(sizes, options);
}

// The memory is borrowed. Any deleter is given it once no tensor uses it.
using Deleter = std::function<void(void*)>;
Tensor from_blob(void* data, IntArrayRef sizes, IntArrayRef strides, const Deleter& deleter,
                 TensorOptions options = {});
Tensor from_blob(void* data, IntArrayRef sizes, const Deleter& deleter, TensorOptions options = {});
inline Tensor from_blob(void* data, IntArrayRef sizes, IntArrayRef strides,
                        TensorOptions options = {}) {
  return from_blob(data, sizes, strides, nullptr, options);
}
inline Tensor from_blob(void* data, IntArrayRef sizes, TensorOptions options = {}) {
  return from_blob(data, sizes, Deleter(), options);
}

// The pairs are the widths before and after each axis, from the last one on. A negative one crops.
Tensor constant_pad_nd(const Tensor& tensor, IntArrayRef pairs, const Scalar& value = 0);
Tensor cat(TensorList tensors, std::int64_t axis = 0);
Tensor stack(TensorList tensors, std::int64_t axis = 0);

Tensor operator+(const cuseal::pytorch::Operand& first, const cuseal::pytorch::Operand& second);
Tensor operator-(const cuseal::pytorch::Operand& first, const cuseal::pytorch::Operand& second);
Tensor operator*(const cuseal::pytorch::Operand& first, const cuseal::pytorch::Operand& second);
Tensor operator/(const cuseal::pytorch::Operand& first, const cuseal::pytorch::Operand& second);

// A list in braces has no type to deduce, so it has an overload of its own.
#define CUSEAL_TORCH_AS_FUNCTION(method)                                                       \
  template <class... Rest>                                                                     \
  auto method(const Tensor& tensor, const Rest&... rest) -> decltype(tensor.method(rest...)) { \
    return tensor.method(rest...);                                                             \
  }
#define CUSEAL_TORCH_WITH_LIST(method)                                          \
  CUSEAL_TORCH_AS_FUNCTION(method)                                              \
  template <class... Rest>                                                      \
  Tensor method(const Tensor& tensor, std::initializer_list<std::int64_t> list, \
                const Rest&... rest) {                                          \
    return tensor.method(IntArrayRef(list), rest...);                           \
  }

CUSEAL_TORCH_AS_FUNCTION(add)
CUSEAL_TORCH_AS_FUNCTION(chunk)
CUSEAL_TORCH_AS_FUNCTION(clone)
CUSEAL_TORCH_AS_FUNCTION(cumsum)
CUSEAL_TORCH_AS_FUNCTION(detach)
CUSEAL_TORCH_AS_FUNCTION(div)
CUSEAL_TORCH_AS_FUNCTION(fill_)
CUSEAL_TORCH_AS_FUNCTION(flatten)
CUSEAL_TORCH_AS_FUNCTION(is_complex)
CUSEAL_TORCH_AS_FUNCTION(is_floating_point)
CUSEAL_TORCH_AS_FUNCTION(max)
CUSEAL_TORCH_AS_FUNCTION(min)
CUSEAL_TORCH_AS_FUNCTION(mul)
CUSEAL_TORCH_AS_FUNCTION(narrow)
CUSEAL_TORCH_AS_FUNCTION(neg)
CUSEAL_TORCH_AS_FUNCTION(numel)
CUSEAL_TORCH_AS_FUNCTION(select)
CUSEAL_TORCH_AS_FUNCTION(size)
CUSEAL_TORCH_AS_FUNCTION(slice)
CUSEAL_TORCH_AS_FUNCTION(split)
CUSEAL_TORCH_AS_FUNCTION(squeeze)
CUSEAL_TORCH_AS_FUNCTION(stride)
CUSEAL_TORCH_AS_FUNCTION(sub)
CUSEAL_TORCH_AS_FUNCTION(t)
CUSEAL_TORCH_AS_FUNCTION(transpose)
CUSEAL_TORCH_AS_FUNCTION(unbind)
CUSEAL_TORCH_AS_FUNCTION(unsqueeze)
CUSEAL_TORCH_AS_FUNCTION(zero_)
CUSEAL_TORCH_WITH_LIST(mean)
CUSEAL_TORCH_WITH_LIST(permute)
CUSEAL_TORCH_WITH_LIST(reshape)
CUSEAL_TORCH_WITH_LIST(sum)

inline Tensor as_strided(const Tensor& tensor, IntArrayRef sizes, IntArrayRef strides,
                         std::optional<std::int64_t> offset = {}) {
  return tensor.as_strided(sizes, strides, offset);
}

// These compute a new tensor, and copy it.
inline Tensor& assign_out(Tensor& out, const Tensor& result) {
  return out.resize_(result.sizes()).copy_(result);
}
inline Tensor& sum_out(Tensor& out, const Tensor& tensor, OptionalIntArrayRef axes,
                       bool keeps_axes = false, std::optional<ScalarType> dtype = {}) {
  return assign_out(out, tensor.sum(axes, keeps_axes, dtype.value_or(out.scalar_type())));
}
inline Tensor& cumsum_out(Tensor& out, const Tensor& tensor, std::int64_t axis,
                          std::optional<ScalarType> dtype = {}) {
  return assign_out(out, tensor.cumsum(axis, dtype.value_or(out.scalar_type())));
}
inline Tensor& add_out(Tensor& out, const Tensor& first, const Tensor& second,
                       const Scalar& alpha = 1) {
  return assign_out(out, first.add(second, alpha));
}

inline std::optional<Device> device_of(const Tensor& tensor) {
  return tensor.defined() ? std::optional(tensor.device()) : std::nullopt;
}
inline std::optional<Device> device_of(const std::optional<Tensor>& tensor) {
  return device_of(tensor.value_or(Tensor()));
}

template <class Integer>
C10_HOST_DEVICE constexpr Integer ceil_div(Integer count, Integer size) {
  return (count + size - 1) / size;
}
template <class Integer>
C10_HOST_DEVICE constexpr Integer round_up(Integer count, Integer size) {
  return ceil_div(count, size) * size;
}

}  // namespace at

namespace c10 {

// A tensor with no dimensions takes the axes of one with one.
std::int64_t maybe_wrap_dim(std::int64_t axis, std::int64_t rank);

}  // namespace c10
