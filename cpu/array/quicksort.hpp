// Sorting plain integers, to which every other sort is reduced.
#pragma once

#include "cpu/array/vectors.hpp"
#include "cpu/stream.hpp"

#include <cstdint>
#include <type_traits>

namespace cuseal::cpu {

// Sorts `count` rows of int32_t or int64_t. The stream's threads share a long row.
template <class Word>
void quicksort(const Stream& stream, const Vectors& vectors, Word* words, std::int64_t length,
               std::int64_t count);

// The word that a sort would put at `place`. It leaves the others in disorder.
template <class Word>
Word quickselect(const Vectors& vectors, Word* words, std::int64_t length, std::int64_t place);

// A rank with these bits flipped keeps its order as this word.
template <class Rank>
struct SignedRank {
  using Word = std::conditional_t<sizeof(Rank) == 8, std::int64_t, std::int32_t>;
  static constexpr Rank flip = sizeof(Rank) == sizeof(Word) ? Rank{1} << (8 * sizeof(Rank) - 1) : 0;
};

}  // namespace cuseal::cpu
