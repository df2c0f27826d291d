#include "dtype.hpp"

#include <cuseal/kit/dtype.hpp>

#include <array>
#include <utility>

namespace cuseal::caller {

std::vector<cuseal_dtype> all_dtypes() {
  std::vector<cuseal_dtype> all{
      {CUSEAL_BOOL, 8, 1}, {CUSEAL_FLOAT8_E4M3FN, 8, 1}, {CUSEAL_FLOAT8_E5M2, 8, 1}};
  for (const std::uint8_t code :
       {CUSEAL_FLOAT, CUSEAL_INT, CUSEAL_UINT, CUSEAL_COMPLEX, CUSEAL_BFLOAT}) {
    for (const std::uint8_t bits : {8, 16, 32, 64, 128}) all.push_back({code, bits, 1});
  }
  return all;
}

std::optional<cuseal_dtype> dtype_named(std::string_view name) {
  for (const cuseal_dtype dtype : all_dtypes()) {
    if (describe(dtype) == name) return dtype;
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

std::string_view format_of(cuseal_dtype dtype) {
  constexpr std::array<std::pair<std::string_view, int>, 14> sizes{{{"?", 1},
                                                                    {"b", 1},
                                                                    {"B", 1},
                                                                    {"h", 2},
                                                                    {"H", 2},
                                                                    {"e", 2},
                                                                    {"i", 4},
                                                                    {"I", 4},
                                                                    {"f", 4},
                                                                    {"l", 8},
                                                                    {"L", 8},
                                                                    {"d", 8},
                                                                    {"Zf", 8},
                                                                    {"Zd", 16}}};
  for (const auto& [format, bytes] : sizes) {
    if (dtype_of_format(format, bytes) == dtype) return format;
  }
  return {};
}

}  // namespace cuseal::caller
