#include "dtype.hpp"

#include <cuseal/kit/dtype.hpp>

namespace cuseal::python {

std::optional<cuseal_dtype> dtype_named(std::string_view name) {
  for (const std::uint8_t code :
       {CUSEAL_INT, CUSEAL_UINT, CUSEAL_FLOAT, CUSEAL_BFLOAT, CUSEAL_COMPLEX, CUSEAL_BOOL}) {
    for (const std::uint8_t bits : {8, 16, 32, 64, 128}) {
      if (const cuseal_dtype dtype{code, bits, 1}; describe(dtype) == name) return dtype;
    }
  }
  return std::nullopt;
}

std::optional<cuseal_dtype> dtype_of_format(std::string_view format, std::size_t bytes) {
  const auto is_one_of = [&](std::string_view codes) {
    return format.size() == 1 && codes.find(format[0]) != std::string_view::npos;
  };
  const auto with = [&](int code) {
    return cuseal_dtype{static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * bytes), 1};
  };
  if (is_one_of("efd")) return with(CUSEAL_FLOAT);
  if (is_one_of("bhilqn")) return with(CUSEAL_INT);
  if (is_one_of("BHILQNc")) return with(CUSEAL_UINT);
  if (format == "?") return with(CUSEAL_BOOL);
  if (format == "Zf" || format == "Zd") return with(CUSEAL_COMPLEX);
  return std::nullopt;
}

}  // namespace cuseal::python
