// Element types: which C++ type is which cuseal_dtype, and what each is called.
#pragma once

#include <cuseal/types.h>
#include <cuseal/kit/error.hpp>

#include <cstdint>
#include <string>
#include <type_traits>

// In <cuda_fp16.h> and <cuda_bf16.h>.
struct __half;
struct __nv_bfloat16;

constexpr bool operator==(cuseal_dtype left, cuseal_dtype right) {
  return left.code == right.code && left.bits == right.bits && left.lanes == right.lanes;
}

namespace cuseal {

template <class T>
constexpr cuseal_dtype dtype_of() {
  constexpr std::uint8_t bits = sizeof(T) * 8;
  if constexpr (std::is_same_v<T, bool>) {
    return {CUSEAL_BOOL, bits, 1};
  } else if constexpr (std::is_integral_v<T>) {
    return {std::is_signed_v<T> ? std::uint8_t{CUSEAL_INT} : std::uint8_t{CUSEAL_UINT}, bits, 1};
  } else if constexpr (std::is_floating_point_v<T> || std::is_same_v<T, __half>) {
    return {CUSEAL_FLOAT, bits, 1};
  } else if constexpr (std::is_same_v<T, __nv_bfloat16>) {
    return {CUSEAL_BFLOAT, bits, 1};
  } else {
    static_assert(requires(T z) { z.imag(); }, "this type cannot be the element of a tensor");
    return {CUSEAL_COMPLEX, bits, 1};
  }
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
    default:
      return text("code ", dtype.code, " of ", dtype.bits, lanes, " bits");
  }
}

}  // namespace cuseal
