// The processor's `Vectors`, which runs a loop with its best instructions.
#pragma once

#ifdef __aarch64__
#include "cpu/array/vectors_aarch64.hpp"
#else
#include "cpu/array/vectors_x86_64.hpp"
#endif

namespace cuseal::cpu {

inline constexpr int cache_line = 64;  // Bytes.

}  // namespace cuseal::cpu

// Before a loop in which no step reads what another writes.
#ifdef __clang__
#define CUSEAL_INDEPENDENT_STEPS _Pragma("clang loop vectorize(assume_safety)")
#else
#define CUSEAL_INDEPENDENT_STEPS _Pragma("GCC ivdep")
#endif
