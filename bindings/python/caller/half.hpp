// float16 and bfloat16 as their bits, which is how plain CUDA's entries take them.
#pragma once

#include <cuseal/types.h>

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace cuseal::caller {

class HalfFormat {
 public:
  explicit HalfFormat(cuseal_dtype dtype)
      : fraction_bits_(dtype.code == CUSEAL_BFLOAT ? 7 : 10),
        bias_(dtype.code == CUSEAL_BFLOAT ? 127 : 15),
        infinity_((2 * bias_ + 1) << fraction_bits_) {}

  // To the nearest, and a tie to the even one.
  [[nodiscard]] int bits_of(double number) const {
    const int sign = std::signbit(number) ? sign_bit : 0;
    if (!std::isfinite(number))
      return sign | infinity_ | (std::isnan(number) ? 1 << (fraction_bits_ - 1) : 0);
    const int exponent = number == 0 ? 1 - bias_ : std::max(std::ilogb(number), 1 - bias_);
    const auto significand =
        static_cast<int>(std::nearbyint(std::ldexp(std::abs(number), fraction_bits_ - exponent)));
    return sign | std::min(((exponent + bias_ - 1) << fraction_bits_) + significand, infinity_);
  }

  [[nodiscard]] double number_of(int bits) const {
    const int magnitude = bits & (sign_bit - 1);
    const int exponent = std::max(magnitude >> fraction_bits_, 1);
    const double number = magnitude > infinity_ ? NAN
                          : magnitude == infinity_
                              ? INFINITY
                              : std::ldexp(magnitude - ((exponent - 1) << fraction_bits_),
                                           exponent - bias_ - fraction_bits_);
    return (bits & sign_bit) != 0 ? -number : number;
  }

 private:
  static constexpr int sign_bit = 0x8000;

  int fraction_bits_;
  int bias_;
  int infinity_;
};

}  // namespace cuseal::caller
