#include "cpu/vectors.hpp"

#include <cuseal/kit/error.hpp>

#include <algorithm>
#include <cstdlib>
#include <string>

namespace cuseal::cpu {

int vector_bits() {
  constexpr const char* variable = "CUSEAL_MAX_VECTOR_BITS";
  const char* cap = std::getenv(variable);
  if (cap == nullptr || *cap == '\0') return supported_vector_bits();
  for (const int bits : {128, 256, 512}) {
    if (std::to_string(bits) == cap) return std::min(bits, supported_vector_bits());
  }
  refuse(variable, "must be 128, 256 or 512");
}

}  // namespace cuseal::cpu
