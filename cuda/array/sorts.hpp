// The ways to sort, among which sort.cpp and top_k.cu choose.
#pragma once

#include "core/array/jobs.hpp"

#include <cuseal/kit/stream.hpp>

namespace cuseal::cuda {

inline constexpr std::int64_t longest_merge_sort = 4096;

// Inside blocks, along any axis. The outputs' lines hold the first `kept` elements.
void merge_sort(Stream stream, const array::Sort& job, int kept);

// Contiguous lines of any length, with values of 4 or 8 bytes if any.
void radix_sort(Stream stream, const array::Sort& job);

// For a sort by indices, which count from the start of their row. With no `from`, it copies them.
void find_segments(Stream stream, const array::Segments& segments, const std::int64_t* sources,
                   std::uint32_t* found);
void gather(Stream stream, const array::Lines& rows, const std::int64_t* sources, std::size_t bytes,
            const void* from, void* to);

}  // namespace cuseal::cuda
