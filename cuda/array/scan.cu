#include "core/array/folds.hpp"
#include "cuda/array/array.hpp"
#include "cuda/array/cub.cuh"
#include "cuda/runtime/launch.cuh"
#include "cuda/runtime/memory.hpp"

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <cub/block/block_scan.cuh>
#include <cub/device/device_scan.cuh>

namespace cuseal::cuda {
namespace {

constexpr int small_scan = 1024;
constexpr int word_bits = 32;

// One array of an operation, as its States.
template <class Op>
struct ToState {
  Op op;
  __device__ typename Op::State operator()(typename Op::In element) const {
    return op.add(op.empty(), element, 0);
  }
};

template <class Op>
struct ToResult {
  Op op;
  __device__ typename Op::Out operator()(typename Op::State state) const {
    return op.result(state);
  }
};

template <class Op>
struct Join {
  Op op;
  __device__ typename Op::State operator()(typename Op::State first,
                                           typename Op::State second) const {
    return op.join(first, second);
  }
};

// An operation that starts again at each head of a segment.
template <class Op>
struct Restarting {
  struct State {
    typename Op::State since_head;
    int has_head;
  };
  using Out = typename Op::Out;

  Op op;

  [[nodiscard]] __device__ State join(State first, State second) const {
    return second.has_head != 0
               ? second
               : State{op.join(first.since_head, second.since_head), first.has_head};
  }
  [[nodiscard]] __device__ Out result(State state) const { return op.result(state.since_head); }
};

// An exclusive scan is the inclusive one of the elements moved one place on.
template <class Op>
struct SegmentedElement {
  Op op;
  const typename Op::In* in;
  const unsigned* heads;  // A bit for each element, or NULL for rows of a small array.
  unsigned row_length;
  bool exclusive;

  __device__ typename Restarting<Op>::State operator()(std::int64_t i) const {
    const bool is_head = heads == nullptr ? static_cast<unsigned>(i) % row_length == 0
                                          : (heads[i / word_bits] >> (i % word_bits) & 1) != 0;
    if (exclusive && is_head) return {op.empty(), 1};
    return {op.add(op.empty(), in[exclusive ? i - 1 : i], 0), is_head ? 1 : 0};
  }
};

struct MarkHead {
  array::Segments segments;
  unsigned* heads;

  __device__ void operator()(std::int64_t segment) const {
    const std::int64_t head = segments.start(segment);
    if (0 <= head && head < segments.size)
      atomicOr(&heads[head / word_bits], 1U << head % word_bits);
  }
};

template <class Op>
struct StoreEmpty {
  Op op;
  typename Op::Out* out;

  __device__ void operator()(std::int64_t i) const { out[i] = op.result(op.empty()); }
};

// One launch and no scratch, where CUB would need two and some.
template <class Op>
__global__ void __launch_bounds__(small_scan)
    scan_in_one_block(SegmentedElement<Op> element, typename Op::Out* out) {
  const Restarting<Op> op{element.op};
  auto state = element(threadIdx.x < element.row_length ? threadIdx.x : 0);
  cub::BlockScan<decltype(state), small_scan, cub::BLOCK_SCAN_WARP_SCANS>().InclusiveScan(
      state, state, Join<Restarting<Op>>{op});
  if (threadIdx.x < element.row_length) out[threadIdx.x] = op.result(state);
}

// CUB's tunings apply only to plain pointers and its own sum.
template <class In, class Total>
void scan_whole(Stream stream, array::Sum<In, Total> /*op*/, const In* in, Total* out,
                std::int64_t size) {
  run_cub(stream, size, [&](void* scratch, std::size_t& bytes) {
    if constexpr (std::is_same_v<In, Total>) {
      return cub::DeviceScan::InclusiveSum(scratch, bytes, in, out, size, stream);
    } else {
      const auto wide = thrust::make_transform_iterator(in, ToState<array::Sum<In, Total>>{});
      return cub::DeviceScan::InclusiveSum(scratch, bytes, wide, out, size, stream);
    }
  });
}

template <class Op, class States>
void scan_states(Stream stream, Op op, States states, typename Op::Out* out, std::int64_t size) {
  run_cub(stream, size, [&](void* scratch, std::size_t& bytes) {
    const auto results = thrust::make_transform_output_iterator(out, ToResult<Op>{op});
    return cub::DeviceScan::InclusiveScan(scratch, bytes, states, results, Join<Op>{op}, size,
                                          stream);
  });
}

template <class Bits>
void scan_whole(Stream stream, array::Extreme<Bits> op, const Bits* in, Bits* out,
                std::int64_t size) {
  const auto states = thrust::make_transform_iterator(in, ToState<array::Extreme<Bits>>{op});
  scan_states(stream, op, states, out, size);
}

template <class Op>
void scan_segments(Stream stream, const array::Scan& job, Op op, const typename Op::In* in) {
  const std::size_t words = divide_up<std::int64_t>(job.segments.size, word_bits);
  const Scratch<unsigned> heads(stream, words, "scanning");
  zero(stream, heads.data(), words * sizeof(unsigned));
  for_each_index(stream, job.segments.count(), MarkHead{job.segments, heads.data()});
  const auto states =
      thrust::make_transform_iterator(thrust::counting_iterator<std::int64_t>(0),
                                      SegmentedElement<Op>{op, in, heads.data(), 0, job.exclusive});
  scan_states(stream, Restarting<Op>{op}, states, static_cast<typename Op::Out*>(job.out),
              job.segments.size);
}

template <class Op>
void scan(Stream stream, const array::Scan& job, Op op) {
  const std::int64_t size = job.segments.size;
  const bool is_whole = job.segments.count() == 1;
  const auto* in = static_cast<const typename Op::In*>(job.in);
  auto* const out = static_cast<typename Op::Out*>(job.out);
  if (is_whole && size <= small_scan) {
    const SegmentedElement<Op> element{op, in, nullptr, static_cast<unsigned>(size), job.exclusive};
    return scan_in_one_block<<<1, small_scan, 0, stream>>>(element, out);
  }

  // Each result would overwrite the element that the next one needs.
  const bool needs_copy = job.exclusive && job.in == job.out;
  const Scratch<typename Op::In> kept(stream, needs_copy ? size : 0, "scanning in place");
  if (needs_copy) {
    copy(stream, in, kept.data(), size * sizeof *in);
    in = kept.data();
  }
  if (!is_whole) return scan_segments(stream, job, op, in);
  const int skipped = job.exclusive ? 1 : 0;
  for_each_index(stream, skipped, StoreEmpty<Op>{op, out});
  scan_whole(stream, op, in, out + skipped, size - skipped);
}

}  // namespace

void run(Stream stream, const array::Scan& job) {
  array::with_fold<float>(job, [&](auto op) { scan(stream, job, op); });
}

}  // namespace cuseal::cuda
