// Division by multiplying, for a divisor that the host knows.
#pragma once

#include <cuseal/kit/portable.hpp>

#include <bit>
#include <cstdint>

namespace cuseal::cuda {

struct Division {
  unsigned quotient;
  unsigned remainder;
};

CUSEAL_INLINE unsigned high_half_of_product(unsigned a, unsigned b) {
#ifdef __CUDA_ARCH__
  return __umulhi(a, b);
#else
  return std::uint64_t{a} * b >> 32;
#endif
}

// For dividends below 2^31.
class Divisor {
 public:
  Divisor() = default;
  explicit Divisor(unsigned divisor)
      : negated_(-divisor),
        shift_(std::bit_width(divisor - 1)),
        magic_(static_cast<unsigned>((((1ULL << shift_) - divisor) << 32) / divisor + 1)) {}

  CUSEAL_INLINE Division operator()(unsigned number) const {
    const unsigned quotient = (high_half_of_product(number, magic_) + number) >> shift_;
    return {quotient, number + quotient * negated_};
  }

 private:
  unsigned negated_ = -1U;
  unsigned shift_ = 0;
  unsigned magic_ = 1;
};

// Quicker, where the dividend times the divisor is below 2^31.
class SmallDivisor {
 public:
  SmallDivisor() : SmallDivisor(1) {}
  explicit SmallDivisor(int divisor) : negated_(-divisor), inverse_((1U << 31) / divisor + 1) {}

  CUSEAL_INLINE operator int() const { return -negated_; }
  [[nodiscard]] CUSEAL_INLINE int divide(unsigned dividend) const {
    return static_cast<int>(high_half_of_product(2 * dividend, inverse_));
  }
  CUSEAL_INLINE Division operator()(unsigned number) const {
    const unsigned quotient = divide(number);
    return {quotient, number + quotient * negated_};
  }

 private:
  int negated_;
  unsigned inverse_;
};

}  // namespace cuseal::cuda
