// Element types: which C++ type is which cuseal_dtype, and what each is called.
#pragma once

#include <cuseal/types.h>
#include <cuseal/kit/error.hpp>

#include <array>
#include <cstdint>
#include <string>
#include <type_traits>

// In <cuda_fp16.h>, <cuda_bf16.h> and <cuda_fp8.h>.
struct __half;
struct __nv_bfloat16;
struct __nv_fp8_e4m3;
struct __nv_fp8_e5m2;

constexpr bool operator==(cuseal_dtype left, cuseal_dtype right) {
  return left.code == right.code && left.bits == right.bits && left.lanes == right.lanes;
}

namespace cuseal {

namespace detail {

// A type that is several items of another: T[N], std::array<T, N>, float3, __half2 and their like.
template <class T>
struct Lanes {};

template <class T, std::size_t N>
struct Lanes<std::array<T, N>> {
  using Item = T;
  static constexpr std::size_t count = N;

  static constexpr auto& at(auto& items, std::size_t index) { return items[index]; }
};

template <class T, std::size_t N>
struct Lanes<T[N]> : Lanes<std::array<T, N>> {};  // NOLINT(*-avoid-c-arrays)

template <class T, class Item = decltype(T::x)>
constexpr std::size_t count_coordinates() {
  return 1 + requires { requires std::is_same_v<decltype(T::y), Item>; } + requires {
    requires std::is_same_v<decltype(T::z), Item>;
  } + requires { requires std::is_same_v<decltype(T::w), Item>; };
}

template <class T>
  requires(count_coordinates<T>() > 1 && count_coordinates<T>() * sizeof(T::x) == sizeof(T))
struct Lanes<T> {
  using Item = decltype(T::x);
  static constexpr std::size_t count = count_coordinates<T>();

  static constexpr auto& at(auto& vector, std::size_t index) {
    if constexpr (count > 3) {
      if (index == 3) return vector.w;
    }
    if constexpr (count > 2) {
      if (index == 2) return vector.z;
    }
    return index == 1 ? vector.y : vector.x;
  }
};

// It has no bits if a tensor cannot hold the type.
template <class T>
constexpr cuseal_dtype dtype_or_none() {
  constexpr auto with = [](int code) {
    return cuseal_dtype{static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(sizeof(T) * 8),
                        1};
  };
  if constexpr (std::is_same_v<T, bool>) {
    return with(CUSEAL_BOOL);
  } else if constexpr (std::is_integral_v<T>) {
    return with(std::is_signed_v<T> ? CUSEAL_INT : CUSEAL_UINT);
  } else if constexpr (std::is_floating_point_v<T> || std::is_same_v<T, __half>) {
    return with(CUSEAL_FLOAT);
  } else if constexpr (std::is_same_v<T, __nv_bfloat16>) {
    return with(CUSEAL_BFLOAT);
  } else if constexpr (std::is_same_v<T, __nv_fp8_e4m3>) {
    return with(CUSEAL_FLOAT8_E4M3FN);
  } else if constexpr (std::is_same_v<T, __nv_fp8_e5m2>) {
    return with(CUSEAL_FLOAT8_E5M2);
  } else if constexpr (requires(T z) { z.imag(); }) {
    return with(CUSEAL_COMPLEX);
  } else if constexpr (requires { requires Lanes<T>::count > 1 && Lanes<T>::count < 256; }) {
    const cuseal_dtype item = dtype_or_none<typename Lanes<T>::Item>();
    return item.lanes == 1 ? cuseal_dtype{item.code, item.bits, Lanes<T>::count} : cuseal_dtype{};
  } else {
    return {};
  }
}

template <class T>
concept ElementOrVoid = std::is_void_v<T> || dtype_or_none<std::remove_const_t<T>>().bits != 0;

}  // namespace detail

// That of a float3 has three lanes.
template <class T>
constexpr cuseal_dtype dtype_of() {
  static_assert(detail::ElementOrVoid<T>, "this type cannot be the element of a tensor");
  return detail::dtype_or_none<T>();
}

// NumPy's name, where NumPy has the type.
inline std::string describe(cuseal_dtype dtype) {
  const std::string lanes = dtype.lanes == 1 ? "" : text("x", dtype.lanes);
  switch (dtype.code) {
    case CUSEAL_INT:
      return text("int", dtype.bits, lanes);
    case CUSEAL_UINT:
      return text("uint", dtype.bits, lanes);
    case CUSEAL_FLOAT:
      return text("float", dtype.bits, lanes);
    case CUSEAL_BFLOAT:
      return text("bfloat", dtype.bits, lanes);
    case CUSEAL_COMPLEX:
      return text("complex", dtype.bits, lanes);
    case CUSEAL_BOOL:
      return text("bool", lanes);
    case CUSEAL_FLOAT8_E4M3FN:
      return text("float8_e4m3fn", lanes);
    case CUSEAL_FLOAT8_E5M2:
      return text("float8_e5m2", lanes);
    default:
      return text("code ", dtype.code, " of ", dtype.bits, lanes, " bits");
  }
}

}  // namespace cuseal
