// Dtypes, devices and scalars: their names, and how they combine.
#include "tensors.hpp"

#include <ATen/Dispatch.h>
#include <cuseal/kit/dtype.hpp>

#include <charconv>

namespace cuseal::pytorch {

namespace {

constexpr std::uint8_t code_of(ScalarType type) {
  if (type == c10::kBool) return CUSEAL_BOOL;
  if (type == c10::kBFloat16) return CUSEAL_BFLOAT;
  if (type == c10::kFloat8_e4m3fn) return CUSEAL_FLOAT8_E4M3FN;
  if (type == c10::kFloat8_e5m2) return CUSEAL_FLOAT8_E5M2;
  if (isComplexType(type)) return CUSEAL_COMPLEX;
  if (isFloatingType(type)) return CUSEAL_FLOAT;
  return isSignedType(type) ? CUSEAL_INT : CUSEAL_UINT;
}

consteval cuseal_dtype dlpack_type(ScalarType type) {
  return {code_of(type), static_cast<std::uint8_t>(8 * elementSize(type)), 1};
}

}  // namespace

cuseal_dtype to_dlpack(ScalarType type) {
#define CUSEAL_TORCH_TO_DLPACK(T, name, number) \
  if (type == c10::k##name) return dlpack_type(c10::k##name);
  CUSEAL_TORCH_EACH_TYPE(CUSEAL_TORCH_TO_DLPACK)
  AT_ERROR("no tensor can have the type ", type);
}

ScalarType from_dlpack(cuseal_dtype dtype) {
#define CUSEAL_TORCH_FROM_DLPACK(T, name, number) \
  if (dtype == dlpack_type(c10::k##name)) return c10::k##name;
  CUSEAL_TORCH_EACH_TYPE(CUSEAL_TORCH_FROM_DLPACK)
  return ScalarType::Undefined;
}

}  // namespace cuseal::pytorch

namespace c10 {
namespace {

// Bools, integers, floats and complex numbers, in that order.
int category_of(ScalarType type) {
  return isComplexType(type) ? 3 : isFloatingType(type) ? 2 : type == kBool ? 0 : 1;
}

template <class T>
bool holds(ScalarType kind, std::int64_t integer, double real, double imaginary) {
  using Part = typename scalar_value_type<T>::type;
  using Limits = std::numeric_limits<Part>;
  const auto is_in_range = [](double number) {
    if (!std::isfinite(number))
      return Limits::has_infinity || (Limits::has_quiet_NaN && std::isnan(number));
    return number >= static_cast<double>(Limits::lowest()) &&
           number <= static_cast<double>(Limits::max());
  };
  if constexpr (std::is_same_v<T, bool>) {
    return true;
  } else if constexpr (std::is_integral_v<T>) {
    if (kind != kLong) return is_in_range(real) && imaginary == 0;
    // A negative number wraps around, so that -1 sets every bit.
    if (std::is_unsigned_v<T> && integer < 0)
      return 0 - static_cast<std::uint64_t>(integer) <= Limits::max();
    return std::in_range<T>(integer);
  } else {
    return is_in_range(real) && (is_complex<T>::value ? is_in_range(imaginary) : imaginary == 0);
  }
}

}  // namespace

const char* toString(ScalarType type) {
#define CUSEAL_TORCH_NAME(T, name, number) \
  if (type == k##name) return #name;
  CUSEAL_TORCH_EACH_TYPE(CUSEAL_TORCH_NAME)
  return "Undefined";
}

bool canCast(ScalarType from, ScalarType to) { return category_of(from) <= category_of(to); }

ScalarType promoteTypes(ScalarType first, ScalarType second) {
  if (first == second) return first;
  if (category_of(first) > category_of(second)) std::swap(first, second);
  const auto is_wide_unsigned = [](ScalarType type) { return type >= kUInt16; };
  TORCH_CHECK(
      !isFloat8Type(first) && !isFloat8Type(second) &&
          (isFloatingType(second) || (!is_wide_unsigned(first) && !is_wide_unsigned(second))),
      "Promotion is not supported for ", first, " and ", second);
  if (first == kDouble && second == kComplexFloat) return kComplexDouble;
  if (category_of(first) < category_of(second)) return second;
  if (elementSize(first) == elementSize(second)) return isFloatingType(first) ? kFloat : kShort;
  return elementSize(first) > elementSize(second) ? first : second;
}

void Scalar::require_fit(ScalarType type) const {
#define CUSEAL_TORCH_REQUIRE_FIT(T, name, number)                               \
  TORCH_CHECK(type != k##name || holds<T>(type_, integer_, real_, imaginary_),  \
              "value cannot be converted to type ", scalarTypeToTypeMeta(type), \
              " without overflow")
    CUSEAL_TORCH_EACH_TYPE(CUSEAL_TORCH_REQUIRE_FIT)}

Scalar Scalar::operator-() const {
  TORCH_CHECK(!isBoolean(), "a bool cannot be negated");
  if (isComplex()) return -toComplexDouble();
  return isIntegral() ? Scalar(0 - static_cast<std::uint64_t>(integer_)) : Scalar(-real_);
}

std::ostream& operator<<(std::ostream& stream, const Scalar& number) {
  if (number.isComplex()) return stream << number.toComplexDouble();
  return number.isIntegral(true) ? stream << number.integer_ : stream << number.real_;
}

std::string DeviceTypeName(DeviceType type, bool is_lower_case) {
  if (type == kCPU) return is_lower_case ? "cpu" : "CPU";
  if (type == kCUDA) return is_lower_case ? "cuda" : "CUDA";
  return type == kMeta ? "meta" : c10::str("device type ", static_cast<int>(type));
}

Device::Device(const std::string& name) : Device(kCPU) {
  const std::size_t colon = std::min(name.find(':'), name.size());
  const std::string kind = name.substr(0, colon);
  type_ = kind == "cuda" ? kCUDA : kind == "meta" ? kMeta : kCPU;
  const char* end = name.data() + name.size();
  const bool has_valid_index =
      colon == name.size() ||
      (std::from_chars(&name[colon + 1], end, index_).ptr == end && has_index());
  TORCH_CHECK(kind == DeviceTypeName(type_, true) && has_valid_index,
              "Expected a device such as cpu or cuda:0, not '", name, "'");
}

std::string Device::str() const {
  return DeviceTypeName(type_, true) + (has_index() ? ":" + std::to_string(index_) : "");
}

std::ostream& operator<<(std::ostream& stream, MemoryFormat format) {
  constexpr std::array names{"Contiguous", "Preserve", "ChannelsLast", "ChannelsLast3d"};
  return stream << names.at(static_cast<int>(format));
}

std::ostream& operator<<(std::ostream& stream, Layout layout) {
  return stream << (layout == kStrided ? "Strided" : "Sparse");
}

std::int64_t maybe_wrap_dim(std::int64_t axis, std::int64_t rank) {
  rank = std::max<std::int64_t>(rank, 1);
  TORCH_CHECK_INDEX(axis >= -rank && axis < rank,
                    "Dimension out of range (expected to be in range of [", -rank, ", ", rank - 1,
                    "], but got ", axis, ")");
  return axis < 0 ? axis + rank : axis;
}

}  // namespace c10

std::string_view caffe2::TypeMeta::name() const {
#define CUSEAL_TORCH_SPELL(T, name, number) \
  if (type_ == c10::k##name) spelled = #T;
  std::string_view spelled = "nullptr (uninitialized)";
  CUSEAL_TORCH_EACH_TYPE(CUSEAL_TORCH_SPELL)
  return spelled.substr(spelled.starts_with("::std::") ? 7 : spelled.find_first_not_of(':'));
}

void at::detail::refuse_dispatch(const char* name, c10::ScalarType type) {
  throw NotImplementedError(str('"', name, "\" not implemented for '", type, "'"));
}
