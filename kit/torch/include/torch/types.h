// What the namespace torch has beyond at.
#pragma once

#include <ATen/ATen.h>

// Extensions use these too without including them.
#include <chrono>
#include <condition_variable>
#include <deque>
#include <iomanip>
#include <list>
#include <queue>
#include <stack>
#include <thread>
#include <variant>

namespace torch {

using Dtype = ScalarType;

inline constexpr Dtype kUInt8 = kByte, kU8 = kByte;
inline constexpr Dtype kInt8 = kChar, kI8 = kChar;
inline constexpr Dtype kInt16 = kShort, kI16 = kShort;
inline constexpr Dtype kInt32 = kInt, kI32 = kInt;
inline constexpr Dtype kInt64 = kLong, kI64 = kLong;
inline constexpr Dtype kFloat16 = kHalf, kF16 = kHalf;
inline constexpr Dtype kFloat32 = kFloat, kF32 = kFloat;
inline constexpr Dtype kFloat64 = kDouble, kF64 = kDouble;

// Of numbers in braces, which may be nested, in a vector, or alone.
class TensorData {
 public:
  template <class Number, std::enable_if_t<std::is_convertible_v<Number, Scalar>, int> = 0>
  TensorData(Number number) : numbers_(1, number), type_(type_of<Number>()) {}
  template <class Number>
  TensorData(ArrayRef<Number> numbers)
      : sizes_(1, numbers.size()),
        numbers_(numbers.begin(), numbers.end()),
        type_(type_of<Number>()) {}
  template <class Number>
  TensorData(const std::vector<Number>& numbers)
      : sizes_(1, numbers.size()),
        numbers_(numbers.begin(), numbers.end()),
        type_(type_of<Number>()) {}
  TensorData(std::initializer_list<TensorData> rows);

  friend Tensor tensor(const TensorData& data, TensorOptions options);

 private:
  // Only a narrow type is kept.
  template <class Number>
  static std::optional<Dtype> type_of() {
    if constexpr (sizeof(Number) < 4) return CppTypeToScalarType<Number>::value;
    return std::nullopt;
  }

  std::vector<std::int64_t> sizes_;
  std::vector<Scalar> numbers_;
  std::optional<Dtype> type_;
};

Tensor tensor(const TensorData& data, TensorOptions options = {});

namespace autograd {
using Variable = Tensor;
using variable_list = std::vector<Tensor>;
using c10::AutoGradMode;
using c10::GradMode;
}  // namespace autograd

inline constexpr struct ConstantMode {
} kConstant;

namespace nn::functional {

// Only the constant mode.
struct PadFuncOptions {
  PadFuncOptions(std::vector<std::int64_t> pairs) : pairs(std::move(pairs)) {}
  [[nodiscard]] PadFuncOptions mode(ConstantMode /*mode*/) const { return *this; }
  [[nodiscard]] PadFuncOptions value(double given) const {
    PadFuncOptions changed = *this;
    changed.filling = given;
    return changed;
  }

  std::vector<std::int64_t> pairs;
  double filling = 0;
};

inline Tensor pad(const Tensor& input, const PadFuncOptions& options) {
  return constant_pad_nd(input, options.pairs, options.filling);
}

}  // namespace nn::functional

namespace cuda {

inline std::size_t device_count() { return c10::cuda::device_count(); }
inline bool is_available() { return device_count() > 0; }
inline void synchronize(std::int64_t index = -1) {
  const DeviceGuard guard(Device(kCUDA, static_cast<DeviceIndex>(index)));
  c10::cuda::device_synchronize();
}

}  // namespace cuda
}  // namespace torch
