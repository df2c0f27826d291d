// What the instruction sets share in searching and partitioning a vector's lanes.
#pragma once

#include "cpu/vector.hpp"

#include <cuseal/kit/portable.hpp>

#include <array>
#include <cstdint>

namespace cuseal::cpu {

// All ones in each lane in which one of `Count` vectors has `wanted`.
template <int Bytes, int Count, class Word>
[[gnu::always_inline]] inline Vector<Word, Bytes> lanes_with(const Word* from, Word wanted) {
  using Words = Vector<Word, Bytes>;
  auto equal = Words::at(from).lanes == wanted;
  CUSEAL_UNROLL
  for (int i = 1; i < Count; ++i) equal |= Words::at(from + i * Words::size).lanes == wanted;
  return {reinterpret_cast<typename Words::Lanes>(equal)};
}

// Stores a word at `low`, which then rises, if it is below the pivot, and else below `high`, which
// falls. It overwrites a word at each.
template <class Word>
[[gnu::always_inline]] inline void split_one(const Word* from, Word pivot, Word*& low,
                                             Word*& high) {
  const Word word = *from;
  *low = high[-1] = word;
  const std::int64_t is_below = word < pivot ? 1 : 0;
  low += is_below;
  high += is_below - 1;
}

// For each mask of lanes, the permutation of a vector's parts that puts those lanes first.
template <class Index, int Parts, int Lanes>
alignas(Parts * sizeof(Index)) inline constexpr auto set_lanes_first = [] {
  std::array<std::array<Index, Parts>, 1 << Lanes> orders{};
  for (int mask = 0; mask < 1 << Lanes; ++mask) {
    int place = 0;
    for (const int wanted : {1, 0}) {
      for (int part = 0; part < Parts; ++part) {
        if ((mask >> (part * Lanes / Parts) & 1) == wanted) orders[mask][place++] = part;
      }
    }
  }
  return orders;
}();

}  // namespace cuseal::cpu
