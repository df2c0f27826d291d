#include "cpu/vectors.hpp"

#include <cuseal/kit/error.hpp>

#include <algorithm>
#include <cstdlib>
#include <string>

namespace cuseal::cpu {
namespace {

int widest_supported() {
  if (__builtin_cpu_supports("avx512f")) return 512;
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  return has_avx2 && __builtin_cpu_supports("bmi2") ? 256 : 128;
}

}  // namespace

int vector_bits() {
  constexpr const char* variable = "CUSEAL_MAX_VECTOR_BITS";
  const char* cap = std::getenv(variable);
  if (cap == nullptr || *cap == '\0') return widest_supported();
  for (const int bits : {128, 256, 512}) {
    if (std::to_string(bits) == cap) return std::min(bits, widest_supported());
  }
  refuse(variable, "must be 128, 256 or 512");
}

}  // namespace cuseal::cpu
