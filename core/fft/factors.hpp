// Which lengths have butterflies, and how they are cut up.
#pragma once

#include <cstdint>
#include <vector>

namespace cuseal::fft {

// Whether it has no prime factor above 13.
bool is_smooth(std::int64_t length);

// Of a smooth length: as few as there can be, as even as they can be, in the order of the stages.
std::vector<int> radices_of(std::int64_t length);

// As radices_of, but of the wide radices if they make fewer stages.
std::vector<int> wide_radices_of(std::int64_t length);

// Cuts a smooth length into two or more, none above `limit`, for a pass through memory each.
std::vector<int> split(std::int64_t length, int limit);

// A length from `least` on that transforms quickly.
std::int64_t next_fast_len(std::int64_t least);

}  // namespace cuseal::fft
