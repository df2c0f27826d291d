// A vector of numbers, for any instruction set.
#pragma once

#include <array>

namespace cuseal::cpu {

// Code with AVX2 and code without pass a vector in different ways, so none may cross a call.
template <class T, int Bytes>
struct Vector {
  static constexpr int size = Bytes / sizeof(T);
  // NOLINTBEGIN(modernize-use-using): GCC would drop the attributes.
  typedef T Lanes __attribute__((vector_size(Bytes)));
  typedef T Unaligned __attribute__((vector_size(Bytes), aligned(1), may_alias));
  // NOLINTEND(modernize-use-using)

  Lanes lanes;

  [[gnu::always_inline]] static Vector at(const void* address) {
    return {*static_cast<const Unaligned*>(address)};
  }
  [[gnu::always_inline]] void store(void* address) const {
    *static_cast<Unaligned*>(address) = lanes;
  }
  [[nodiscard, gnu::always_inline]] Vector min(const Vector& other) const {
    const Lanes a = lanes;
    const Lanes b = other.lanes;
    return {a < b ? a : b};
  }
  [[nodiscard, gnu::always_inline]] Vector max(const Vector& other) const {
    const Lanes a = lanes;
    const Lanes b = other.lanes;
    return {b < a ? a : b};
  }

  // The lower and the higher of each pair of integers.
  [[nodiscard, gnu::always_inline]] std::array<Vector, 2> ordered_with(const Vector& other) const {
    if constexpr (sizeof(T) < 8 || Bytes == 64) {
      return {min(other), max(other)};
    } else {
      // Only AVX-512 has a minimum of these, and one comparison can serve both.
      const Lanes swap = (lanes ^ other.lanes) & (other.lanes < lanes);
      return {Vector{lanes ^ swap}, Vector{other.lanes ^ swap}};
    }
  }

  template <bool IsHighest>
  [[nodiscard, gnu::always_inline]] Vector extreme(const Vector& other) const {
    return IsHighest ? max(other) : min(other);
  }

  template <bool IsHighest>
  [[nodiscard, gnu::always_inline]] T extreme_lane() const {
    if constexpr (Bytes == sizeof(T)) {
      return lanes[0];
    } else {
      using Half = Vector<T, Bytes / 2>;
      return Half::at(this)
          .template extreme<IsHighest>(Half::at(reinterpret_cast<const char*>(this) + Bytes / 2))
          .template extreme_lane<IsHighest>();
    }
  }

  // The lanes of `other` count on from these.
  template <int... Lane>
  [[nodiscard, gnu::always_inline]] Vector shuffled(const Vector& other) const {
#ifdef __clang__
    return {__builtin_shufflevector(lanes, other.lanes, Lane...)};
#else
    return {__builtin_shuffle(lanes, other.lanes, decltype(lanes < lanes){Lane...})};
#endif
  }
};

}  // namespace cuseal::cpu
