// Compaction and unique. CUB's run-length encoder counts in int, so both use its selection.
#include "core/array/order.hpp"
#include "cuda/array/array.hpp"
#include "cuda/array/cub.cuh"
#include "cuda/runtime/launch.cuh"

#include <thrust/iterator/counting_iterator.h>
#include <cub/device/device_select.cuh>

namespace cuseal::cuda {
namespace {

template <class Bits>
struct StartsRun {
  array::Order<Bits> order;
  const Bits* sorted;

  __device__ bool operator()(std::int64_t i) const {
    return i == 0 || order.rank(sorted[i]) != order.rank(sorted[i - 1]);
  }
};

template <class Bits>
struct DescribeRun {
  array::Unique job;
  const Bits* sorted;
  const std::int64_t* starts;

  __device__ void operator()(std::int64_t run) const {
    const std::int64_t runs = *job.count;
    if (run >= runs) return;
    static_cast<Bits*>(job.values)[run] = sorted[starts[run]];
    if (job.counts != nullptr)
      job.counts[run] = (run + 1 < runs ? starts[run + 1] : job.size) - starts[run];
  }
};

}  // namespace

void run(Stream stream, const array::Compress& job) {
  array::with_width(job.element_bytes, [&]<class Bits>(Bits) {
    run_cub(stream, job.size, [&](void* scratch, std::size_t& bytes) {
      return cub::DeviceSelect::Flagged(scratch, bytes, static_cast<const Bits*>(job.in), job.mask,
                                        static_cast<Bits*>(job.out), job.count, job.size, stream);
    });
  });
}

void run(Stream stream, const array::Unique& job) {
  array::with_width(job.dtype.bits / 8, [&]<class Bits>(Bits) {
    const Scratch<Bits> sorted(stream, job.size, "sorting");
    run(stream, array::Sort{{job.size, job.size}, job.dtype, false, job.in, sorted.data()});
    const Scratch<std::int64_t> starts(stream, job.size, "finding the runs");
    const StartsRun<Bits> starts_run{array::Order<Bits>::for_sorting(job.dtype, false),
                                     sorted.data()};
    run_cub(stream, job.size, [&](void* scratch, std::size_t& bytes) {
      return cub::DeviceSelect::If(scratch, bytes, thrust::counting_iterator<std::int64_t>(0),
                                   starts.data(), job.count, job.size, starts_run, stream);
    });
    for_each_index(stream, job.size, DescribeRun<Bits>{job, sorted.data(), starts.data()});
  });
}

}  // namespace cuseal::cuda
