// Sorting plain integers, to which every other sort is reduced.
#pragma once

#include "cpu/array/vectors_x86_64.hpp"
#include "cpu/stream.hpp"

#include <cstdint>

namespace cuseal::cpu {

// Sorts `count` rows of int32_t or int64_t. `spare` holds one. The stream's threads share a long
// row.
template <class Word>
void quicksort(const Stream& stream, const Vectors& vectors, Word* words, Word* spare,
               std::int64_t length, std::int64_t count);

}  // namespace cuseal::cpu
