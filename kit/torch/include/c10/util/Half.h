// Floats of 16 and 8 bits. Their arithmetic is that of float, rounded once.
#pragma once

#include <c10/macros/Macros.h>

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <ostream>
#include <type_traits>

#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

namespace c10 {
namespace detail {

template <class To, class From>
C10_HOST_DEVICE To same_bits(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

// Without infinities, the highest exponent holds numbers too, and only all ones is a NaN.
template <int ExponentBits, int FractionBits, bool HasInfinity = true>
struct FloatFormat {
  static constexpr int fraction_bits = FractionBits;
  static constexpr bool has_infinity = HasInfinity;
  static constexpr unsigned bias = (1U << (ExponentBits - 1)) - 1;
  static constexpr unsigned sign = 1U << (ExponentBits + FractionBits);
  static constexpr unsigned smallest_normal = 1U << FractionBits;
  static constexpr unsigned overflow = sign - (HasInfinity ? smallest_normal : 1);
  static constexpr unsigned nan = overflow | smallest_normal / 2;

  C10_HOST_DEVICE static unsigned encode(float number) {
    const auto bits = same_bits<unsigned>(number);
    const unsigned size = bits & ~(1U << 31);
    const unsigned signed_zero = bits == size ? 0 : sign;
    if (size > float_infinity) return signed_zero | nan;
    if (rebias != 0 && size < rebias + (1U << 23)) {
      return signed_zero |
             (same_bits<unsigned>(same_bits<float>(size) + same_bits<float>(ruler)) - ruler);
    }
    const unsigned to_even = (1U << (dropped - 1)) - 1 + (size >> dropped & 1);
    const unsigned rounded = (size - rebias + to_even) >> dropped;
    return signed_zero | (rounded < overflow ? rounded : overflow);
  }

  C10_HOST_DEVICE static float decode(unsigned bits) {
    const unsigned size = bits & (sign - 1);
    unsigned wide = (size << dropped) + rebias;
    if (size >= overflow) wide |= float_infinity;
    if (rebias != 0 && size < smallest_normal)
      wide = same_bits<unsigned>(same_bits<float>(ruler + size) - same_bits<float>(ruler));
    return same_bits<float>(wide | (bits == size ? 0 : 1U << 31));
  }

 private:
  static constexpr unsigned float_infinity = 0xffU << 23;
  static constexpr unsigned dropped = 23 - FractionBits;
  static constexpr unsigned rebias = (127 - bias) << 23;
  // The float whose last place is this format's smallest number.
  static constexpr unsigned ruler = rebias + ((dropped + 1) << 23);
};

}  // namespace detail

#define CUSEAL_TORCH_FLOAT_MEMBERS(Name, Bits, ...)                       \
  using Format = detail::FloatFormat<__VA_ARGS__>;                        \
  struct from_bits_t {};                                                  \
  C10_HOST_DEVICE static constexpr from_bits_t from_bits() { return {}; } \
  Name() = default;                                                       \
  C10_HOST_DEVICE constexpr Name(Bits bits, from_bits_t) : x(bits) {}     \
  Bits x

#define CUSEAL_TORCH_CONVERT_BY_BITS(Name)                          \
  C10_HOST_DEVICE Name(float number) : x(Format::encode(number)) {} \
  C10_HOST_DEVICE operator float() const { return Format::decode(x); }

struct Half {
  CUSEAL_TORCH_FLOAT_MEMBERS(Half, std::uint16_t, 5, 10);
#ifdef __CUDA_ARCH__
  C10_HOST_DEVICE Half(float number) : Half(__float2half(number)) {}
  C10_HOST_DEVICE operator float() const { return __half2float(__half_raw{x}); }
#else
  CUSEAL_TORCH_CONVERT_BY_BITS(Half)
#endif
#ifdef __CUDACC__
  C10_HOST_DEVICE Half(const __half& number) : x(__half_raw(number).x) {}
  C10_HOST_DEVICE operator __half() const { return __half_raw{x}; }
#endif
};

struct BFloat16 {
  CUSEAL_TORCH_FLOAT_MEMBERS(BFloat16, std::uint16_t, 8, 7);
#ifdef __CUDA_ARCH__
  C10_HOST_DEVICE BFloat16(float number) : BFloat16(__float2bfloat16(number)) {}
  C10_HOST_DEVICE operator float() const { return __bfloat162float(__nv_bfloat16_raw{x}); }
#else
  CUSEAL_TORCH_CONVERT_BY_BITS(BFloat16)
#endif
#ifdef __CUDACC__
  C10_HOST_DEVICE BFloat16(const __nv_bfloat16& number) : x(__nv_bfloat16_raw(number).x) {}
  C10_HOST_DEVICE explicit operator __nv_bfloat16() const { return __nv_bfloat16_raw{x}; }
#endif
};

struct Float8_e4m3fn {
  CUSEAL_TORCH_FLOAT_MEMBERS(Float8_e4m3fn, std::uint8_t, 4, 3, false);
  CUSEAL_TORCH_CONVERT_BY_BITS(Float8_e4m3fn)
};

struct Float8_e5m2 {
  CUSEAL_TORCH_FLOAT_MEMBERS(Float8_e5m2, std::uint8_t, 5, 2);
  CUSEAL_TORCH_CONVERT_BY_BITS(Float8_e5m2)
};

namespace detail {

template <class T>
struct NarrowLimits {
  using Format = typename T::Format;

  static constexpr bool is_specialized = true;
  static constexpr bool is_signed = true;
  static constexpr bool is_integer = false;
  static constexpr bool is_exact = false;
  static constexpr bool has_infinity = Format::has_infinity;
  static constexpr bool has_quiet_NaN = true;
  static constexpr int radix = 2;
  static constexpr int digits = Format::fraction_bits + 1;

  C10_HOST_DEVICE static constexpr T min() { return of(Format::smallest_normal); }
  C10_HOST_DEVICE static constexpr T max() { return of(Format::overflow - 1); }
  C10_HOST_DEVICE static constexpr T lowest() { return of(Format::sign | max().x); }
  C10_HOST_DEVICE static constexpr T denorm_min() { return of(1); }
  C10_HOST_DEVICE static constexpr T infinity() { return of(Format::overflow); }
  C10_HOST_DEVICE static constexpr T quiet_NaN() { return of(Format::nan); }
  C10_HOST_DEVICE static constexpr T epsilon() {
    return of((Format::bias - Format::fraction_bits) * Format::smallest_normal);
  }

 private:
  C10_HOST_DEVICE static constexpr T of(unsigned bits) { return T(bits, T::from_bits()); }
};

}  // namespace detail

// With a float or a double the result is one of those. An integer is first rounded to the type.
#define CUSEAL_TORCH_MIXED(T, op, Other, Result, Wide)                                           \
  C10_HOST_DEVICE inline Result operator op(T a, Other b) { return Wide(a) op Wide(Result(b)); } \
  C10_HOST_DEVICE inline Result operator op(Other a, T b) { return Wide(Result(a)) op Wide(b); }

#define CUSEAL_TORCH_OPERATOR(T, op, assign)                                                    \
  C10_HOST_DEVICE inline T operator op(const T& a, const T& b) { return float(a) op float(b); } \
  C10_HOST_DEVICE inline T& operator assign(T& a, const T& b) { return a = a op b; }            \
  C10_HOST_DEVICE inline float& operator assign(float& a, const T& b) {                         \
    return a assign float(b);                                                                   \
  }                                                                                             \
  CUSEAL_TORCH_MIXED(T, op, float, float, float)                                                \
  CUSEAL_TORCH_MIXED(T, op, double, double, double)                                             \
  CUSEAL_TORCH_MIXED(T, op, int, T, float)                                                      \
  CUSEAL_TORCH_MIXED(T, op, std::int64_t, T, float)

#define CUSEAL_TORCH_ARITHMETIC(T)                   \
  CUSEAL_TORCH_OPERATOR(T, +, +=)                    \
  CUSEAL_TORCH_OPERATOR(T, -, -=)                    \
  CUSEAL_TORCH_OPERATOR(T, *, *=)                    \
  CUSEAL_TORCH_OPERATOR(T, /, /=)                    \
  C10_HOST_DEVICE inline T operator-(const T& a) {   \
    return T(a.x ^ T::Format::sign, T::from_bits()); \
  }                                                  \
  inline std::ostream& operator<<(std::ostream& stream, const T& a) { return stream << float(a); }

CUSEAL_TORCH_ARITHMETIC(Half)
CUSEAL_TORCH_ARITHMETIC(BFloat16)
CUSEAL_TORCH_ARITHMETIC(Float8_e4m3fn)
CUSEAL_TORCH_ARITHMETIC(Float8_e5m2)

#ifdef __CUDACC__
__device__ inline Half __ldg(const Half* address) {
  return {::__ldg(&address->x), Half::from_bits()};
}
__device__ inline BFloat16 __ldg(const BFloat16* address) {
  return {::__ldg(&address->x), BFloat16::from_bits()};
}
#endif

template <class T>
struct is_reduced_floating_point
    : std::bool_constant<std::is_same_v<T, Half> || std::is_same_v<T, BFloat16>> {};
template <class T>
inline constexpr bool is_reduced_floating_point_v = is_reduced_floating_point<T>::value;

}  // namespace c10

template <>
struct std::numeric_limits<c10::Half> : c10::detail::NarrowLimits<c10::Half> {};
template <>
struct std::numeric_limits<c10::BFloat16> : c10::detail::NarrowLimits<c10::BFloat16> {};
template <>
struct std::numeric_limits<c10::Float8_e4m3fn> : c10::detail::NarrowLimits<c10::Float8_e4m3fn> {};
template <>
struct std::numeric_limits<c10::Float8_e5m2> : c10::detail::NarrowLimits<c10::Float8_e5m2> {};
