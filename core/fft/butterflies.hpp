// Forward transforms of a few points in registers, and the twiddles between them.
#pragma once

#include "core/fft/complex.hpp"

#include <array>
#include <numbers>
#include <numeric>
#include <type_traits>
#include <utility>

namespace cuseal::fft {

inline constexpr std::array radices{16, 15, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1};
// They save a stage of some powers of two, and take twice the registers.
inline constexpr std::array wide_radices{32, 16};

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

constexpr int radix_at(bool is_wide, int index) {
  return is_wide ? wide_radices[index] : radices[index];
}

template <bool IsWide = false, class Body>
CUSEAL_INLINE void with_radix(int radix, const Body& body) {
  repeat<IsWide ? wide_radices.size() : radices.size()>([&](auto index) CUSEAL_INLINE_LAMBDA {
    constexpr int candidate = radix_at(IsWide, index.value);
    if (radix == candidate) body(std::integral_constant<int, candidate>());
  });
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
    constexpr int factor = radix % 4 == 0 && radix > 4 ? 4
                           : radix % 2 == 0            ? 2
                           : radix % 3 == 0            ? 3
                                                       : radix;
    if constexpr (radix == 2) {
      points = {points[0] + points[1], points[0] - points[1]};
    } else if constexpr (factor < radix) {
      composite<factor, radix / factor>(points);
    } else if constexpr (radix > 1) {
      odd_prime<radix>(points);
    }
  }

 private:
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

  template <int Radix, class Part>
  static CUSEAL_INLINE void odd_prime(Points<Part, Radix>& points) {
    constexpr int half = Radix / 2;
    const Complex<Part> first = points[0];
    Points<Part, half> sums;
    Points<Part, half> differences;
    CUSEAL_UNROLL
    for (int n = 0; n < half; ++n) {
      sums[n] = points[n + 1] + points[Radix - 1 - n];
      differences[n] = (points[n + 1] - points[Radix - 1 - n]).times_minus_i();
      points[0] = points[0] + sums[n];
    }
    repeat<half>([&](auto k) CUSEAL_INLINE_LAMBDA {
      Complex<Part> even = first;
      Complex<Part> odd{};
      repeat<half>([&](auto n) CUSEAL_INLINE_LAMBDA {
        constexpr Real cosine = cosine_of<Real, (decltype(k)::value + 1) * (n.value + 1), Radix>;
        constexpr Real sine = sine_of<Real, (decltype(k)::value + 1) * (n.value + 1), Radix>;
        const Complex<Part> term = differences[n.value].scaled(sine, sine);
        even = even + sums[n.value].scaled(cosine, cosine);
        odd = n.value == 0 ? term : odd + term;
      });
      points[k.value + 1] = even + odd;
      points[Radix - 1 - k.value] = even - odd;
    });
  }
};

// Point k takes the k-th power of a root. A table has a row for the powers 1, 2 and 3 and for the
// multiples of 4, and the others are one product away: arithmetic is cheaper than the loads.
constexpr int twiddle_rows(int radix) { return std::min(radix - 1, 3) + (radix - 1) / 4; }
constexpr int power_in_row(int row) { return row < 3 ? row + 1 : 4 * (row - 2); }

template <class Part, std::size_t Radix, class Real>
CUSEAL_INLINE void twiddle(std::array<Complex<Part>, Radix>& points, const Complex<Real>* column,
                           unsigned row_length) {
  constexpr int rows = twiddle_rows(Radix);
  std::array<Complex<Real>, twiddle_rows(32)> roots;
  CUSEAL_UNROLL
  for (int row = 0; row < rows; ++row) roots[row] = read(column + row * row_length);
  CUSEAL_UNROLL
  for (int k = 1; k < static_cast<int>(Radix); ++k) {
    points[k] = points[k] * (k < 4        ? roots[k - 1]
                             : k % 4 == 0 ? roots[k / 4 + 2]
                                          : roots[k / 4 + 2] * roots[k % 4 - 1]);
  }
}

}  // namespace cuseal::fft
