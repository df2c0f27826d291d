// The types of elements.
#pragma once

#include <c10/util/Exception.h>
#include <c10/util/complex.h>

#include <cstdint>
#include <string_view>

// Each has its C++ type, its name, and PyTorch's number, which extensions pass around as an int.
#define CUSEAL_TORCH_EACH_TYPE(each)                                                              \
  each(::std::uint8_t, Byte, 0) each(::std::int8_t, Char, 1) each(::std::int16_t, Short, 2)       \
      each(::std::int32_t, Int, 3) each(::std::int64_t, Long, 4) each(::c10::Half, Half, 5) each( \
          float, Float, 6) each(double, Double, 7) each(::c10::complex<float>, ComplexFloat, 9)   \
          each(::c10::complex<double>, ComplexDouble, 10) each(bool, Bool, 11)                    \
              each(::c10::BFloat16, BFloat16, 15) each(::c10::Float8_e5m2, Float8_e5m2, 23)       \
                  each(::c10::Float8_e4m3fn, Float8_e4m3fn, 24) each(::std::uint16_t, UInt16, 27) \
                      each(::std::uint32_t, UInt32, 28) each(::std::uint64_t, UInt64, 29)

namespace c10 {

#define CUSEAL_TORCH_MEMBER(T, name, number) name = (number),
// No tensor has the last three, but code names them.
enum class ScalarType : std::int8_t {
  CUSEAL_TORCH_EACH_TYPE(CUSEAL_TORCH_MEMBER) ComplexHalf = 8,
  Float8_e4m3fnuz = 26,
  Undefined = 44,
};

template <class T>
struct CppTypeToScalarType;

namespace impl {
template <ScalarType Type>
struct ScalarTypeToCPPType;
template <ScalarType Type>
using ScalarTypeToCPPTypeT = typename ScalarTypeToCPPType<Type>::type;
}  // namespace impl

#define CUSEAL_TORCH_RELATE(T, name, number)                                               \
  inline constexpr ScalarType k##name = ScalarType::name;                                  \
  template <>                                                                              \
  struct CppTypeToScalarType<T> : std::integral_constant<ScalarType, ScalarType::name> {}; \
  template <>                                                                              \
  struct impl::ScalarTypeToCPPType<ScalarType::name> {                                     \
    using type = T;                                                                        \
    static type t;                                                                         \
  };
CUSEAL_TORCH_EACH_TYPE(CUSEAL_TORCH_RELATE)
inline constexpr ScalarType kComplexHalf = ScalarType::ComplexHalf;
inline constexpr ScalarType kFloat8_e4m3fnuz = ScalarType::Float8_e4m3fnuz;

constexpr std::size_t elementSize(ScalarType type) {
#define CUSEAL_TORCH_SIZE(T, name, number) \
  if (type == ScalarType::name) return sizeof(T);
  CUSEAL_TORCH_EACH_TYPE(CUSEAL_TORCH_SIZE)
  return type == ScalarType::ComplexHalf ? 4 : 1;
}

constexpr bool isFloat8Type(ScalarType type) {
  return type == kFloat8_e5m2 || type == kFloat8_e4m3fn;
}
constexpr bool isReducedFloatingType(ScalarType type) {
  return type == kHalf || type == kBFloat16 || isFloat8Type(type);
}
constexpr bool isFloatingType(ScalarType type) {
  return type == kFloat || type == kDouble || isReducedFloatingType(type);
}
constexpr bool isComplexType(ScalarType type) {
  return type == kComplexFloat || type == kComplexDouble;
}
constexpr bool isIntegralType(ScalarType type, bool includes_bool = false) {
  return type <= kLong || (type >= kUInt16 && type <= kUInt64) || (includes_bool && type == kBool);
}
constexpr bool isSignedType(ScalarType type) {
  return type != kByte && type != kBool && type < kUInt16;
}

const char* toString(ScalarType type);
ScalarType promoteTypes(ScalarType first, ScalarType second);
bool canCast(ScalarType from, ScalarType to);
ScalarType get_default_dtype_as_scalartype();

inline std::ostream& operator<<(std::ostream& stream, ScalarType type) {
  return stream << toString(type);
}

}  // namespace c10

namespace caffe2 {

// What a tensor's dtype() gives.
class TypeMeta {
 public:
  constexpr TypeMeta() = default;
  static constexpr TypeMeta fromScalarType(c10::ScalarType type) { return TypeMeta(type); }
  template <class T>
  static constexpr TypeMeta Make() {
    return TypeMeta(c10::CppTypeToScalarType<T>::value);
  }

  [[nodiscard]] constexpr c10::ScalarType toScalarType() const { return type_; }
  [[nodiscard]] constexpr bool isScalarType(c10::ScalarType type) const { return type_ == type; }
  template <class T>
  [[nodiscard]] constexpr bool Match() const {
    return *this == Make<T>();
  }
  [[nodiscard]] constexpr std::size_t itemsize() const { return elementSize(type_); }
  // As C++ spells it.
  [[nodiscard]] std::string_view name() const;

  friend constexpr bool operator==(TypeMeta a, TypeMeta b) { return a.type_ == b.type_; }
  friend constexpr bool operator!=(TypeMeta a, TypeMeta b) { return a.type_ != b.type_; }
  friend constexpr bool operator==(TypeMeta a, c10::ScalarType b) { return a.type_ == b; }
  friend constexpr bool operator!=(TypeMeta a, c10::ScalarType b) { return a.type_ != b; }
  friend constexpr bool operator==(c10::ScalarType a, TypeMeta b) { return a == b.type_; }
  friend constexpr bool operator!=(c10::ScalarType a, TypeMeta b) { return a != b.type_; }
  friend std::ostream& operator<<(std::ostream& stream, TypeMeta type) {
    return stream << type.name();
  }

 private:
  constexpr explicit TypeMeta(c10::ScalarType type) : type_(type) {}

  c10::ScalarType type_ = c10::ScalarType::Undefined;
};

}  // namespace caffe2

namespace c10 {

constexpr ScalarType typeMetaToScalarType(caffe2::TypeMeta type) { return type.toScalarType(); }
constexpr caffe2::TypeMeta scalarTypeToTypeMeta(ScalarType type) {
  return caffe2::TypeMeta::fromScalarType(type);
}
inline caffe2::TypeMeta get_default_dtype() {
  return scalarTypeToTypeMeta(get_default_dtype_as_scalartype());
}

}  // namespace c10
