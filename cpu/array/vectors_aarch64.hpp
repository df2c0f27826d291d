// NEON, in the terms of vectors_x86_64.hpp.
#pragma once

#include "cpu/array/lanes.hpp"

#include <arm_neon.h>

#include <cstdint>

namespace cuseal::cpu {

struct Neon {
  static constexpr int bytes = 16;
  static constexpr int match_bits = 4;
  static constexpr int most_rows = 16;
  template <class Word>
  static constexpr int split_lanes = bytes / sizeof(Word);

  template <class Word>
  static void split(const Word* from, Word pivot, Word*& low, Word*& high) {
    using Words = Vector<Word, bytes>;
    const auto words = Words::at(from).lanes;
    // One sum gives both: the mask of the lanes in its low four bits, and above that their count.
    unsigned sum = 0;
    if constexpr (sizeof(Word) == 4) {
      sum = vaddvq_u32(reinterpret_cast<uint32x4_t>(words < pivot) & uint32x4_t{17, 18, 20, 24});
    } else {
      sum = vaddvq_u64(reinterpret_cast<uint64x2_t>(words < pivot) & uint64x2_t{17, 18});
    }
    const auto& order = set_lanes_first<std::uint8_t, bytes, Words::size>[sum % 16];
    const Vector<std::uint8_t, bytes> parted{
        vqtbl1q_u8(reinterpret_cast<uint8x16_t>(words), vld1q_u8(order.data()))};
    parted.store(low);
    parted.store(high - Words::size);
    const std::int64_t count = sum / 16;
    low += count;
    high += count - Words::size;
  }

  template <int Count, class Word>
  static std::uint64_t matches(const Word* from, Word wanted) {
    const auto equal = reinterpret_cast<uint16x8_t>(lanes_with<bytes, Count>(from, wanted).lanes);
    return vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16(equal, 4)), 0);
  }

  template <class Body>
  [[gnu::flatten]] static auto run(const Body& body) {
    return body(Neon());
  }
};

struct Vectors {
  template <class Body>
  auto choose(const Body& body) const {
    return body(Neon());
  }

  template <class Body>
  auto run(const Body& body) const {  // NOLINT(modernize-use-nodiscard): it may give nothing.
    return Neon::run(body);
  }
};

}  // namespace cuseal::cpu
