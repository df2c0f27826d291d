// The vectors of x86-64.
#pragma once

// For a function whose loops are worth vectorising only with `full_vector_bits` or more.
#define CUSEAL_FULL_VECTORS gnu::target("avx2,bmi2")

namespace cuseal::cpu {

inline constexpr int most_vector_bits = 512;
inline constexpr int full_vector_bits = 256;  // SSE2 cannot multiply 32-bit lanes.

inline int supported_vector_bits() {
  if (__builtin_cpu_supports("avx512f")) return 512;
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  return has_avx2 && __builtin_cpu_supports("bmi2") ? 256 : 128;
}

}  // namespace cuseal::cpu
