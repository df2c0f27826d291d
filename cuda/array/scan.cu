// Any axis is scanned as the rows of (outer * length, inner), starting again at each segment.
#include "core/array/folds.hpp"
#include "cuda/array/array.hpp"
#include "cuda/array/carries.cuh"
#include "cuda/runtime/devices.hpp"

#include <cuda_pipeline_primitives.h>

#include <utility>

namespace cuseal::cuda {
namespace {

constexpr int scan_threads = 256;

// A block takes `chunks * items` rows of `width` columns, and a thread `items` rows of one.
template <class Op>
struct Tiling {
  int items;  // Odd, which spreads the threads over the banks of shared memory.
  unsigned strips;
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

// A thread's share in moving a tile: every `chunks`th row of its column.
template <class Op>
struct TileMover {
  static constexpr int vector_slots = sizeof(uint4) / sizeof(Slot<Op>);

  Slot<Op>* slots;
  std::int64_t corner;
  std::int64_t inner;
  int height;
  bool moves_vectors;  // The tile is contiguous and aligned, and its slots need no conversion.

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
    std::int64_t i = corner + threadIdx.y * inner + threadIdx.x;
    const std::int64_t step = blockDim.y * inner;
    Slot<Op>* slot = slots + threadIdx.y * blockDim.x + threadIdx.x;
    int row = threadIdx.y;
#pragma unroll 1
    for (; row + 3 * static_cast<int>(blockDim.y) < height; row += 4 * blockDim.y) {
#pragma unroll
      for (int each = 0; each < 4; ++each, slot += threads, i += step) body(*slot, i);
    }
#pragma unroll 1
    for (; row < height; row += blockDim.y, slot += threads, i += step) body(*slot, i);
  }

  template <class Body>
  __device__ void for_each_vector(const Body& body) const {
    const int step = blockDim.x * blockDim.y * vector_slots;
    const int end = height * blockDim.x;
#pragma unroll 1
    for (int slot = (threadIdx.y * blockDim.x + threadIdx.x) * vector_slots; slot < end;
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
  const unsigned tile = tiling.strips == 1 ? blockIdx.x : blockIdx.x / tiling.strips;
  const std::int64_t left = std::int64_t{blockIdx.x - tile * tiling.strips} * width;
  const std::int64_t top = std::int64_t{tile} * full_height;
  const bool exists = left + threadIdx.x < lines.inner;
  const int height = std::min<std::int64_t>(full_height, lines.rows() - top);
  const TileMover<Op> mover{dynamic_shared<Slot<Op>>(), top * lines.inner + left, lines.inner,
                            exists ? height : 0, tiling.moves_vectors && height == full_height};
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
        tile, origins[0] == 0 ? 0 : static_cast<unsigned>(origins[0] / full_height),
        static_cast<std::size_t>(left + threadIdx.x), static_cast<std::size_t>(lines.inner),
        exists};
    const State earlier =
        tiling.tree.exchange(team, place, team.scanned(team.chunks - 1), origins[1] >= top);
    if (heads.origin < top) carry = op.join(earlier, carry);
  }

  origins[1] < top ? scan_chunk<false>(op, job.exclusive, own, count, 0, carry)
                   : scan_chunk<true>(op, job.exclusive, own, count, heads.mask, carry);
  __syncthreads();
  op.with_result([&](auto result) { mover.store(result, job.out); });
}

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

// How the rows are cut into tiles.
struct TileShape {
  TileShape(const array::Lines& lines, int slot_bytes, int multiprocessors) {
    // A small array's time is that of one block, so its blocks are small and many.
    const bool is_small = lines.size() <= 1 << 21;
    // Memory likes wide strips, and the tree narrow ones. The more strips, the fewer tiles down
    // each.
    const int strip_bytes = is_small || lines.inner < 2048 ? 128 : lines.inner < 50'000 ? 256 : 512;
    width = lines.inner <= 2 * warp_threads ? lines.inner
                                            : std::max(strip_bytes / slot_bytes, warp_threads);
    strips = divide_up<std::int64_t>(lines.inner, width);
    const int fitting = (is_small ? scan_threads / 2 : scan_threads) / width;
    // Vectors need a multiple of four.
    const int most_chunks = fitting >= 8 ? fitting / 4 * 4 : fitting;

    // Strips come through the first-level cache, which is what shared memory leaves.
    const int tile_bytes = (strips == 1 ? 39 : 31) << 10;
    const int most_items = (std::min(tile_bytes / (width * most_chunks * slot_bytes), 63) - 1) | 1;
    const std::int64_t to_fill = lines.size() / (3 * multiprocessors * width * most_chunks);
    const bool fills_across = std::cmp_greater_equal(strips, multiprocessors);
    items = fills_across
                ? most_items
                : std::min<std::int64_t>(std::max<std::int64_t>(to_fill, 7) | 1, most_items);
    const auto tiles = divide_up<std::int64_t>(lines.rows(), most_chunks * items);
    items = divide_up(lines.rows(), tiles * most_chunks) | 1;
    chunks = std::min<std::int64_t>(most_chunks, divide_up<std::int64_t>(lines.rows(), items));
    down = divide_up<std::int64_t>(lines.rows(), chunks * items);
  }

  int width;
  int chunks;
  int items;
  unsigned strips;
  unsigned down;
};

template <class Op>
void scan_in_tiles(Stream stream, const array::Scan& job, Op op) {
  const array::Lines& lines = job.segments.lines;
  const int multiprocessor_count = multiprocessors(stream.device_id());
  const auto [width, chunks, items, strips, down] =
      TileShape(lines, sizeof(Slot<Op>), multiprocessor_count);
  const bool has_cuts = job.segments.cuts != nullptr;
  const int reach =
      std::min<std::int64_t>(chunks - 1, has_cuts ? chunks : lines.length / items + 1);
  const auto addresses =
      reinterpret_cast<std::uintptr_t>(job.in) | reinterpret_cast<std::uintptr_t>(job.out);
  const bool moves_vectors = strips == 1 && chunks % 4 == 0 && addresses % sizeof(uint4) == 0 &&
                             sizeof(typename Op::In) == sizeof(Slot<Op>);
  const Mailboxes<typename Op::State> boxes(stream, (down - 1) * lines.inner);
  // An array that the cache holds gains nothing.
  const std::int64_t ahead = (40 << 10) * multiprocessor_count / sizeof(typename Op::In);
  const int look_ahead = strips == 1 && lines.size() > 4 * ahead ? ahead : 0;
  const int digit_bits = width <= 4 ? 5 : width <= 16 ? 4 : 3;
  launch<scan_tiles<Op>>(
      stream,
      Grid(std::int64_t{down} * strips, dim3(width, chunks),
           width * chunks * items * sizeof(Slot<Op>)),
      op, job,
      Tiling<Op>{
          items, strips, reach, moves_vectors, look_ahead, {boxes.mail(), digit_bits, down}});
}

}  // namespace

void run(Stream stream, const array::Scan& job) {
  const array::Lines& lines = job.segments.lines;
  const bool has_many_lines =
      lines.count() >= std::int64_t{multiprocessors(stream.device_id())} * 512;
  const bool takes_lines =
      lines.inner >= warp_threads && (has_many_lines ? lines.length : lines.rows()) <= 24;
  array::with_scan<float>(job, [&](auto op) {
    if (!takes_lines) return scan_in_tiles(stream, job, op);
    const auto blocks = divide_up<std::int64_t>(lines.count(), lines_per_thread * line_threads);
    launch<scan_lines<decltype(op)>>(stream, Grid(blocks, line_threads), op, job);
  });
}

}  // namespace cuseal::cuda
