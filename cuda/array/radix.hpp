// Sorting one long segment.
#pragma once

#include "core/array/jobs.hpp"

#include <cuseal/kit/stream.hpp>

namespace cuseal::cuda {

// Looks at the lowest `key_bytes` bytes of each key, which must be an even number.
void radix_sort(Stream stream, const array::Sort& job, int key_bytes);

}  // namespace cuseal::cuda
