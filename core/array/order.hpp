// NumPy's order of numbers, as the order of unsigned ranks. It is chosen at run time, so that one
// kernel for each width serves booleans, integers and floats in both directions.
#pragma once

#include <cuseal/types.h>
#include <cuseal/kit/portable.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace cuseal::array {

inline bool is_float(cuseal_dtype dtype) {
  return dtype.code == CUSEAL_FLOAT || dtype.code == CUSEAL_BFLOAT;
}

// What Order does for integers, in one instruction.
template <class Bits>
struct IntegerOrder {
  Bits zero;

  [[nodiscard]] CUSEAL_INLINE Bits rank(Bits bits) const { return bits ^ zero; }
  [[nodiscard]] CUSEAL_INLINE Bits value_of(Bits rank) const { return rank ^ zero; }
};

template <class Bits>
struct Order {
  static constexpr Bits ones = static_cast<Bits>(-1);
  static constexpr Bits top_bit = ones - ones / 2;

  Bits sign;     // That bit of a float, and else 0.
  Bits rising;   // Where a number's sign bit is this, its rank rises with the rest of its bits.
  Bits zero;     // The rank of zero, from which the rising numbers start.
  Bits falling;  // Where the others start. It is `zero`, unless the two zeros differ.
  Bits largest;  // A magnitude above it is a NaN, or another way to write true.
  Bits beyond;   // The rank of all those.

  // NaNs come after every number, or before if descending.
  static Order for_sorting(cuseal_dtype dtype, bool descending) {
    const auto in_direction = [descending](Bits up, Bits down) { return descending ? down : up; };
    if (is_float(dtype))
      return {top_bit, in_direction(0, top_bit), top_bit,
              top_bit, infinity(dtype),          in_direction(ones, 0)};
    const Bits rising = in_direction(0, 1);
    if (dtype.code == CUSEAL_BOOL) return {0, rising, in_direction(0, 1), 1, 1, in_direction(1, 0)};
    const Bits zero = dtype.code == CUSEAL_INT ? top_bit : 0;
    const Bits start = in_direction(zero, ones - zero);
    return {0, rising, start, start, ones, 0};
  }

  // The wanted extreme has the highest rank, and a NaN beats it.
  static Order for_extremes(cuseal_dtype dtype, bool smallest) {
    Order order = for_sorting(dtype, smallest);
    if (is_float(dtype)) order.beyond = ones;
    return order;
  }

  // So that an extreme is one of the elements.
  [[nodiscard]] Order with_signed_zeros() const {
    Order order = *this;
    if (sign != 0) --order.falling;
    return order;
  }

  [[nodiscard]] CUSEAL_INLINE Bits rank(Bits bits) const {
    const Bits magnitude = bits & ~sign;
    const Bits number = select((bits & sign) == rising, zero + magnitude, falling - magnitude);
    return magnitude > largest ? beyond : number;
  }

  // The plainest bits that have this rank.
  [[nodiscard]] CUSEAL_INLINE Bits value_of(Bits rank) const {
    const Bits above = rank - zero;
    const Bits below = falling - rank;
    const Bits integer = select(rising == 0, above, below);
    const Bits number = select(rank >= zero, above | rising, below | (rising ^ sign));
    const Bits real = select(rank == beyond, largest | largest >> 1,
                             select((rank == zero) & (rank == falling), 0, number));
    return select(sign == 0, integer, real);
  }

  // Whether other bits have the same rank: those of a NaN or a negative zero.
  [[nodiscard]] CUSEAL_INLINE bool is_unusual(Bits bits) const {
    return (static_cast<Bits>(bits & ~sign) > largest) | ((bits == sign) & (sign != 0));
  }

  [[nodiscard]] CUSEAL_INLINE bool is_of_integers() const { return largest == ones; }

  // Calls `body` with the quickest thing that has this `rank`. It is for the innermost loops, of
  // which it makes two copies.
  template <class Body>
  CUSEAL_INLINE void with_quickest(const Body& body) const {
    is_of_integers() ? body(IntegerOrder<Bits>{zero}) : body(*this);
  }

  // The lowest rank that a number has.
  [[nodiscard]] CUSEAL_INLINE Bits lowest() const { return sign == 0 ? 0 : falling - largest; }

 private:
  // GCC would branch, and signs are not to be predicted.
  CUSEAL_INLINE static Bits select(bool takes_first, Bits first, Bits second) {
#ifdef __CUDA_ARCH__
    return takes_first ? first : second;
#else
    return second ^ ((first ^ second) & -static_cast<Bits>(takes_first));
#endif
  }

  static Bits infinity(cuseal_dtype dtype) {
    const int exponent_bits = dtype.bits == 64                                 ? 11
                              : dtype.bits == 16 && dtype.code == CUSEAL_FLOAT ? 5
                                                                               : 8;
    return top_bit - (top_bit >> exponent_bits);
  }
};

// Ranks that give their keys back in a few instructions. They are in NumPy's order, unless a key
// `is_unusual`. For integers they equal Order's, so a lowest rank found with either serves both.
template <class Key>
struct BitOrder {
  using Signed = std::make_signed_t<Key>;

  BitOrder(cuseal_dtype dtype, bool descending) {
    constexpr Key top_bit = Order<Key>::top_bit;
    if (is_float(dtype)) flipped_if_negative = top_bit - 1;
    if (is_float(dtype) || dtype.code == CUSEAL_INT) flipped = top_bit;
    if (descending) flipped = ~flipped;
  }

  [[nodiscard]] Key rank(Key key) const { return mirrored(key) ^ flipped; }
  [[nodiscard]] Key value_of(Key rank) const { return mirrored(rank ^ flipped); }
  [[nodiscard]] Key mirrored(Key key) const {
    return key ^ (static_cast<Signed>(key) >> (8 * sizeof(Key) - 1) & flipped_if_negative);
  }

  Key flipped = 0;
  Key flipped_if_negative = 0;
};

// Calls `body` with an unsigned zero of 1, 2, 4 or 8 bytes.
template <class Body>
void with_width(std::size_t bytes, const Body& body) {
  if (bytes == 1) return body(std::uint8_t{});
  if (bytes == 2) return body(std::uint16_t{});
  bytes == 4 ? body(std::uint32_t{}) : body(std::uint64_t{});
}

}  // namespace cuseal::array
