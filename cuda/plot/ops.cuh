// The instructions that Shabal's round uses on a GPU.
#pragma once

#include "core/plot/shabal.hpp"

#include <cstdint>

namespace cuseal::cuda {

struct Lop3 {
  using Word = std::uint32_t;

  template <int Table>
  static CUSEAL_INLINE Word logic(Word x, Word y, Word z) {
    asm("lop3.b32 %0, %0, %1, %2, %3;" : "+r"(x) : "r"(y), "r"(z), "n"(Table));
    return x;
  }
};

// The logic pipe is the bottleneck, so multiplications stay multiplications: they have their own.
struct ShabalOps : shabal::TernaryOps<Lop3> {
  template <int Bits>
  static CUSEAL_INLINE Word rotate(Word x) {
    asm("shf.l.wrap.b32 %0, %0, %0, %1;" : "+r"(x) : "n"(Bits));
    return x;
  }
  static CUSEAL_INLINE Word times3(Word x) { return x * 3; }
  static CUSEAL_INLINE Word times5(Word x) { return x * 5; }
};

using Block = shabal::Block<std::uint32_t>;
using Digest = shabal::Digest<std::uint32_t>;
using State = shabal::State<std::uint32_t>;

}  // namespace cuseal::cuda
