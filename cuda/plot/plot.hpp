// The plot kernels on a GPU, in memory that it can reach. The context must be current.
#pragma once

#include "core/plot/mining.hpp"
#include "core/plot/rearrangements.hpp"
#include "core/plot/shabal.hpp"

#include <cuseal/kit/stream.hpp>

#include <cstddef>
#include <functional>

namespace cuseal::cuda {

// Work is cut into short launches, to stay clear of a desktop's watchdog. This is called after
// each, and may throw to stop.
using AfterLaunch = std::function<void()>;

inline constexpr std::size_t plot_alignment = 16;

void shabal256(Stream stream, const shabal::Batch& batch, const AfterLaunch& after_launch);
void nonces(Stream stream, const poc2::Range& range, const AfterLaunch& after_launch);
void hits(Stream stream, const poc2::Hits& hits);
void rearrange(Stream stream, const poc2::Rearrangement& rearrangement);

std::size_t nonces_that_fill(int device_id);

}  // namespace cuseal::cuda
