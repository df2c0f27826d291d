// Complex numbers that device code can use, aligned so that one load takes both parts.
#pragma once

#include <c10/util/Half.h>

#include <complex>

namespace c10 {

template <class T>
struct alignas(2 * sizeof(T)) complex {
  using value_type = T;

  constexpr complex() = default;
  C10_HOST_DEVICE constexpr complex(const T& real, const T& imag = T())
      : real_(real), imag_(imag) {}
  template <class U>
  C10_HOST_DEVICE constexpr complex(const complex<U>& other)
      : real_(other.real_), imag_(other.imag_) {}
  template <class U>
  constexpr explicit complex(const std::complex<U>& other)
      : real_(other.real()), imag_(other.imag()) {}
  template <class U>
  constexpr explicit operator std::complex<U>() const {
    return std::complex<U>(real_, imag_);
  }

  [[nodiscard]] C10_HOST_DEVICE constexpr T real() const { return real_; }
  [[nodiscard]] C10_HOST_DEVICE constexpr T imag() const { return imag_; }
  C10_HOST_DEVICE constexpr void real(T part) { real_ = part; }
  C10_HOST_DEVICE constexpr void imag(T part) { imag_ = part; }

  C10_HOST_DEVICE friend constexpr complex operator-(complex a) { return {-a.real_, -a.imag_}; }
  C10_HOST_DEVICE friend constexpr complex operator+(complex a, complex b) {
    return {a.real_ + b.real_, a.imag_ + b.imag_};
  }
  C10_HOST_DEVICE friend constexpr complex operator-(complex a, complex b) { return a + -b; }
  C10_HOST_DEVICE friend constexpr complex operator*(complex a, T b) {
    return {a.real_ * b, a.imag_ * b};
  }
  C10_HOST_DEVICE friend constexpr complex operator*(T a, complex b) { return b * a; }
  C10_HOST_DEVICE friend constexpr complex operator*(complex a, complex b) {
    return {a.real_ * b.real_ - a.imag_ * b.imag_, a.real_ * b.imag_ + a.imag_ * b.real_};
  }
  C10_HOST_DEVICE friend constexpr complex operator/(complex a, T b) {
    return {a.real_ / b, a.imag_ / b};
  }
  // Scaled first, so that no square overflows.
  C10_HOST_DEVICE friend complex operator/(complex a, complex b) {
    const T scale = fmax(fabs(b.real_), fabs(b.imag_));
    if (scale == 0) return a / scale;
    const complex mirrored = complex(b.real_, -b.imag_) / scale;
    return a * mirrored / (b * mirrored).real_;
  }
  C10_HOST_DEVICE friend constexpr bool operator==(complex a, complex b) {
    return a.real_ == b.real_ && a.imag_ == b.imag_;
  }
  C10_HOST_DEVICE friend constexpr bool operator!=(complex a, complex b) { return !(a == b); }

  template <class Other>
  C10_HOST_DEVICE constexpr complex& operator+=(const Other& other) {
    return *this = *this + other;
  }
  template <class Other>
  C10_HOST_DEVICE constexpr complex& operator-=(const Other& other) {
    return *this = *this - other;
  }
  template <class Other>
  C10_HOST_DEVICE constexpr complex& operator*=(const Other& other) {
    return *this = *this * other;
  }
  template <class Other>
  C10_HOST_DEVICE constexpr complex& operator/=(const Other& other) {
    return *this = *this / other;
  }

  friend std::ostream& operator<<(std::ostream& stream, complex a) {
    return stream << '(' << a.real_ << ',' << a.imag_ << ')';
  }

  T real_ = T();
  T imag_ = T();
};

template <class T>
struct is_complex : std::false_type {};
template <class T>
struct is_complex<complex<T>> : std::true_type {};

template <class T>
struct scalar_value_type {
  using type = T;
};
template <class T>
struct scalar_value_type<complex<T>> : scalar_value_type<T> {};

}  // namespace c10

// Extensions call these as std::conj and so on.
namespace std {  // NOLINT(bugprone-std-namespace-modification)

template <class T>
C10_HOST_DEVICE constexpr T real(const c10::complex<T>& z) {
  return z.real_;
}
template <class T>
C10_HOST_DEVICE constexpr T imag(const c10::complex<T>& z) {
  return z.imag_;
}
template <class T>
C10_HOST_DEVICE constexpr T norm(const c10::complex<T>& z) {
  return z.real_ * z.real_ + z.imag_ * z.imag_;
}
template <class T>
C10_HOST_DEVICE T abs(const c10::complex<T>& z) {
  return hypot(z.real_, z.imag_);
}
template <class T>
C10_HOST_DEVICE T arg(const c10::complex<T>& z) {
  return atan2(z.imag_, z.real_);
}
template <class T>
C10_HOST_DEVICE constexpr c10::complex<T> conj(const c10::complex<T>& z) {
  return {z.real_, -z.imag_};
}
template <class T>
C10_HOST_DEVICE c10::complex<T> exp(const c10::complex<T>& z) {
  return c10::complex<T>(cos(z.imag_), sin(z.imag_)) * exp(z.real_);
}
template <class T>
C10_HOST_DEVICE c10::complex<T> log(const c10::complex<T>& z) {
  return {log(abs(z)), arg(z)};
}

}  // namespace std
