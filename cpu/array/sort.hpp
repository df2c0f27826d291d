// Sorting, for top_k.cpp.
#pragma once

#include "core/array/jobs.hpp"
#include "cpu/stream.hpp"

namespace cuseal::cpu {

// The outputs' lines hold the first `kept` elements. With fewer than all, the job gives indices.
void sort(const Stream& stream, const array::Sort& job, std::int64_t kept);

}  // namespace cuseal::cpu
