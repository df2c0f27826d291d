// Element types: which C++ type is which cuseal_dtype, and what each is called.
#pragma once

#include <cuseal/types.h>
#include <cuseal/kit/error.hpp>

#include <cstdint>
#include <string>
#include <type_traits>

constexpr bool operator==(cuseal_dtype left, cuseal_dtype right) {
  return left.code == right.code && left.bits == right.bits && left.lanes == right.lanes;
}

namespace cuseal {

template <class T>
constexpr cuseal_dtype dtype_of() {
  static_assert(std::is_arithmetic_v<T>, "this type cannot be the element of a tensor");
  constexpr std::uint8_t code = std::is_same_v<T, bool>       ? CUSEAL_BOOL
                                : std::is_floating_point_v<T> ? CUSEAL_FLOAT
                                : std::is_signed_v<T>         ? CUSEAL_INT
                                                              : CUSEAL_UINT;
  return {code, sizeof(T) * 8, 1};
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
