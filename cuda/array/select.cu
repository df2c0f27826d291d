// Compaction and unique. CUB's run-length encoder counts in int, so both use its selection.
#include "core/array/order.hpp"
#include "cuda/array/array.hpp"
#include "cuda/array/cub.cuh"
#include "cuda/runtime/launch.cuh"

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <cub/device/device_select.cuh>

namespace cuseal::cuda {
namespace {

// Where an item goes, after those of the earlier parts.
struct After {
  const std::int64_t* earlier;  // NULL for the first part.

  __device__ std::int64_t operator()(std::int64_t place) const {
    return earlier == nullptr ? place : place + *earlier;
  }
};

struct AddPart {
  std::int64_t* total;
  const std::int64_t* part;

  __device__ void operator()(std::int64_t /*only*/) const { *total += *part; }
};

// CUB faults once it has selected some billions of items, so it is given a part at a time.
// select(scratch, bytes, first, size, out, count)
template <class Item, class Select>
void select_in_parts(Stream stream, std::int64_t size, Item* out, std::int64_t* count,
                     const Select& select) {
  constexpr std::int64_t longest_part = 1 << 30;
  const Scratch<std::int64_t> later_count(stream, size > longest_part ? 1 : 0);
  for (std::int64_t first = 0; first < size; first += longest_part) {
    const auto part = static_cast<int>(std::min(longest_part, size - first));
    const auto places = thrust::make_transform_iterator(thrust::counting_iterator<std::int64_t>(0),
                                                        After{first == 0 ? nullptr : count});
    run_cub(stream, part, [&](void* scratch, std::size_t& bytes) {
      return select(scratch, bytes, first, part, thrust::make_permutation_iterator(out, places),
                    first == 0 ? count : later_count.data());
    });
    if (first > 0) for_each_index(stream, 1, AddPart{count, later_count.data()});
  }
}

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
    const auto select = [&](void* scratch, std::size_t& bytes, std::int64_t first, int size,
                            auto out, std::int64_t* count) {
      return cub::DeviceSelect::Flagged(scratch, bytes, static_cast<const Bits*>(job.in) + first,
                                        job.mask + first, out, count, size, stream);
    };
    select_in_parts(stream, job.size, static_cast<Bits*>(job.out), job.count, select);
  });
}

void run(Stream stream, const array::Unique& job) {
  array::with_width(job.dtype.bits / 8, [&]<class Bits>(Bits) {
    const Scratch<Bits> sorted(stream, job.size, "sorting");
    run(stream, array::Sort{{job.size, job.size}, job.dtype, false, job.in, sorted.data()});
    const Scratch<std::int64_t> starts(stream, job.size, "finding the runs");
    const StartsRun<Bits> starts_run{array::Order<Bits>::for_sorting(job.dtype, false),
                                     sorted.data()};
    const auto select = [&](void* scratch, std::size_t& bytes, std::int64_t first, int size,
                            auto out, std::int64_t* count) {
      return cub::DeviceSelect::If(scratch, bytes, thrust::counting_iterator<std::int64_t>(first),
                                   out, count, size, starts_run, stream);
    };
    select_in_parts(stream, job.size, starts.data(), job.count, select);
    for_each_index(stream, job.size, DescribeRun<Bits>{job, sorted.data(), starts.data()});
  });
}

}  // namespace cuseal::cuda
