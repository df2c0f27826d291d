// Chooses the kernel for each job. Each precision has a file that instantiates this, so that a
// process loads only the kernels that it uses.
#pragma once

#include "cuda/fft/fft.hpp"
#include "cuda/fft/tiling.hpp"
#include "cuda/runtime/devices.hpp"

#include <cuseal/kit/driver.hpp>

namespace cuseal::cuda {

// From tiles.cuh and runtime/launch.cuh. The tests define them for the host instead.
template <class Real, bool IsWide, bool Filters>
void launch_tiles(Stream stream, const Tiling<Real>& tiling);
template <class Step>
void for_each_index(Stream stream, std::int64_t count, const Step& step);

inline std::size_t most_shared_bytes(int device_id) {
  return device_attribute(device_id, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
}

template <class Job>
struct SweepOne {
  Job job;
  Divisor by_inner;
  Divisor by_items;

  __device__ void operator()(std::int64_t index) const {
    if (index <= INT32_MAX) {
      const auto [row_and_item, inner] = by_inner(index);
      const auto [row, item] = by_items(row_and_item);
      return job(row, item, inner);
    }
    job(index / job.inner / job.items, index / job.inner % job.items, index % job.inner);
  }
};

template <class Real>
fft::Capacity Fft<Real>::capacity(int device_id) {
  return capacity_of(most_shared_bytes(device_id), sizeof(fft::Complex<Real>));
}

template <class Real>
void Fft<Real>::run(Stream stream, const fft::Pass<Real>& pass) {
  const int device_id = stream.device_id();
  const Tiling<Real> tiling = tiling_of(
      pass, {static_cast<unsigned>(multiprocessors(device_id)), most_shared_bytes(device_id)});
  const bool filters = pass.filters();
  if constexpr (std::is_same_v<Real, float>) {
    if (pass.schedule.is_wide) {
      return filters ? launch_tiles<Real, true, true>(stream, tiling)
                     : launch_tiles<Real, true, false>(stream, tiling);
    }
  }
  filters ? launch_tiles<Real, false, true>(stream, tiling)
          : launch_tiles<Real, false, false>(stream, tiling);
}

template <class Real>
void Fft<Real>::run(Stream stream, const fft::SweepJob<Real>& any) {
  std::visit(
      [&]<class Job>(const Job& job) {
        for_each_index(stream, job.size(),
                       SweepOne<Job>{job, Divisor(job.inner), Divisor(job.items)});
      },
      any);
}

}  // namespace cuseal::cuda
