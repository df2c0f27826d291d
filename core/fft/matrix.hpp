// The transform of a prime that has no butterfly, as a product with its matrix.
#pragma once

#include "core/fft/butterflies.hpp"

#include <cstdint>

namespace cuseal::fft {

inline constexpr int largest_prime = 127;

// In Rader's order, by the powers of a generator, each row of the matrix is the one before moved by
// one. So a step needs one new entry, however many results it serves.
template <class Real>
struct Matrix {
  static constexpr unsigned spare = 8;  // The roots go on for so many past the prime.

  const std::uint8_t* powers = nullptr;
  const Complex<Real>* roots = nullptr;  // The cosine and sine of 2 pi * power / prime.
};

// Results `first` to first + Group - 1 in that order, and their mirror images.
template <class Real, class Part, int Group>
class MatrixProduct {
 public:
  template <class At>
  CUSEAL_INLINE MatrixProduct(unsigned prime, Matrix<Real> matrix, unsigned first, const At& at)
      : prime_(prime), first_(first), powers_(matrix.powers), total_(at(0)) {
    std::array<Complex<Real>, Group> row;
    const Complex<Real>* roots = matrix.roots + first;
    CUSEAL_UNROLL
    for (int k = 0; k < Group; ++k) {
      even_[k] = total_;
      row[k] = read_table(roots++);
    }
    Complex<Part> one = at(1);
    Complex<Part> other = at(prime - 1);
    CUSEAL_KEEP_ROLLED
    for (unsigned n = 0; n < prime / 2;) {
      CUSEAL_UNROLL
      for (int turn = 0; turn < Group; ++turn) {
        const Complex<Part> sum = one + other;
        const Complex<Part> difference = (one - other).times_minus_i();
        // The next two arrive while these are used.
        const unsigned power = powers_[++n];
        one = at(power);
        other = at(prime - power);
        total_ = total_ + sum;
        CUSEAL_UNROLL
        for (int k = 0; k < Group; ++k) {
          const auto [cosine, sine] = row[(turn + k) % Group];
          even_[k] = even_[k] + sum.scaled(cosine, cosine);
          odd_[k] = odd_[k] + difference.scaled(sine, sine);
        }
        if (n == prime / 2) break;
        row[turn] = read_table(roots++);
      }
    }
  }

  // put(k, result). The first group also has result 0.
  template <class Put>
  CUSEAL_INLINE void for_each(const Put& put) const {
    if (first_ == 0) put(0, total_);
    CUSEAL_UNROLL
    for (int k = 0; k < Group; ++k) {
      if (first_ + k >= prime_ / 2) break;
      const unsigned power = powers_[first_ + k];
      put(power, even_[k] + odd_[k]);
      put(prime_ - power, even_[k] - odd_[k]);
    }
  }

 private:
  unsigned prime_;
  unsigned first_;
  const std::uint8_t* powers_;
  Complex<Part> total_;
  Points<Part, Group> even_;
  Points<Part, Group> odd_{};
};

}  // namespace cuseal::fft
