// Shabal-256: the one definition of its round, for a GPU thread, a CPU word or a vector of lanes.
#pragma once

#include <cuseal/kit/portable.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace cuseal::shabal {

inline constexpr int block_words = 16;
inline constexpr int digest_words = 8;
inline constexpr std::size_t block_bytes = 64;
inline constexpr std::size_t digest_bytes = 32;
inline constexpr std::uint32_t end_marker = 0x80;  // The byte after a message; zeros follow it.
inline constexpr int last_block_rounds = 4;

template <class Word>
using Block = std::array<Word, block_words>;
template <class Word>
using Digest = std::array<Word, digest_words>;

// The round's steps in plain C++.
template <class Lanes>
struct PlainOps {
  using Word = Lanes;

  template <int Bits>
  static CUSEAL_INLINE constexpr Word rotate(Word x) {
    return (x << Bits) | (x >> (32 - Bits));
  }
  static CUSEAL_INLINE constexpr Word times3(Word x) { return x + x + x; }
  static CUSEAL_INLINE constexpr Word times5(Word x) { return x + (x << 2); }
  // `late` is the operand that the previous step has only just produced.
  static CUSEAL_INLINE constexpr Word xor3(Word late, Word x, Word y) { return late ^ (x ^ y); }
  static CUSEAL_INLINE constexpr Word xor_and_not(Word x, Word y, Word z) { return x ^ (y & ~z); }
  static CUSEAL_INLINE constexpr Word xnor(Word x, Word y) { return ~(x ^ y); }
  static CUSEAL_INLINE constexpr void before_step(const Word*& /*message*/) {}
};

// The same, for a machine whose `logic` evaluates any truth table of three inputs in one
// instruction. Left to themselves, compilers regroup the XORs and spend more.
template <class Machine, class Word = typename Machine::Word>
struct TernaryOps : PlainOps<Word> {
  static CUSEAL_INLINE Word xor3(Word late, Word x, Word y) {
    return Machine::template logic<Tables::xor3(first, second, third)>(late, x, y);
  }
  static CUSEAL_INLINE Word xor_and_not(Word x, Word y, Word z) {
    return Machine::template logic<Tables::xor_and_not(first, second, third)>(x, y, z);
  }
  static CUSEAL_INLINE Word xnor(Word x, Word y) {
    return Machine::template logic<Tables::xnor(first, second)>(x, y, y);
  }

 private:
  // A function's truth table is its value on these three bytes.
  using Tables = PlainOps<std::uint8_t>;
  static constexpr std::uint8_t first = 0xf0, second = 0xcc, third = 0xaa;
};

template <class Word>
struct State {
  std::array<Word, 12> a;
  std::array<Word, 16> b;
  std::array<Word, 16> c;
};

// Every loop unrolls, so all indices are constants and the state lives in registers.
template <class Ops, class Word = typename Ops::Word>
CUSEAL_INLINE constexpr void round(State<Word>& state, const Word* m, std::uint64_t counter) {
  auto& [a, b, c] = state;
  CUSEAL_UNROLL
  for (int i = 0; i < 16; ++i) b[i] = Ops::template rotate<17>(b[i] + m[i]);
  a[0] ^= static_cast<std::uint32_t>(counter);
  a[1] ^= static_cast<std::uint32_t>(counter >> 32);

  CUSEAL_UNROLL
  for (int t = 0; t < 48; ++t) {
    Ops::before_step(m);
    const Word previous = Ops::times5(Ops::template rotate<15>(a[(t + 11) % 12]));
    const Word u = Ops::times3(Ops::xor3(previous, a[t % 12], c[(56 - t) % 16]));
    const Word feedback = Ops::xor_and_not(m[t % 16], b[(t + 9) % 16], b[(t + 6) % 16]);
    a[t % 12] = Ops::xor3(u, b[(t + 13) % 16], feedback);
    b[t % 16] = Ops::xnor(Ops::template rotate<1>(b[t % 16]), a[t % 12]);
  }

  CUSEAL_UNROLL
  for (int i = 0; i < 12; ++i) a[i] += c[(i + 3) % 16] + c[(i + 11) % 16] + c[(i + 15) % 16];
  CUSEAL_UNROLL
  for (int i = 0; i < 16; ++i) {
    const Word difference = c[i] - m[i];
    c[i] = b[i];
    b[i] = difference;
  }
}

// The state before the first block, in every lane.
template <class Word>
CUSEAL_INLINE State<Word> initial_state() {
  constexpr State<std::uint32_t> constant = [] {
    State<std::uint32_t> state{};
    for (const int prefix : {0, 1}) {
      Block<std::uint32_t> block{};
      for (int i = 0; i < block_words; ++i) block[i] = 256 + block_words * prefix + i;
      round<PlainOps<std::uint32_t>>(state, block.data(), prefix - 1);
    }
    return state;
  }();

  State<Word> state{};
  CUSEAL_UNROLL
  for (int i = 0; i < 16; ++i) {
    state.a[i % 12] |= constant.a[i % 12];
    state.b[i] |= constant.b[i];
    state.c[i] |= constant.c[i];
  }
  return state;
}

// Valid once the last block has had its four rounds.
template <class Word>
CUSEAL_INLINE Digest<Word> digest_of(const State<Word>& state) {
  Digest<Word> digest{};
  CUSEAL_UNROLL
  for (int i = 0; i < digest_words; ++i) digest[i] = state.c[8 + i];
  return digest;
}

// Rounds count from 0, and a message of `full_blocks` takes this many.
template <class Count>
CUSEAL_INLINE constexpr Count round_count(Count full_blocks) {
  return full_blocks + last_block_rounds;
}

// The counter W of a round: it stops at the last block.
template <class Count>
CUSEAL_INLINE constexpr Count counter_of(Count round_index, Count full_blocks) {
  return (round_index < full_blocks ? round_index : full_blocks) + 1;
}

// `count` messages of `length` bytes, back to back, and room for their digests.
struct Batch {
  const std::uint8_t* messages;
  std::uint8_t* digests;
  std::size_t count;
  std::size_t length;

  [[nodiscard]] CUSEAL_INLINE std::size_t full_blocks() const { return length / block_bytes; }

  [[nodiscard]] CUSEAL_INLINE Batch slice(std::size_t first, std::size_t most) const {
    return {messages + first * length, digests + first * digest_bytes,
            most < count - first ? most : count - first, length};
  }

  // What is left of a message after its full blocks, padded.
  [[nodiscard]] CUSEAL_INLINE Block<std::uint32_t> last_block(std::size_t message) const {
    const std::size_t rest = length % block_bytes;
    const std::uint8_t* bytes = messages + (message + 1) * length - rest;
    Block<std::uint32_t> block{};
    CUSEAL_UNROLL
    for (std::size_t i = 0; i < block_bytes; ++i) {
      const std::uint32_t padding = i == rest ? end_marker : 0;
      block[i / 4] |= (i < rest ? bytes[i] : padding) << (i % 4 * 8);
    }
    return block;
  }
};

}  // namespace cuseal::shabal
