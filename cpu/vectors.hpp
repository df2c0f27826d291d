// Choosing the vector instructions at run time.
#pragma once

namespace cuseal::cpu {

// 512 for AVX-512, 256 for AVX2, else 128. CUSEAL_MAX_VECTOR_BITS in the environment caps it.
int vector_bits();

}  // namespace cuseal::cpu
