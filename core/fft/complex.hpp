// Complex numbers whose parts are scalars, or the CPU's vectors.
#pragma once

#include <cuseal/kit/portable.hpp>

namespace cuseal::fft {

template <class Part>
struct Complex {
  Part re;
  Part im;

  CUSEAL_INLINE Complex operator+(Complex other) const { return {re + other.re, im + other.im}; }
  CUSEAL_INLINE Complex operator-(Complex other) const { return {re - other.re, im - other.im}; }

  template <class Other>
  CUSEAL_INLINE Complex operator*(Complex<Other> other) const {
    return {re * other.re - im * other.im, re * other.im + im * other.re};
  }

  template <class Real>
  [[nodiscard]] CUSEAL_INLINE Complex scaled(Real of_re, Real of_im) const {
    return {re * of_re, im * of_im};
  }
  [[nodiscard]] CUSEAL_INLINE Complex conjugate() const { return {re, -im}; }
  [[nodiscard]] CUSEAL_INLINE Complex times_minus_i() const { return {im, -re}; }
};

// A GPU moves both parts in one instruction, and needs them aligned for it. The CPU does not.
template <class Real>
struct alignas(2 * sizeof(Real)) AlignedComplex {
  Real re;
  Real im;
};

template <class Real>
CUSEAL_INLINE Complex<Real> read(const Complex<Real>* from) {
#ifdef __CUDA_ARCH__
  const AlignedComplex<Real> whole = *reinterpret_cast<const AlignedComplex<Real>*>(from);
  return {whole.re, whole.im};
#else
  return {from->re, from->im};  // GCC would copy two vectors in halves, and stall on reading them.
#endif
}

// For what every tile reads, which the signals are not to push out of a GPU's cache.
template <class Real>
CUSEAL_INLINE Complex<Real> read_table(const Complex<Real>* from) {
#ifdef __CUDA_ARCH__
  Complex<Real> z;
  if constexpr (sizeof(Real) == 4) {
    asm("ld.global.nc.L1::evict_last.v2.f32 {%0, %1}, [%2];" : "=f"(z.re), "=f"(z.im) : "l"(from));
  } else {
    asm("ld.global.nc.L1::evict_last.v2.f64 {%0, %1}, [%2];" : "=d"(z.re), "=d"(z.im) : "l"(from));
  }
  return z;
#else
  return *from;
#endif
}

template <class Real>
CUSEAL_INLINE void write(Complex<Real>* to, Complex<Real> value) {
#ifdef __CUDA_ARCH__
  *reinterpret_cast<AlignedComplex<Real>*>(to) = {value.re, value.im};
#else
  to->re = value.re;
  to->im = value.im;
#endif
}

}  // namespace cuseal::fft
