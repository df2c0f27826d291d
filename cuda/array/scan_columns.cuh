// Scans of lines that lie side by side. A thread keeps its elements in registers.
#pragma once

#include "core/array/folds.hpp"
#include "cuda/array/carries.cuh"
#include "cuda/runtime/devices.hpp"

namespace cuseal::cuda {
namespace {  // NOLINT(misc-anonymous-namespace-in-header): as Mail is.

constexpr int line_threads = 128;
constexpr int lines_per_thread = 4;

// One of a thread's lines, which it takes a batch at a time.
template <class Op>
struct LineCursor {
  static constexpr int batch = sizeof(typename Op::In) == 8 ? 2 : 4;
  using Batch = std::array<typename Op::In, batch>;

  std::int64_t place;
  int left;
  typename Op::State state;

  [[nodiscard]] __device__ __forceinline__ Batch load(const array::Scan& job) const {
    const auto* next = computed_once(static_cast<const typename Op::In*>(job.in) + place);
    Batch loaded;
#pragma unroll
    for (int i = 0; i < batch; ++i, next = computed_once(next + job.segments.lines.inner))
      loaded[i] = i < left ? *next : 0;
    return loaded;
  }

  template <class Result>
  __device__ __forceinline__ void store(Op op, const array::Scan& job, Result result,
                                        const Batch& loaded) {
    const std::int64_t inner = job.segments.lines.inner;
    auto* out = computed_once(static_cast<decltype(result(state))*>(job.out) + place);
#pragma unroll
    for (int i = 0; i < batch; ++i, out = computed_once(out + inner)) {
      const typename Op::State next = op.add(state, loaded[i], 0);
      if (i < left) *out = result(job.exclusive ? state : next);
      state = next;
    }
    place += batch * inner;
    left -= batch;
  }
};

// For many short lines side by side, which need nothing from each other.
template <class Op>
__global__ void __launch_bounds__(line_threads, 8) scan_lines(Op op, array::Scan job) {
  follow_earlier_kernels();
  const array::Lines& lines = job.segments.lines;
  const std::int64_t first = std::int64_t{blockIdx.x} * lines_per_thread * blockDim.x + threadIdx.x;
  std::array<LineCursor<Op>, lines_per_thread> cursors;
#pragma unroll
  for (int k = 0; k < lines_per_thread; ++k) {
    const std::int64_t line = first + k * blockDim.x;
    cursors[k] = {lines.outer == 1 ? line : lines.start(line),
                  static_cast<int>(line < lines.count() ? lines.length : 0), op.empty()};
  }
#pragma unroll 1
  while (cursors[0].left > 0) {
    std::array<typename LineCursor<Op>::Batch, lines_per_thread> loaded;
#pragma unroll
    for (int k = 0; k < lines_per_thread; ++k) loaded[k] = cursors[k].load(job);
    op.with_result([&](auto result) {
#pragma unroll
      for (int k = 0; k < lines_per_thread; ++k) cursors[k].store(op, job, result, loaded[k]);
    });
  }
}

constexpr int strip_threads = 512;
template <class Op>
constexpr int strip_items = sizeof(typename Op::State) == 8 ? 16 : 32;

// A block takes `items * blockDim.y` rows of a strip of lines, and a thread `items` rows of one.
template <class Op>
__global__ void __launch_bounds__(strip_threads, 2)
    scan_strips(Op op, array::Scan job, unsigned strips, TileTree<Op> tree) {
  follow_earlier_kernels();
  using In = typename Op::In;
  using State = typename Op::State;
  constexpr int items = strip_items<Op>;
  const array::Lines& lines = job.segments.lines;
  const unsigned tile = blockIdx.x / strips;
  const std::int64_t line = std::int64_t{blockIdx.x % strips} * blockDim.x + threadIdx.x;
  const std::int64_t top = (std::int64_t{tile} * blockDim.y + threadIdx.y) * items;
  const bool exists = line < lines.count();
  const int count = std::clamp<std::int64_t>(exists ? lines.length - top : 0, 0, items);
  const std::int64_t place = (lines.outer == 1 ? line : lines.start(line)) + top * lines.inner;

  std::array<In, items> loaded;
  const In* next = computed_once(static_cast<const In*>(job.in) + place);
#pragma unroll
  for (int i = 0; i < items; ++i, next = computed_once(next + lines.inner))
    loaded[i] = i < count ? *next : 0;
  // A total is wrong only where the line has ended.
  std::array<State, items + 1> totals{op.empty()};
#pragma unroll
  for (int i = 0; i < items; ++i) totals[i + 1] = op.add(totals[i], loaded[i], 0);

  Team<Op> team(op, dynamic_shared<State>(), blockDim.x, blockDim.y, threadIdx.x, threadIdx.y);
  team.scan(totals[items], team.chunk, team.chunks - 1);
  State carry = team.chunk == 0 ? op.empty() : team.scanned(team.chunk - 1);
  if (tree.tiles > 1) {
    const typename TileTree<Op>::Place where{tile, 0, static_cast<std::size_t>(line),
                                             static_cast<std::size_t>(lines.count()), exists};
    carry = op.join(tree.exchange(team, where, team.scanned(team.chunks - 1), tile == 0), carry);
  }

  // The carry is kept apart, so that it does not swallow the digits of small elements.
  op.with_result([&](auto result) {
    auto* out = computed_once(static_cast<decltype(result(carry))*>(job.out) + place);
    const int stored = computed_once(count);
    const std::int64_t step = computed_once(lines.inner);
#pragma unroll
    for (int i = 0; i < items; ++i, out = computed_once(out + step)) {
      const auto value = result(op.join(carry, job.exclusive ? totals[i] : totals[i + 1]));
      if (i < stored) *out = value;
    }
  });
}

template <class Op>
void scan_in_lines(Stream stream, const array::Scan& job, Op op) {
  const auto blocks =
      divide_up<std::int64_t>(job.segments.lines.count(), lines_per_thread * line_threads);
  launch<scan_lines<Op>>(stream, Grid(blocks, line_threads), op, job);
}

template <class Op>
void scan_in_strips(Stream stream, const array::Scan& job, Op op) {
  using Count = std::int64_t;
  const array::Lines& lines = job.segments.lines;
  // Memory likes wide strips, and the tree high tiles. The more strips, the fewer tiles down each.
  const int strip_bytes = lines.count() < 200 ? 128 : lines.count() < 4096 ? 256 : 512;
  const int liked = std::max<int>(strip_bytes / sizeof(Words<typename Op::State>), warp_threads);
  const auto needed = divide_up<Count>(lines.length, strip_items<Op>);
  const int threads = needed >= 64 ? strip_threads : strip_threads / 2;
  const int chunks = std::min<Count>(threads / liked, needed);
  const int width = threads / chunks / warp_threads * warp_threads;
  const unsigned down = divide_up<Count>(needed, chunks);
  const unsigned strips = divide_up<Count>(lines.count(), width);
  const Mailboxes<typename Op::State> boxes(stream, (down - 1) * lines.count());
  launch<scan_strips<Op>>(
      stream,
      Grid(Count{down} * strips, dim3(width, chunks), 2 * threads * sizeof(typename Op::State)), op,
      job, strips, TileTree<Op>{boxes.mail(), 3, down});
}

}  // namespace
}  // namespace cuseal::cuda
