// Rows of any length: a group of threads folds a row, or a part of a long one.
#include "core/array/folds.hpp"
#include "cuda/array/array.hpp"
#include "cuda/runtime/devices.hpp"
#include "cuda/runtime/launch.cuh"

#include <cuseal/kit/scratch.hpp>

#include <cub/block/block_reduce.cuh>

#include <array>
#include <bit>

namespace cuseal::cuda {
namespace {

constexpr int block_threads = 256;
constexpr int vector_bytes = 16;
constexpr int vectors_in_flight = 4;

// The second stage, which folds the States of the first.
template <class Op>
struct Joining : Op {
  using In = typename Op::State;

  [[nodiscard]] __device__ In add(In state, In part, std::int64_t /*index*/) const {
    return this->join(state, part);
  }
};

struct Layout {
  std::int64_t rows;
  std::int64_t row_length;
  int parts;  // Of a row. Above 1, the group is a block.
  int group;  // A power of two up to a warp, or a block.
};

// Thread `lane` of `lanes` takes its elements in the order of their indices.
template <class Op>
__device__ typename Op::State fold_share(Op op, const typename Op::In* row, std::int64_t length,
                                         int lane, int lanes) {
  using In = typename Op::In;
  constexpr int width = vector_bytes / sizeof(In);
  struct alignas(vector_bytes) Vector {
    std::array<In, width> elements;
  };
  typename Op::State state = op.empty();
  const auto add_singly = [&](std::int64_t first, std::int64_t end) {
#pragma unroll 1
    for (std::int64_t i = first + lane; i < end; i += lanes) state = op.add(state, row[i], i);
  };

  const auto misplaced =
      static_cast<int>(-reinterpret_cast<std::uintptr_t>(row) % vector_bytes / sizeof(In));
  const std::int64_t head = std::min<std::int64_t>(misplaced, length);
  const std::int64_t count = (length - head) / width;
  const auto* vectors = reinterpret_cast<const Vector*>(row + head);
  const auto add_vector = [&](const Vector& vector, std::int64_t i) {
#pragma unroll
    for (int j = 0; j < width; ++j) state = op.add(state, vector.elements[j], head + i * width + j);
  };

  add_singly(0, head);
  std::int64_t i = lane;
#pragma unroll 1
  for (; i + (vectors_in_flight - 1) * lanes < count; i += vectors_in_flight * lanes) {
    std::array<Vector, vectors_in_flight> loaded;
#pragma unroll
    for (int k = 0; k < vectors_in_flight; ++k) loaded[k] = vectors[i + k * lanes];
#pragma unroll
    for (int k = 0; k < vectors_in_flight; ++k) add_vector(loaded[k], i + k * lanes);
  }
#pragma unroll 1
  for (; i < count; i += lanes) add_vector(Vector(vectors[i]), i);
  add_singly(head + count * width, length);
  return state;
}

// Writes the parts' States, or with one part a row's result.
template <class Op>
__global__ void __launch_bounds__(block_threads)
    fold_rows(Op op, Layout layout, const typename Op::In* in, void* out) {
  using State = typename Op::State;
  const std::int64_t piece =
      (std::int64_t{blockIdx.x} * block_threads + threadIdx.x) >> (__ffs(layout.group) - 1);
  const int lane = threadIdx.x & (layout.group - 1);
  const std::int64_t row = layout.parts == 1 ? piece : blockIdx.x / layout.parts;
  const int part = blockIdx.x % layout.parts;
  State state =
      fold_share(op, in + row * layout.row_length, row < layout.rows ? layout.row_length : 0,
                 part * layout.group + lane, layout.parts * layout.group);

  if (layout.group == block_threads) {
    state = cub::BlockReduce<State, block_threads>().Reduce(
        state, [op](State first, State second) { return op.join(first, second); });
  } else {
    for (int distance = 1; distance < layout.group; distance *= 2) {
      state =
          op.join(state, cub::ShuffleDown<warp_threads>(state, distance, warp_threads - 1, ~0U));
    }
  }
  if (lane != 0 || row >= layout.rows) return;
  if (layout.parts == 1) {
    static_cast<typename Op::Out*>(out)[row] = op.result(state);
  } else {
    static_cast<State*>(out)[piece] = state;
  }
}

int group_for(std::int64_t row_length) {
  if (row_length > 2048) return block_threads;
  return std::min<int>(std::bit_ceil(static_cast<unsigned>(row_length / 16)), warp_threads);
}

template <class Op>
void launch(Stream stream, Op op, const Layout& layout, const void* in, void* out) {
  const auto blocks = static_cast<unsigned>(
      divide_up<std::int64_t>(layout.rows * layout.parts * layout.group, block_threads));
  fold_rows<<<blocks, block_threads, 0, stream>>>(op, layout,
                                                  static_cast<const typename Op::In*>(in), out);
}

}  // namespace

void run(Stream stream, const array::Reduce& job) {
  constexpr std::int64_t shortest_part = 16384;
  std::int64_t parts = job.row_length / shortest_part;
  if (parts > 1)
    parts = std::min(parts,
                     divide_up<std::int64_t>(32 * multiprocessors(stream.device_id()), job.rows));
  const Layout layout{job.rows, job.row_length, std::max<int>(parts, 1), group_for(job.row_length)};

  array::with_reduction<float>(job, [&]<class Op>(Op op) {
    if (layout.parts == 1) return launch(stream, op, layout, job.in, job.out);
    const Scratch<typename Op::State> states(stream, job.rows * parts, "reducing");
    launch(stream, op, layout, job.in, states.data());
    const int group = parts > warp_threads ? block_threads : group_for(parts);
    launch(stream, Joining<Op>{op}, {job.rows, parts, 1, group}, states.data(), job.out);
  });
}

}  // namespace cuseal::cuda
