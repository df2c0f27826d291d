// The ways to sort, among which sort.cu and top_k.cu choose.
#pragma once

#include "core/array/jobs.hpp"

#include <cuseal/kit/stream.hpp>

namespace cuseal::cuda {

inline constexpr std::int64_t longest_merge_sort = 4096;

// Inside blocks, along any axis. The outputs' lines hold the first `kept` elements.
void merge_sort(Stream stream, const array::Sort& job, int kept);

// Contiguous lines of any length, with values of 4 or 8 bytes if any.
void radix_sort(Stream stream, const array::Sort& job);

}  // namespace cuseal::cuda
