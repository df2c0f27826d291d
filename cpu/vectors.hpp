// Choosing the vector instructions at run time.
#pragma once

#ifdef __aarch64__
#include "cpu/processor_aarch64.hpp"
#else
#include "cpu/processor_x86_64.hpp"
#endif

namespace cuseal::cpu {

// 512 for AVX-512, 256 for AVX2, and 128 for SSE2 or NEON. CUSEAL_MAX_VECTOR_BITS in the
// environment caps it.
int vector_bits();

}  // namespace cuseal::cpu
