// NumPy's order of numbers, as the order of unsigned ranks. It is chosen at run time, so that one
// kernel for each width serves signed, unsigned and floating-point numbers in both directions.
#pragma once

#include <cuseal/types.h>
#include <cuseal/kit/portable.hpp>

#include <cstdint>

namespace cuseal::array {

template <class Bits>
struct Order {
  static constexpr Bits ones = ~Bits{0};
  static constexpr Bits sign = ones - (ones >> 1);

  Bits flip;
  Bits infinity = 0;  // The bits of that float, and 0 for integers.
  Bits zero = 0;      // The ranks of these floats, before the flip.
  Bits nan = ones;

  // NaNs come after every number, or before if descending.
  static Order for_sorting(cuseal_dtype dtype, bool descending) {
    const Bits direction = descending ? ones : 0;
    if (dtype.code != CUSEAL_FLOAT)
      return {dtype.code == CUSEAL_INT ? direction ^ sign : direction};
    const auto infinity = static_cast<Bits>(sizeof(Bits) == 4 ? 0xffULL << 23 : 0x7ffULL << 52);
    return {direction, infinity, infinity};
  }

  // The wanted extreme has the highest rank, and a NaN beats it.
  static Order for_extremes(cuseal_dtype dtype, bool smallest) {
    const Order order = for_sorting(dtype, smallest);
    return {order.flip, order.infinity, order.zero + 1, ~order.flip};
  }

  [[nodiscard]] CUSEAL_INLINE bool is_float() const { return infinity != 0; }

  // Both zeros have one rank, and so have all NaNs.
  [[nodiscard]] CUSEAL_INLINE Bits rank_of_float(Bits bits) const {
    const Bits magnitude = bits & ~sign;
    const Bits number = (bits & sign) != 0 ? zero - magnitude : zero + magnitude;
    return (magnitude > infinity ? nan : number) ^ flip;
  }

  [[nodiscard]] CUSEAL_INLINE Bits rank(Bits bits) const {
    return is_float() ? rank_of_float(bits) : bits ^ flip;
  }

  [[nodiscard]] CUSEAL_INLINE Bits value_of(Bits rank) const {
    const Bits number = rank ^ flip;
    if (!is_float()) return number;
    if (number == nan) return infinity | infinity >> 1;
    return number >= zero ? number - zero : (zero - number) | sign;
  }

  // The lowest rank that a number has.
  [[nodiscard]] CUSEAL_INLINE Bits lowest() const {
    return is_float() ? rank_of_float(flip == 0 ? infinity | sign : infinity) : 0;
  }

  // When sorting, a key whose rank is all ones.
  [[nodiscard]] CUSEAL_INLINE Bits last() const { return value_of(ones); }
};

// Calls `body` with an unsigned zero of 4 or 8 bytes.
template <class Body>
void with_width(std::size_t bytes, const Body& body) {
  bytes == 4 ? body(std::uint32_t{}) : body(std::uint64_t{});
}

}  // namespace cuseal::array
