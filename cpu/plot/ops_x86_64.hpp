// Shabal's steps for x86 vectors.
#pragma once

#include "core/plot/shabal.hpp"

namespace cuseal::cpu {

// Keeps the steps in the order written. GCC otherwise merges rotations, regroups the XORs and
// spills the serial chain to the stack, which nearly halves the speed.
template <class Ops>
struct InOrder : Ops {
  using Word = typename Ops::Word;

  template <int Bits>
  static CUSEAL_INLINE Word rotate(Word x) {
    return pinned(Ops::template rotate<Bits>(x));
  }
  static CUSEAL_INLINE Word xnor(Word x, Word y) { return pinned(Ops::xnor(x, y)); }

  static CUSEAL_INLINE Word pinned(Word x) {
    asm volatile("" : "+v"(x));
    return x;
  }
};

// With logic of two inputs, the XOR that does not wait for the previous step goes first.
template <class Word>
struct BinaryOps : InOrder<shabal::PlainOps<Word>> {
  static CUSEAL_INLINE Word xor3(Word late, Word x, Word y) {
    return BinaryOps::pinned(late ^ BinaryOps::pinned(x ^ y));
  }
};

}  // namespace cuseal::cpu
