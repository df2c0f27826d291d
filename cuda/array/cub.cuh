// Calling CUB's device-wide algorithms.
#pragma once

#include <cuseal/kit/driver.hpp>
#include <cuseal/kit/scratch.hpp>

#include <cub/version.cuh>

#include <algorithm>
#include <cstdint>

namespace cuseal::cuda {

// `algorithm(scratch, bytes)` is called once to size its scratch, and once to run.
template <class Algorithm>
void run_cub(Stream stream, std::int64_t size, const Algorithm& algorithm) {
  if (CUB_VERSION < 200700 && size > INT32_MAX) {
    throw Error(CUSEAL_UNSUPPORTED, "2^31 elements or more need a build with CUDA 12.8 or later");
  }
  std::size_t bytes = 0;
  check(algorithm(nullptr, bytes), "sizing scratch memory");
  const Scratch<char> scratch(stream, std::max<std::size_t>(bytes, 1));
  check(algorithm(scratch.data(), bytes), "launching a kernel");
}

}  // namespace cuseal::cuda
