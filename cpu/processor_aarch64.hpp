// The vectors of Arm, where every processor has NEON.
#pragma once

#define CUSEAL_FULL_VECTORS

namespace cuseal::cpu {

inline constexpr int most_vector_bits = 128;
inline constexpr int full_vector_bits = 128;

inline int supported_vector_bits() { return 128; }

}  // namespace cuseal::cpu
