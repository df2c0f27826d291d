// The wider types in which elements are multiplied and summed.
#pragma once

#include <c10/core/ScalarType.h>

namespace at {

template <class T>
struct OpMathType {
  using type = std::conditional_t<isReducedFloatingType(CppTypeToScalarType<T>::value), float, T>;
};
template <class T>
using opmath_type = typename OpMathType<T>::type;

constexpr ScalarType toOpMathType(ScalarType type) {
  return isReducedFloatingType(type) ? kFloat : type;
}

constexpr ScalarType toAccumulateType(ScalarType type, bool is_cuda) {
  if (isIntegralType(type)) return kLong;
  if (type == kFloat && !is_cuda) return kDouble;
  if (type == kComplexFloat && !is_cuda) return kComplexDouble;
  return toOpMathType(type);
}

template <class T, bool IsCuda>
struct AccumulateType {
  using type = impl::ScalarTypeToCPPTypeT<toAccumulateType(CppTypeToScalarType<T>::value, IsCuda)>;
};
template <class T, bool IsCuda>
using acc_type = typename AccumulateType<T, IsCuda>::type;

}  // namespace at
