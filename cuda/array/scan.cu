// Rows and a few columns are scanned as the rows of (outer * length, inner), starting again at each
// segment. A tile of them is contiguous.
#include "core/array/folds.hpp"
#include "cuda/array/array.hpp"
#include "cuda/array/carries.cuh"
#include "cuda/array/scan_columns.cuh"
#include "cuda/runtime/devices.hpp"

#include <cuda_pipeline_primitives.h>

namespace cuseal::cuda {
namespace {

constexpr int scan_threads = 256;

// A block takes `chunks * items` rows, and a thread `items` of them in one column.
template <class Op>
struct Tiling {
  int items;  // Odd, which spreads the threads over the banks of shared memory.
  int longest_reach;
  bool moves_vectors;
  int look_ahead;  // In elements.
  TileTree<Op> tree;
};

// Where segments start, among a thread's rows.
struct Heads {
  std::uint64_t mask = 0;
  std::int64_t origin;  // Of the first row's segment.

  __device__ Heads(const array::Segments& segments, std::int64_t first, int count) {
    const std::int64_t length = segments.lines.length;
    if (segments.cuts == nullptr) {
      origin = segments.lines.outer == 1 ? 0 : first - first % length;
#pragma unroll 1
      for (std::int64_t i = origin == first ? 0 : origin + length - first; i < count; i += length)
        mask |= std::uint64_t{1} << i;
      return;
    }
    // Cuts that do not rise must not lead outside the array.
    std::int64_t segment = segments.segment_of(first);
    origin = std::clamp<std::int64_t>(segments.start(segment), 0, first);
    if (origin == first) mask = 1;
#pragma unroll 1
    for (std::int64_t row = first; segment < segments.cut_count;) {
      row = std::max(segments.start(segment + 1), row + 1);
      if (row >= first + count) break;
      mask |= std::uint64_t{1} << (row - first);
      const bool repeats = segments.start(segment + 2) <= row;
      segment = repeats ? segments.segment_of(row) : segment + 1;
    }
  }

  [[nodiscard]] __device__ int last() const { return 63 - __clzll(mask | 1); }
};

template <class Op>
union alignas(std::max<std::size_t>(sizeof(typename Op::State), 4)) Slot {
  typename Op::In in;
  typename Op::State state;
};

// A thread's share in moving a tile.
template <class Op>
struct TileMover {
  static constexpr int vector_slots = sizeof(uint4) / sizeof(Slot<Op>);

  Slot<Op>* slots;
  std::int64_t corner;
  int size;
  bool moves_vectors;  // The tile is aligned, and its slots need no conversion.

  __device__ void load(const typename Op::In* in) const {
    if (moves_vectors) {
      for_each_vector(
          [&](int slot) { __pipeline_memcpy_async(slots + slot, in + corner + slot, 16); });
    } else {
      for_each_element([&](Slot<Op>& slot, std::int64_t i) {
        if constexpr (sizeof *in >= 4) {
          __pipeline_memcpy_async(&slot, in + i, sizeof *in);
        } else {
          slot.in = __ldg(in + i);
        }
      });
    }
    __pipeline_commit();
  }

  template <class Result>
  __device__ void store(Result result, void* untyped) const {
    using Out = decltype(result(slots->state));
    auto* const out = static_cast<Out*>(untyped);
    if constexpr (sizeof(Out) == sizeof(Slot<Op>)) {
      if (moves_vectors) {
        return for_each_vector([&](int slot) {
          using Vector = std::array<typename Op::State, vector_slots>;
          const auto states = with_bits_of<Vector>(*reinterpret_cast<const uint4*>(slots + slot));
          std::array<Out, vector_slots> results;
#pragma unroll
          for (int i = 0; i < vector_slots; ++i) results[i] = result(states[i]);
          *reinterpret_cast<uint4*>(out + corner + slot) = with_bits_of<uint4>(results);
        });
      }
    }
    for_each_element([&](Slot<Op>& slot, std::int64_t i) { out[i] = result(slot.state); });
  }

 private:
  template <class Body>
  __device__ void for_each_element(const Body& body) const {
    const int threads = blockDim.x * blockDim.y;
    int slot = threadIdx.y * blockDim.x + threadIdx.x;
#pragma unroll 1
    for (; slot + 3 * threads < size;) {
#pragma unroll
      for (int each = 0; each < 4; ++each, slot += threads) body(slots[slot], corner + slot);
    }
#pragma unroll 1
    for (; slot < size; slot += threads) body(slots[slot], corner + slot);
  }

  template <class Body>
  __device__ void for_each_vector(const Body& body) const {
    const int step = blockDim.x * blockDim.y * vector_slots;
#pragma unroll 1
    for (int slot = (threadIdx.y * blockDim.x + threadIdx.x) * vector_slots; slot < size;
         slot += step)
      body(slot);
  }
};

// Keeps memory busy while the resident blocks wait for each other. The next wave's loads are then
// short and alike, and so are its waits.
template <class In>
__device__ void prefetch([[maybe_unused]] const In* in, std::int64_t first, int count,
                         std::int64_t size) {
  constexpr int step = 128 / sizeof(In);
  const int end = std::clamp<std::int64_t>(size - first, 0, count);
#pragma unroll 1
  for (int i = (threadIdx.y * blockDim.x + threadIdx.x) * step; i < end;
       i += blockDim.x * blockDim.y * step) {
#ifdef __CUDA_ARCH__
    asm volatile("prefetch.global.L2 [%0];" ::"l"(in + first + i));
#endif
  }
}

// The carry is kept apart, so that it does not swallow the digits of small elements.
template <bool MayHaveHeads, class Op>
__device__ void scan_chunk(Op op, bool exclusive, Slot<Op>* own, int count, std::uint64_t heads,
                           typename Op::State carry) {
  const int width = blockDim.x;
  typename Op::State state = op.empty();
#pragma unroll 4
  for (int i = 0; i < count; ++i, heads >>= 1) {
    if (MayHaveHeads && (heads & 1) != 0) carry = state = op.empty();
    const typename Op::State next = op.add(state, own[i * width].in, 0);
    own[i * width].state = op.join(carry, exclusive ? state : next);
    state = next;
  }
}

template <class Op>
__global__ void __launch_bounds__(scan_threads, resident_blocks(scan_threads, 5))
    scan_tiles(Op op, array::Scan job, Tiling<Op> tiling) {
  follow_earlier_kernels();
  using State = typename Op::State;
  __shared__ std::array<State, 2 * scan_threads> team_memory;
  __shared__ std::array<std::int64_t, 2> origins;  // Of the tile's first and last segments.
  const array::Lines& lines = job.segments.lines;
  const int width = blockDim.x;
  const int chunk = threadIdx.y;
  const int full_height = blockDim.y * tiling.items;
  const std::int64_t top = std::int64_t{blockIdx.x} * full_height;
  const int height = std::min<std::int64_t>(full_height, lines.rows() - top);
  const TileMover<Op> mover{dynamic_shared<Slot<Op>>(), top * width, height * width,
                            tiling.moves_vectors && height == full_height};
  mover.load(static_cast<const typename Op::In*>(job.in));
  if (tiling.look_ahead > 0)
    prefetch(static_cast<const typename Op::In*>(job.in), mover.corner + tiling.look_ahead,
             full_height * width, lines.size());

  const int first = std::min(chunk * tiling.items, height - 1);
  const int count = std::clamp(height - chunk * tiling.items, 0, tiling.items);
  const Heads heads(job.segments, top + first, count);
  Slot<Op>* const own = mover.slots + first * width + threadIdx.x;
  __pipeline_wait_prior(0);
  __syncthreads();
  State state = op.empty();
#pragma unroll 4
  for (int i = heads.last(); i < count; ++i) state = op.add(state, own[i * width].in, 0);

  const std::int64_t origin = heads.mask == 0 ? heads.origin : top + first + heads.last();
  if (threadIdx.x == 0 && chunk == 0) origins[0] = heads.origin;
  if (threadIdx.x == 0 && threadIdx.y + 1 == blockDim.y) origins[1] = origin;
  Team<Op> team(op, team_memory.data(), width, blockDim.y, threadIdx.x, chunk);
  const int origin_chunk = origin <= top ? 0 : static_cast<int>(origin - top) / tiling.items;
  team.scan(state, chunk - origin_chunk, tiling.longest_reach);
  State carry = chunk == 0 ? op.empty() : team.scanned(chunk - 1);
  if (tiling.tree.tiles > 1) {
    const typename TileTree<Op>::Place place{
        blockIdx.x, origins[0] == 0 ? 0 : static_cast<unsigned>(origins[0] / full_height),
        threadIdx.x, blockDim.x, true};
    const State earlier =
        tiling.tree.exchange(team, place, team.scanned(team.chunks - 1), origins[1] >= top);
    if (heads.origin < top) carry = op.join(earlier, carry);
  }

  origins[1] < top ? scan_chunk<false>(op, job.exclusive, own, count, 0, carry)
                   : scan_chunk<true>(op, job.exclusive, own, count, heads.mask, carry);
  __syncthreads();
  op.with_result([&](auto result) { mover.store(result, job.out); });
}

// How the rows are cut into tiles.
struct TileShape {
  TileShape(const array::Lines& lines, int slot_bytes, int multiprocessors) {
    // A small array's time is that of one block, so its blocks are small and many.
    const bool is_small = lines.size() <= 1 << 21;
    const int width = lines.inner;
    const int fitting = (is_small ? scan_threads / 2 : scan_threads) / width;
    // Vectors need a multiple of four.
    const int most_chunks = fitting >= 8 ? fitting / 4 * 4 : fitting;

    constexpr int tile_bytes = 39 << 10;
    const int most_items = (std::min(tile_bytes / (width * most_chunks * slot_bytes), 63) - 1) | 1;
    const std::int64_t to_fill = lines.size() / (3 * multiprocessors * width * most_chunks);
    items = std::min<std::int64_t>(std::max<std::int64_t>(to_fill, 7) | 1, most_items);
    const auto tiles = divide_up<std::int64_t>(lines.rows(), most_chunks * items);
    items = divide_up(lines.rows(), tiles * most_chunks) | 1;
    chunks = std::min<std::int64_t>(most_chunks, divide_up<std::int64_t>(lines.rows(), items));
    down = divide_up<std::int64_t>(lines.rows(), chunks * items);
  }

  int chunks;
  int items;
  unsigned down;
};

template <class Op>
void scan_in_tiles(Stream stream, const array::Scan& job, Op op) {
  const array::Lines& lines = job.segments.lines;
  const int multiprocessor_count = multiprocessors(stream.device_id());
  const int width = lines.inner;
  const auto [chunks, items, down] = TileShape(lines, sizeof(Slot<Op>), multiprocessor_count);
  const bool has_cuts = job.segments.cuts != nullptr;
  const int reach =
      std::min<std::int64_t>(chunks - 1, has_cuts ? chunks : lines.length / items + 1);
  const auto addresses =
      reinterpret_cast<std::uintptr_t>(job.in) | reinterpret_cast<std::uintptr_t>(job.out);
  const bool moves_vectors = chunks % 4 == 0 && addresses % sizeof(uint4) == 0 &&
                             sizeof(typename Op::In) == sizeof(Slot<Op>);
  const Mailboxes<typename Op::State> boxes(stream, (down - 1) * lines.inner);
  // An array that the cache holds gains nothing.
  const std::int64_t ahead = (40 << 10) * multiprocessor_count / sizeof(typename Op::In);
  const int look_ahead = lines.size() > 4 * ahead ? ahead : 0;
  const int digit_bits = width <= 8 ? 5 : 3;
  launch<scan_tiles<Op>>(
      stream, Grid(down, dim3(width, chunks), width * chunks * items * sizeof(Slot<Op>)), op, job,
      Tiling<Op>{items, reach, moves_vectors, look_ahead, {boxes.mail(), digit_bits, down}});
}

}  // namespace

void run(Stream stream, const array::Scan& job) {
  const array::Lines& lines = job.segments.lines;
  const bool is_wide = lines.inner > (lines.length <= 32 ? warp_threads / 2 : 2 * warp_threads);
  array::with_scan<float>(job, [&](auto op) {
    if (!is_wide) return scan_in_tiles(stream, job, op);
    lines.length <= 8 ? scan_in_lines(stream, job, op) : scan_in_strips(stream, job, op);
  });
}

}  // namespace cuseal::cuda
