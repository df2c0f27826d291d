// Sorting plain integers, to which every other sort is reduced.
#pragma once

#include "cpu/array/vectors_x86_64.hpp"
#include "cpu/stream.hpp"

#include <cstdint>

namespace cuseal::cpu {

// For int32_t and int64_t. `spare` is as long as `words`. The stream's threads share a long sort.
template <class Word>
void quicksort(const Stream& stream, const Vectors& vectors, Word* words, Word* spare, std::int64_t size);

}  // namespace cuseal::cpu
