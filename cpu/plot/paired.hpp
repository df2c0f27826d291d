// Two vectors as one word. A step of Shabal is a chain of seven instructions that each wait for the
// last, so a second chain beside it fills the idle units.
#pragma once

#include <cuseal/kit/portable.hpp>

#include <cstdint>

namespace cuseal::cpu {

template <class Half>
struct Pair {
  Half low;
  Half high;

  CUSEAL_INLINE Pair operator+(Pair x) const { return {low + x.low, high + x.high}; }
  CUSEAL_INLINE Pair operator-(Pair x) const { return {low - x.low, high - x.high}; }
  CUSEAL_INLINE Pair operator^(Pair x) const { return {low ^ x.low, high ^ x.high}; }
  CUSEAL_INLINE Pair operator|(std::uint32_t x) const { return {low | x, high | x}; }
  CUSEAL_INLINE void operator+=(Pair x) { *this = *this + x; }
  CUSEAL_INLINE void operator|=(std::uint32_t x) { *this = *this | x; }
  CUSEAL_INLINE void operator^=(std::uint32_t x) { *this = {low ^ x, high ^ x}; }
};

template <class Ops>
struct PairedOps {
  using Word = Pair<typename Ops::Word>;

  template <int Bits>
  static CUSEAL_INLINE Word rotate(Word x) {
    return each<Ops::template rotate<Bits>>(x);
  }
  static CUSEAL_INLINE Word times3(Word x) { return each<Ops::times3>(x); }
  static CUSEAL_INLINE Word times5(Word x) { return each<Ops::times5>(x); }
  static CUSEAL_INLINE Word xor3(Word x, Word y, Word z) { return each<Ops::xor3>(x, y, z); }
  static CUSEAL_INLINE Word xor_and_not(Word x, Word y, Word z) {
    return each<Ops::xor_and_not>(x, y, z);
  }
  static CUSEAL_INLINE Word xnor(Word x, Word y) { return each<Ops::xnor>(x, y); }

  // Registers are short, and the compiler would copy the message to the stack to save reading it.
  static CUSEAL_INLINE void before_step(const Word*& message) { asm volatile("" : "+r"(message)); }

 private:
  template <auto Step, class... Words>
  static CUSEAL_INLINE Word each(Words... words) {
    return {Step(words.low...), Step(words.high...)};
  }
};

}  // namespace cuseal::cpu
