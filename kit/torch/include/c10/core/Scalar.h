// One number of any kind.
#pragma once

#include <c10/core/ScalarType.h>

namespace c10 {

class Scalar {
 public:
  Scalar() = default;

  template <class T, std::enable_if_t<std::is_integral_v<T> ||
                                          (std::is_enum_v<T> && std::is_convertible_v<T, int>),
                                      int> = 0>
  Scalar(T number)
      : type_(std::is_same_v<T, bool> ? kBool : kLong),
        integer_(static_cast<std::int64_t>(number)),
        real_(static_cast<double>(number)) {}

  template <class T, std::enable_if_t<
                         std::numeric_limits<T>::is_specialized && !std::is_integral_v<T>, int> = 0>
  Scalar(T number) : type_(kDouble), real_(static_cast<double>(number)) {}

  template <class T>
  Scalar(complex<T> number)
      : type_(kComplexDouble), real_(number.real_), imaginary_(number.imag_) {}

  [[nodiscard]] ScalarType type() const { return type_; }
  [[nodiscard]] bool isBoolean() const { return type_ == kBool; }
  [[nodiscard]] bool isIntegral(bool includes_bool = false) const {
    return isIntegralType(type_, includes_bool);
  }
  [[nodiscard]] bool isFloatingPoint() const { return type_ == kDouble; }
  [[nodiscard]] bool isComplex() const { return type_ == kComplexDouble; }

  // Throws if the type cannot hold it.
  void require_fit(ScalarType type) const;

  template <class T>
  [[nodiscard]] T to() const {
    require_fit(CppTypeToScalarType<T>::value);
    if constexpr (is_complex<T>::value) {
      return T(real_, imaginary_);
    } else if constexpr (std::is_same_v<T, bool>) {
      return real_ != 0 || imaginary_ != 0;
    } else {
      return isIntegral(true) ? static_cast<T>(integer_) : static_cast<T>(real_);
    }
  }

#define CUSEAL_TORCH_CONVERT(T, name, number) \
  [[nodiscard]] T to##name() const { return to<T>(); }
  CUSEAL_TORCH_EACH_TYPE(CUSEAL_TORCH_CONVERT)

  Scalar operator-() const;
  friend std::ostream& operator<<(std::ostream& stream, const Scalar& number);

 private:
  ScalarType type_ = kLong;
  std::int64_t integer_ = 0;
  double real_ = 0;  // Of an integer too.
  double imaginary_ = 0;
};

}  // namespace c10
