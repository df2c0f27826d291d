// Forward transforms of a few points in registers, and the twiddles between them.
#pragma once

#include "core/fft/complex.hpp"

#include <array>
#include <bit>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <type_traits>
#include <utility>

namespace cuseal::fft {

// A bit for each radix.
using RadixSet = std::uint64_t;
template <int... Radix>
inline constexpr RadixSet set_of = ((RadixSet{1} << Radix) | ...);

// Those that a kernel has. The wide ones save stages, and take twice the registers.
constexpr RadixSet radices_of_kernel(bool is_wide, bool filters) {
  constexpr RadixSet common = set_of<16, 12, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1>;
  if (filters) return is_wide ? set_of<32, 28, 24, 20, 18, 16, 10> : common;
  return common | set_of<15, 14, 13, 11> |
         (is_wide ? set_of<32, 30, 28, 27, 25, 24, 21, 20, 18> : 0);
}

// The primes that a GPU's registers hold, in a kernel that does not filter. Others take a matrix.
constexpr RadixSet unrolled_primes(bool is_wide, bool is_double) {
  return is_wide ? set_of<17, 19, 23, 29, 31> : is_double ? set_of<17, 19> : 0;
}

// Whether a first stage can keep just half of a real signal's results. The commonest radices are
// spared that branch.
constexpr bool can_halve(unsigned radix) { return radix % 16 != 0; }

constexpr bool contains(RadixSet set, int radix) { return radix < 64 && (set >> radix & 1) != 0; }

template <class Part, int Radix>
using Points = std::array<Complex<Part>, Radix>;

// Calls `body` with a constant for each index, so that it can be a template's argument.
template <class Body, int... Index>
CUSEAL_INLINE void for_each_of(const Body& body, std::integer_sequence<int, Index...> /*all*/) {
  (body(std::integral_constant<int, Index>()), ...);
}

template <int Count, class Body>
CUSEAL_INLINE void repeat(const Body& body) {
  for_each_of(body, std::make_integer_sequence<int, Count>());
}

// By bisection, since every thread of a GPU does so for every stage.
template <RadixSet Set, class Body>
CUSEAL_INLINE void with_radix(unsigned radix, const Body& body) {
  if constexpr (std::has_single_bit(Set)) {
    body(std::integral_constant<int, std::countr_zero(Set)>());
  } else {
    constexpr RadixSet upper = [] {
      RadixSet set = Set;
      for (int i = 0; i < std::popcount(Set) / 2; ++i) set &= set - 1;
      return set;
    }();
    constexpr unsigned middle = std::countr_zero(upper);
    radix < middle ? with_radix<Set ^ upper>(radix, body) : with_radix<upper>(radix, body);
  }
}

// The sine of 2 pi * turn / whole, by its series.
constexpr double sine(int turn, int whole) {
  const int doubled = 2 * (turn % whole);
  const int within_half = doubled % whole;
  const double angle = std::numbers::pi * std::min(within_half, whole - within_half) / whole;
  double sum = 1;
  for (int term = 25; term > 1; term -= 2) sum = 1 - sum * angle * angle / (term * (term - 1));
  return doubled < whole ? angle * sum : -angle * sum;
}

template <class Real, int Turn, int Whole>
inline constexpr Real sine_of = static_cast<Real>(sine(Turn, Whole));
template <class Real, int Turn, int Whole>
inline constexpr Real cosine_of = sine_of<Real, 4 * Turn + Whole, 4 * Whole>;

template <class Real>
struct Butterfly {
  template <class Part, std::size_t Size>
  static CUSEAL_INLINE void run(std::array<Complex<Part>, Size>& points) {
    constexpr int radix = Size;
    constexpr int factor = first_factor(radix);
    if constexpr (radix == 2) {
      points = {points[0] + points[1], points[0] - points[1]};
    } else if constexpr (factor < radix) {
      composite<factor, radix / factor>(points);
    } else if constexpr (radix > 1) {
      of_odd_prime(points, [&](int k, Complex<Part> z) CUSEAL_INLINE_LAMBDA { points[k] = z; });
    }
  }

  // put(k, result), which may write to the points.
  template <class Part, std::size_t Size, class Put>
  static CUSEAL_INLINE void of_odd_prime(const std::array<Complex<Part>, Size>& points,
                                         const Put& put) {
    constexpr int radix = Size;
    constexpr int half = radix / 2;
    const Complex<Part> first = points[0];
    Complex<Part> total = first;
    Points<Part, half> sums;
    Points<Part, half> differences;
    CUSEAL_UNROLL
    for (int n = 0; n < half; ++n) {
      sums[n] = points[n + 1] + points[radix - 1 - n];
      differences[n] = (points[n + 1] - points[radix - 1 - n]).times_minus_i();
      total = total + sums[n];
    }
    put(0, total);
    repeat<half>([&](auto k) CUSEAL_INLINE_LAMBDA {
      Complex<Part> even = first;
      Complex<Part> odd{};
      repeat<half>([&](auto n) CUSEAL_INLINE_LAMBDA {
        constexpr Real cosine = cosine_of<Real, (decltype(k)::value + 1) * (n.value + 1), radix>;
        constexpr Real sine = sine_of<Real, (decltype(k)::value + 1) * (n.value + 1), radix>;
        const Complex<Part> term = differences[n.value].scaled(sine, sine);
        even = even + sums[n.value].scaled(cosine, cosine);
        odd = n.value == 0 ? term : odd + term;
      });
      put(k.value + 1, even + odd);
      put(radix - 1 - k.value, even - odd);
    });
  }

 private:
  // One that is coprime to the rest, if there is any.
  static constexpr int first_factor(int radix) {
    for (const int factor : {8, 4, 2, 3}) {
      if (factor < radix && radix % factor == 0 && std::gcd(factor, radix / factor) == 1)
        return factor;
    }
    for (const int factor : {4, 2, 3, 5}) {
      if (factor < radix && radix % factor == 0) return factor;
    }
    return radix;
  }

  template <int Turn, int Whole, class Part>
  static CUSEAL_INLINE Complex<Part> rotated(Complex<Part> z) {
    if constexpr (Turn == 0) {
      return z;
    } else if constexpr (4 * Turn == Whole) {
      return z.times_minus_i();
    } else {
      return z * Complex<Real>{cosine_of<Real, Turn, Whole>, -sine_of<Real, Turn, Whole>};
    }
  }

  // Factors with no common divisor need no twiddles, in Good and Thomas's order of the points.
  template <int First, int Second, class Part>
  static CUSEAL_INLINE void composite(Points<Part, First * Second>& points) {
    constexpr int radix = First * Second;
    constexpr bool are_coprime = std::gcd(First, Second) == 1;
    std::array<Points<Part, Second>, First> rows;
    repeat<Second>([&](auto n) CUSEAL_INLINE_LAMBDA {
      Points<Part, First> column;
      CUSEAL_UNROLL
      for (int i = 0; i < First; ++i)
        column[i] = points[(i * Second + n.value * (are_coprime ? First : 1)) % radix];
      run(column);
      repeat<First>([&](auto k) CUSEAL_INLINE_LAMBDA {
        rows[k.value][n.value] =
            rotated<are_coprime ? 0 : k.value* decltype(n)::value, radix>(column[k.value]);
      });
    });
    CUSEAL_UNROLL
    for (int k = 0; k < First; ++k) run(rows[k]);
    CUSEAL_UNROLL
    for (int k = 0; k < radix; ++k)
      points[k] = rows[k % First][are_coprime ? k % Second : k / First];
  }
};

// Point k takes the k-th power of a root. A table has a row for the powers 1, 2 and 3 and for the
// multiples of 4, and the others are one product away: arithmetic is cheaper than the loads.
constexpr int twiddle_rows(int radix) { return std::min(radix - 1, 3) + (radix - 1) / 4; }
constexpr int power_in_row(int row) { return row < 3 ? row + 1 : 4 * (row - 2); }

template <class Real, int Count>
class Twiddles {
 public:
  // All ones.
  CUSEAL_INLINE Twiddles() {
    CUSEAL_UNROLL
    for (int row = 0; row < rows; ++row) roots_[row] = {1, 0};
  }
  CUSEAL_INLINE Twiddles(const Complex<Real>* column, unsigned row_length) {
    CUSEAL_UNROLL
    for (int row = 0; row < rows; ++row) roots_[row] = read_table(column + row * row_length);
  }

  template <class Part>
  [[nodiscard]] CUSEAL_INLINE Complex<Part> turn(int k, Complex<Part> z) const {
    if (k == 0) return z;
    return z * (k < 4        ? roots_[k - 1]
                : k % 4 == 0 ? roots_[k / 4 + 2]
                             : roots_[k / 4 + 2] * roots_[k % 4 - 1]);
  }

 private:
  static constexpr int rows = twiddle_rows(Count);
  std::array<Complex<Real>, twiddle_rows(32)> roots_;
};

// Of the first `Count` points, or of all.
template <int Count = 0, class Part, std::size_t Radix, class Real>
CUSEAL_INLINE void twiddle(std::array<Complex<Part>, Radix>& points, const Complex<Real>* column,
                           unsigned row_length) {
  constexpr int count = Count > 0 ? Count : Radix;
  const Twiddles<Real, count> twiddles(column, row_length);
  CUSEAL_UNROLL
  for (int k = 1; k < count; ++k) points[k] = twiddles.turn(k, points[k]);
}

}  // namespace cuseal::fft
