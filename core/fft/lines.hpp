// How the points of one transform are read and written. All that is not a plain forward transform
// of complex numbers happens here: padding, cropping, real numbers, the inverse and Bluestein's
// chirp.
#pragma once

#include "core/fft/complex.hpp"

#include <cstdint>
#include <type_traits>

namespace cuseal::fft {

// The powers of e^(-2 pi i / n), from two short tables.
template <class Real>
struct Roots {
  static constexpr unsigned low_count = 4096;

  const Complex<Real>* low = nullptr;
  const Complex<Real>* high = nullptr;

  CUSEAL_INLINE Complex<Real> operator[](unsigned power) const {
    const Complex<Real> root = read(low + power % low_count);
    return power < low_count ? root : root * read(high + power / low_count);
  }
};

enum class Format : std::uint8_t {
  complex,
  real,
  // A real signal of even length goes as half as many points, each of two neighbours.
  real_pairs,
  spectrum_of_pairs,
  // The first half of a real signal's spectrum, whose length is odd.
  half_spectrum,
};

template <class Body>
CUSEAL_INLINE void with_format(Format format, const Body& body) {
  using enum Format;
  if (format == complex) body(std::integral_constant<Format, complex>());
  if (format == real) body(std::integral_constant<Format, real>());
  if (format == real_pairs) body(std::integral_constant<Format, real_pairs>());
  if (format == spectrum_of_pairs) body(std::integral_constant<Format, spectrum_of_pairs>());
  if (format == half_spectrum) body(std::integral_constant<Format, half_spectrum>());
}

// An array of shape (outer, length, inner), whose lines run along the middle axis.
template <class Real>
struct Lines {
  void* data;
  std::int64_t pitch;  // Of the outer axis, in elements.
  unsigned length;     // In elements.
  unsigned points;     // Of the transform.
  Format format = Format::complex;
  Real sign = 1;  // Of the imaginary parts in memory. An inverse is a forward between conjugates.
  const Complex<Real>* weights = nullptr;
  Roots<Real> roots{};  // For spectrum_of_pairs: those of twice `points`.

  [[nodiscard]] CUSEAL_INLINE bool is_plain() const {
    return format == Format::complex && length == points && weights == nullptr;
  }
  [[nodiscard]] CUSEAL_INLINE Complex<Real>* complexes() const {
    return static_cast<Complex<Real>*>(data);
  }
  [[nodiscard]] CUSEAL_INLINE Real* reals() const { return static_cast<Real*>(data); }

  void skip(std::int64_t outer) {
    const bool is_real = format == Format::real || format == Format::real_pairs;
    data = reals() + outer * pitch * (is_real ? 1 : 2);
  }
};

// Where a line starts, and how far apart its elements are.
struct Line {
  std::int64_t start;
  unsigned stride;

  [[nodiscard]] CUSEAL_INLINE std::int64_t at(unsigned index) const {
    return start + std::int64_t{index} * stride;
  }
};

template <class Real>
struct Source : Lines<Real> {
  // What the line lacks is zero.
  template <Format As>
  [[nodiscard]] CUSEAL_INLINE Complex<Real> load(Line line, unsigned point) const {
    if (point >= this->points) return {};
    const Complex<Real> z = fetch<As>(line, point).scaled(Real{1}, this->sign);
    return this->weights == nullptr ? z : z * read(this->weights + point);
  }

 private:
  [[nodiscard]] CUSEAL_INLINE Real real(Line line, unsigned index) const {
    return index < this->length ? this->reals()[line.at(index)] : 0;
  }
  [[nodiscard]] CUSEAL_INLINE Complex<Real> complex(Line line, unsigned index) const {
    return index < this->length ? read(this->complexes() + line.at(index)) : Complex<Real>{};
  }

  template <Format As>
  [[nodiscard]] CUSEAL_INLINE Complex<Real> fetch(Line line, unsigned point) const {
    if constexpr (As == Format::complex) {
      return complex(line, point);
    } else if constexpr (As == Format::real) {
      return {real(line, point), 0};
    } else if constexpr (As == Format::real_pairs) {
      return {real(line, 2 * point), real(line, 2 * point + 1)};
    } else if constexpr (As == Format::half_spectrum) {
      const bool is_mirrored = 2 * point > this->points;
      const Complex<Real> z = complex(line, is_mirrored ? this->points - point : point);
      return {z.re, point == 0 ? 0 : is_mirrored ? -z.im : z.im};
    } else {
      Complex<Real> z = complex(line, point);
      Complex<Real> mirror = complex(line, this->points - point).conjugate();
      if (point == 0) z.im = mirror.im = 0;
      return z + mirror - ((z - mirror) * this->roots[point].conjugate()).times_minus_i();
    }
  }
};

template <class Real>
struct Sink : Lines<Real> {
  Real scale = 1;
  Real given_sign = 1;  // Of the imaginary parts that it is given.
  unsigned first = 0;   // The point that is the line's first element.

  [[nodiscard]] CUSEAL_INLINE bool is_plain() const {
    return Lines<Real>::is_plain() && first == 0;
  }

  // How many calls of `store` write a line.
  [[nodiscard]] CUSEAL_INLINE unsigned items() const {
    if (this->format == Format::spectrum_of_pairs) return this->points / 2 + 1;
    return this->format == Format::real_pairs ? this->points : this->length;
  }

  // `given(point)` is the transform's result.
  template <Format As, class Given>
  CUSEAL_INLINE void store(Line line, unsigned item, const Given& given) const {
    const auto weighed = [&](unsigned point) CUSEAL_INLINE_LAMBDA {
      const Complex<Real> z = given(point).scaled(scale, scale * given_sign);
      return this->weights == nullptr ? z : z * read(this->weights + point);
    };
    const Complex<Real> z = weighed(first + item).scaled(Real{1}, this->sign);
    if constexpr (As == Format::real) {
      this->reals()[line.at(item)] = z.re;
    } else if constexpr (As == Format::real_pairs) {
      this->reals()[line.at(2 * item)] = z.re;
      this->reals()[line.at(2 * item + 1)] = z.im;
    } else if constexpr (As == Format::spectrum_of_pairs) {
      constexpr Real half = 0.5;
      const Complex<Real> mirror = weighed(item == 0 ? 0 : this->points - item).conjugate();
      const Complex<Real> even = z + mirror;
      const Complex<Real> odd = ((z - mirror) * this->roots[item]).times_minus_i();
      write(this->complexes() + line.at(item), (even + odd).scaled(half, half));
      if (2 * item == this->points) return;
      write(this->complexes() + line.at(this->points - item), (even - odd).scaled(half, -half));
    } else {
      write(this->complexes() + line.at(item), z);
    }
  }
};

}  // namespace cuseal::fft
