// How the points of one transform are read and written. All that is not a plain forward transform
// of complex numbers happens here: padding, cropping, blocks, real numbers, the inverse and
// Bluestein's chirp.
#pragma once

#include "core/fft/complex.hpp"

#include <array>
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
  // A point is one real element, or two: neighbours, or those of two blocks.
  reals,
  // A real signal's spectrum, whose transform took neighbours in pairs.
  spectrum_of_pairs,
  // The first half of a real signal's spectrum, whose mirror image is the second.
  half_spectrum,
  // Of two real columns that went as one, twiddled for a second pass. Only a sink has it.
  two_half_spectra,
};

template <Format... Formats, class Body>
CUSEAL_INLINE void with_format_among(Format format, const Body& body) {
  (void)((format == Formats && (body(std::integral_constant<Format, Formats>()), true)) || ...);
}

template <class Body>
CUSEAL_INLINE void with_source_format(Format format, const Body& body) {
  using enum Format;
  with_format_among<complex, reals, spectrum_of_pairs, half_spectrum>(format, body);
}

template <class Body>
CUSEAL_INLINE void with_sink_format(Format format, const Body& body) {
  using enum Format;
  with_format_among<complex, reals, spectrum_of_pairs, half_spectrum, two_half_spectra>(format,
                                                                                        body);
}

// Where one of a pass's transforms lies, in an array of (outer, points, inner). It has the points
// `rest_index + index * rest`.
struct Column {
  unsigned outer;
  unsigned rest_index;
  unsigned rest;
  unsigned inner_index;
  unsigned inner;
};

// The same, as a source or a sink finds it.
struct Line {
  std::int64_t start;  // Of its row.
  unsigned stride;
  unsigned first_element;  // It wraps around below 0, so that one comparison checks both ends.
  unsigned spacing;
  unsigned first_point;
  unsigned rest;

  [[nodiscard]] CUSEAL_INLINE unsigned element(unsigned index) const {
    return first_element + index * spacing;
  }
  [[nodiscard]] CUSEAL_INLINE unsigned point(unsigned index) const {
    return first_point + index * rest;
  }
  [[nodiscard]] CUSEAL_INLINE std::int64_t at(unsigned element) const {
    return start + static_cast<std::int64_t>(std::uint64_t{element} * stride);
  }
};

// The transforms that share a row, in overlap-save.
struct Blocks {
  unsigned count = 1;
  unsigned hop = 0;      // In elements.
  unsigned skipped = 0;  // Of the first row.

  // Returns how many rows that leaves behind.
  std::int64_t skip(std::int64_t transforms) {
    const std::int64_t all = skipped + transforms;
    skipped = all % count;
    return all / count;
  }
};

// Rows of (length, inner) elements, along whose first axis the transforms run.
template <class Real>
struct Lines {
  static constexpr unsigned no_second = 1U << 31;

  void* data;
  std::int64_t pitch;  // Of the rows, in elements.
  unsigned length;
  unsigned points;  // No later one is in memory.
  Format format = Format::complex;
  Real sign = 1;   // Of the imaginary parts in memory. An inverse is a forward between conjugates.
  int origin = 0;  // The element that is point 0.
  unsigned step = 1;         // Elements from one rest index to the next.
  unsigned spacing = 0;      // And from one index to the next, if that is not `rest` steps.
  unsigned gap = no_second;  // From a point's first real element to its second.
  Blocks blocks{};
  const Complex<Real>* weights = nullptr;
  Roots<Real> roots{};  // Of the real signal's length.

  // Whether it holds just the `whole` points of each transform.
  [[nodiscard]] bool is_whole(unsigned whole) const {
    return length == whole && points == whole && origin == 0 && blocks.count == 1 &&
           weights == nullptr;
  }
  [[nodiscard]] bool is_plain(unsigned whole) const {
    return format == Format::complex && is_whole(whole);
  }

  [[nodiscard]] CUSEAL_INLINE Complex<Real>* complexes() const {
    return static_cast<Complex<Real>*>(data);
  }
  [[nodiscard]] CUSEAL_INLINE Real* reals() const { return static_cast<Real*>(data); }

  [[nodiscard]] CUSEAL_INLINE Line line(Column column) const {
    unsigned row = column.outer;
    unsigned first = origin + column.rest_index * step;
    if (blocks.count > 1) {
      row = (column.outer + blocks.skipped) / blocks.count;
      first += (column.outer + blocks.skipped - row * blocks.count) * blocks.hop;
    }
    return {row * pitch + column.inner_index,
            column.inner,
            first,
            spacing == 0 ? column.rest * step : spacing,
            column.rest_index,
            column.rest};
  }

  void skip(std::int64_t transforms) {
    data = reals() + blocks.skip(transforms) * pitch * (format == Format::reals ? 1 : 2);
  }

  // Lays out a pass's points as (rest, length) and not as (length, rest).
  void transpose(unsigned length_in_pass) {
    step = length_in_pass;
    spacing = 1;
  }

  // Takes real neighbours in pairs, as complex elements if they are aligned for that.
  void pair_neighbours() {
    const bool is_aligned = (pitch | length | origin | spacing) % 2 == 0 &&
                            reinterpret_cast<std::uintptr_t>(data) % (2 * sizeof(Real)) == 0;
    if (is_aligned) {
      format = Format::complex;
      pitch /= 2;
      length /= 2;
      origin /= 2;
      spacing /= 2;
    } else {
      step = 2;
      gap = 1;
    }
  }
};

template <class Real>
struct Source : Lines<Real> {
  // What the line lacks is zero. It does not branch, so many can wait for memory at once.
  template <Format As>
  [[nodiscard]] CUSEAL_INLINE Complex<Real> fetch(Line line, unsigned index) const {
    const unsigned element = line.element(index);
    const unsigned point = line.point(index);
    const unsigned end = point < this->points ? this->length : 0;
    const auto complex = [&](unsigned at) CUSEAL_INLINE_LAMBDA {
      return at < end ? read(this->complexes() + line.at(at)) : Complex<Real>{};
    };
    if constexpr (As == Format::complex) {
      return complex(element);
    } else if constexpr (As == Format::reals) {
      const unsigned second = element + this->gap;
      return {element < end ? this->reals()[line.at(element)] : 0,
              second < end ? this->reals()[line.at(second)] : 0};
    } else if constexpr (As == Format::half_spectrum) {
      const bool is_mirrored = 2 * point > this->points;
      const Complex<Real> z = complex(is_mirrored ? this->points - point : point);
      return {z.re, point == 0 ? 0 : is_mirrored ? -z.im : z.im};
    } else {
      Complex<Real> z = complex(point);
      Complex<Real> mirror = complex(this->points - point);
      if (point == 0) z.im = mirror.im = 0;
      return paired(z, mirror, point < this->points ? point : 0);
    }
  }

  // Of the spectrum of a real signal's pairs, from an element of its own and the mirror image.
  template <class Part>
  [[nodiscard]] CUSEAL_INLINE Complex<Part> paired(Complex<Part> z, Complex<Part> mirror,
                                                   unsigned point) const {
    mirror = mirror.conjugate();
    return z + mirror - ((z - mirror) * this->roots[point].conjugate()).times_minus_i();
  }

  // The point, from what was fetched.
  template <bool HasWeights>
  [[nodiscard]] CUSEAL_INLINE Complex<Real> weighed(Complex<Real> z, unsigned point) const {
    z.im *= this->sign;
    if constexpr (HasWeights) z = z * read(this->weights + (point < this->points ? point : 0));
    return z;
  }
};

// The spectra of two real signals that went as one, from a result and its mirror image.
template <class Part>
CUSEAL_INLINE std::array<Complex<Part>, 2> parted(Complex<Part> z, Complex<Part> mirror) {
  mirror = mirror.conjugate();
  return {(z + mirror).scaled(0.5F, 0.5F), (z - mirror).times_minus_i().scaled(0.5F, 0.5F)};
}

template <class Real>
struct Sink : Lines<Real> {
  Real scale = 1;
  Real given_sign = 1;  // Of the imaginary parts that it is given.
  unsigned first = 0;   // No earlier point is stored.

  [[nodiscard]] bool is_plain(unsigned whole) const {
    return Lines<Real>::is_plain(whole) && first == 0;
  }

  // The indices with which `store` is called, for transforms of `length`.
  [[nodiscard]] unsigned first_item(unsigned rest) const { return first / rest; }
  [[nodiscard]] unsigned end_item(unsigned length, unsigned rest) const {
    if (this->format == Format::half_spectrum) return length;
    const bool gives_two =
        this->format == Format::spectrum_of_pairs || this->format == Format::two_half_spectra;
    return gives_two ? this->points / 2 + 1 : divide_up(this->points, rest);
  }

  // `given(index)` is the transform's result.
  template <Format As, bool HasWeights, class Given>
  CUSEAL_INLINE void store(Line line, unsigned item, const Given& given) const {
    const unsigned element = line.element(item);
    if constexpr (As != Format::spectrum_of_pairs && As != Format::two_half_spectra) {
      put<As>(line, item, finished<HasWeights>(given(item), line.point(item)));
    } else {
      const unsigned other = item == 0 ? 0 : this->points - item;
      const auto [even, odd] = parted(finished<HasWeights>(given(item), item),
                                      finished<HasWeights>(given(other), other));
      if constexpr (As == Format::spectrum_of_pairs) {
        const Complex<Real> turned = odd * this->roots[item];
        set(line, item, even + turned);
        if (2 * item < this->points) set(line, this->points - item, (even - turned).conjugate());
      } else {
        const Complex<Real> root = this->roots[2 * line.first_point * item];
        set(line, element, even * root);
        if (element + this->gap < this->length)
          set(line, element + this->gap, odd * this->roots[item] * root);
      }
    }
  }

  template <bool HasWeights>
  [[nodiscard]] CUSEAL_INLINE Complex<Real> finished(Complex<Real> z, unsigned point) const {
    if constexpr (!HasWeights) return z.scaled(scale, scale * given_sign * this->sign);
    z = z.scaled(scale, scale * given_sign) *
        read(this->weights + (point < this->points ? point : 0));
    return {z.re, z.im * this->sign};
  }

  // A finished result, in a format that needs no other.
  template <Format As>
  CUSEAL_INLINE void put(Line line, unsigned index, Complex<Real> z) const {
    const unsigned element = line.element(index);
    const unsigned end = line.point(index) - first < this->points - first ? this->length : 0;
    if constexpr (As == Format::complex) {
      if (element < end) set(line, element, z);
    } else if constexpr (As == Format::half_spectrum) {
      // The first column and the middle one are their own mirror images.
      const bool stands_for_mirror = line.first_point > 0 && 2 * line.first_point < line.spacing;
      const bool is_mirrored = element >= this->length;
      if (!is_mirrored || stands_for_mirror)
        set(line, is_mirrored ? this->points - element : element, is_mirrored ? z.conjugate() : z);
    } else {
      if (element < end) this->reals()[line.at(element)] = z.re;
      if (element + this->gap < end) this->reals()[line.at(element + this->gap)] = z.im;
    }
  }

 private:
  CUSEAL_INLINE void set(Line line, unsigned element, Complex<Real> z) const {
    write(this->complexes() + line.at(element), z);
  }
};

// Calls `body` with whether the lines have weights, as a constant.
template <class Real, class Body>
CUSEAL_INLINE void with_weights(const Lines<Real>& lines, const Body& body) {
  lines.weights == nullptr ? body(std::false_type()) : body(std::true_type());
}

}  // namespace cuseal::fft
