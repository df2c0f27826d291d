// A block takes as many whole lines as fit. A thread sorts 16 ranks in its registers, and the
// threads of a line then merge their runs.
#include "core/array/order.hpp"
#include "cuda/array/block.cuh"
#include "cuda/array/box.cuh"
#include "cuda/array/sorts.hpp"
#include "cuda/runtime/devices.hpp"

#include <bit>

namespace cuseal::cuda {
namespace {

constexpr int run_length = 16;
constexpr int merge_threads = longest_merge_sort / run_length;

struct MergeLayout {
  Box in;
  Box out;
  unsigned across;
  int pitch;  // A line's slots: a power of two up to a run, or whole runs.
  SmallDivisor threads_per_line;
  int slot_bytes;  // Of a key or a value, whichever is wider.
};

// A gap after each run keeps the threads in different banks.
CUSEAL_INLINE constexpr int padded(unsigned slot) { return slot + slot / run_length; }
CUSEAL_INLINE constexpr int slots_for(int threads) { return padded(threads * run_length) + 2; }

template <class Key>
class MergeSorter {
 public:
  __device__ MergeSorter(const array::Sort& job, array::Order<Key> order, const MergeLayout& layout)
      : job_(job),
        order_(order),
        layout_(layout),
        front_(std::int64_t{blockIdx.x / layout.across} * layout.in.depth),
        left_(std::int64_t{blockIdx.x % layout.across} * layout.in.width),
        all_ranks_(dynamic_shared<Key>()),
        all_sources_(dynamic_shared<std::uint16_t>() +
                     divide_up(slots_for(blockDim.x) * layout.slot_bytes, 2)) {}

  __device__ __forceinline__ void run() {
    // A rank tells its key, unless that is a negative zero or a NaN.
    unsigned unusual = 0;
    read<Key>(
        layout_.in, job_.keys, [](Cell cell, int /*slot*/) { return cell.row; },
        [&](int slot, Key key) {
          all_ranks_[slot] = order_.rank(key);
          unusual |= order_.is_unusual(key) ? 1 : 0;
        });
    const bool is_lossy = __syncthreads_or(unusual) != 0;
    has_sources_ = is_lossy || job_.value_bytes > 0;

    const int line = layout_.threads_per_line.divide(threadIdx.x);
    const int start = line * layout_.threads_per_line * run_length;
    const int first = threadIdx.x * run_length - start;
    sort_run(first);
#pragma unroll 1
    for (int merged = run_length;; merged *= 2) {
      share_run();
      if (merged >= layout_.pitch) break;
      const int left = first & -(2 * merged);
      merge(start + left, start + std::min(left + merged, layout_.pitch),
            start + std::min(left + 2 * merged, layout_.pitch), first - left);
      __syncthreads();
    }

    if (job_.sorted_keys != nullptr) {
      is_lossy ? permute<Key>(job_.keys, job_.sorted_keys)
               : write<Key>(job_.sorted_keys,
                            [&](int slot) { return order_.value_of(all_ranks_[slot]); });
    }
    if (job_.wants_indices()) {
      write<std::int64_t>(job_.sorted_values, [&](int slot) { return all_sources_[slot]; });
    } else if (job_.value_bytes > 0) {
      __syncthreads();
      with_word(job_.value_bytes,
                [&]<class Value>(Value) { permute<Value>(job_.values, job_.sorted_values); });
    }
  }

 private:
  // Batcher's network, which sorts twos, fours and eights on its way.
  __device__ __forceinline__ void sort_run(int first) {
    const int wrap = layout_.pitch < run_length ? layout_.pitch - 1 : -1;
#pragma unroll
    for (int i = 0; i < run_length; ++i) {
      sources_[i] = (first + i) & wrap;
      ranks_[i] = sources_[i] < layout_.in.height ? all_ranks_[own_slot(i)] : order_.ones;
    }
    merge_in_registers<1>();
  }

  template <int Sorted, int Distance = Sorted>
  __device__ __forceinline__ void merge_in_registers() {
    if (Distance == Sorted && Sorted >= layout_.pitch) return;
#pragma unroll
    for (int i = Distance % Sorted; i + Distance < run_length; ++i) {
      const int j = i + Distance;
      if (((i - Distance % Sorted) & Distance) != 0 || i / (2 * Sorted) != j / (2 * Sorted))
        continue;
      const bool swaps = is_before(j, i);
      const Key rank = ranks_[i];
      const int source = sources_[i];
      ranks_[i] = swaps ? ranks_[j] : rank;
      ranks_[j] = swaps ? rank : ranks_[j];
      sources_[i] = swaps ? sources_[j] : source;
      sources_[j] = swaps ? source : sources_[j];
    }
    if constexpr (Distance > 1) {
      merge_in_registers<Sorted, Distance / 2>();
    } else if constexpr (2 * Sorted < run_length) {
      merge_in_registers<2 * Sorted>();
    }
  }

  [[nodiscard]] __device__ __forceinline__ bool is_before(int i, int j) const {
    if constexpr (sizeof(Key) < 8) {
      const auto both = [&](int k) {
        return std::uint64_t{ranks_[k]} << 32 | static_cast<unsigned>(sources_[k]);
      };
      return both(i) < both(j);
    }
    return ranks_[i] == ranks_[j] ? sources_[i] < sources_[j] : ranks_[i] < ranks_[j];
  }

  [[nodiscard]] __device__ static int own_slot(int i) {
    return padded(threadIdx.x * run_length) + i;
  }

  __device__ __forceinline__ void share_run() {
#pragma unroll
    for (int i = 0; i < run_length; ++i) {
      all_ranks_[own_slot(i)] = ranks_[i];
      if (has_sources_) all_sources_[own_slot(i)] = sources_[i];
    }
    __syncthreads();
  }

  // Takes a run of the merging of [left, middle) with [middle, end), from `skipped` on.
  __device__ __forceinline__ void merge(int left, int middle, int end, int skipped) {
    int a = std::max(left, left + skipped - (end - middle));
    const int diagonal = left + middle + skipped;
    for (int high = std::min(middle, left + skipped); a < high;) {
      const int probe = (a + high) / 2;
      all_ranks_[padded(diagonal - 1 - probe)] < all_ranks_[padded(probe)] ? high = probe
                                                                           : a = probe + 1;
    }
    int b = diagonal - a;
    Key rank_a = all_ranks_[padded(a)];
    Key rank_b = all_ranks_[padded(b)];
#pragma unroll
    for (int i = 0; i < run_length; ++i) {
      const bool takes_b = (b < end) & ((a >= middle) | (rank_b < rank_a));
      const int taken = takes_b ? b : a;
      ranks_[i] = takes_b ? rank_b : rank_a;
      if (has_sources_) sources_[i] = all_sources_[padded(taken)];
      const Key next = all_ranks_[padded(taken + 1)];
      b = takes_b ? taken + 1 : b;
      a = takes_b ? a : taken + 1;
      rank_b = takes_b ? next : rank_b;
      rank_a = takes_b ? rank_a : next;
    }
  }

  // Or -1, outside the array.
  [[nodiscard]] __device__ int slot_of(Cell cell) const {
    const array::Lines& lines = job_.segments.lines;
    const int depth = std::min<std::int64_t>(layout_.in.depth, lines.outer - front_);
    const int width = std::min<std::int64_t>(layout_.in.width, lines.inner - left_);
    if (cell.slab >= depth || cell.column >= width) return -1;
    return padded((cell.slab * layout_.in.width + cell.column) * layout_.pitch + cell.row);
  }

  [[nodiscard]] __device__ std::int64_t place_of(Cell cell, int row, int length) const {
    const std::int64_t inner = job_.segments.lines.inner;
    return front_ * length * inner + left_ + (cell.slab * length + row) * inner + cell.column;
  }

  // For each cell, gives `take` the element of its line at row_for(cell, slot).
  template <class Word, class RowFor, class Take>
  __device__ __forceinline__ void read(const Box& box, const void* from, const RowFor& row_for,
                                       const Take& take) const {
    constexpr int batch = sizeof(Word) == sizeof(Key) ? 8 : 4;
#pragma unroll 1
    for (int first = threadIdx.x; first < box.size(); first += batch * blockDim.x) {
      std::array<Word, batch> words;
      std::array<int, batch> slots;
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        const Cell cell = box.cell(first + i * blockDim.x);
        slots[i] = slot_of(cell);
        if (slots[i] < 0) continue;
        words[i] = static_cast<const Word*>(
            from)[place_of(cell, row_for(cell, slots[i]), layout_.in.height)];
      }
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        if (slots[i] >= 0) take(slots[i], words[i]);
      }
    }
  }

  template <class Word, class WordAt>
  __device__ __forceinline__ void write(void* to, const WordAt& word_at) const {
#pragma unroll 1
    for (int number = threadIdx.x; number < layout_.out.size(); number += blockDim.x) {
      const Cell cell = layout_.out.cell(number);
      if (const int slot = slot_of(cell); slot >= 0)
        static_cast<Word*>(to)[place_of(cell, cell.row, layout_.out.height)] = word_at(slot);
    }
  }

  // Everything is read before anything is written, so the output may be the input.
  template <class Word>
  __device__ __forceinline__ void permute(const void* from, void* to) const {
    Word* const staged = dynamic_shared<Word>();
    read<Word>(
        layout_.out, from, [&](Cell /*cell*/, int slot) { return all_sources_[slot]; },
        [&](int slot, Word word) { staged[slot] = word; });
    __syncthreads();
    write<Word>(to, [&](int slot) { return staged[slot]; });
  }

  const array::Sort& job_;
  array::Order<Key> order_;
  const MergeLayout& layout_;
  std::int64_t front_;
  std::int64_t left_;
  Key* all_ranks_;
  std::uint16_t* all_sources_;  // Where in its line each rank came from.
  bool has_sources_ = false;
  std::array<Key, run_length> ranks_;
  std::array<int, run_length> sources_;
};

template <class Key>
__global__ void __launch_bounds__(merge_threads, sizeof(Key) == 8 ? 3 : 4)
    merge_lines(array::Sort job, array::Order<Key> order, MergeLayout layout) {
  follow_earlier_kernels();
  MergeSorter<Key>(job, order, layout).run();
}

}  // namespace

void merge_sort(Stream stream, const array::Sort& job, int kept) {
  const array::Lines& lines = job.segments.lines;
  const int length = lines.length;
  const int pitch = length < run_length ? std::bit_ceil<unsigned>(length)
                                        : divide_up(length, run_length) * run_length;
  // Few lines are spread over the GPU, but each block keeps a warp busy.
  const auto share =
      divide_up<std::int64_t>(lines.count(), 2 * multiprocessors(stream.device_id()));
  const int most_lines = std::clamp<std::int64_t>(
      share, std::max(warp_threads * run_length / pitch, 1), longest_merge_sort / pitch);
  const int width = divide_up(lines.inner, divide_up<std::int64_t>(lines.inner, most_lines));
  const int depth = std::min<std::int64_t>(most_lines / width, lines.outer);
  const Box in{depth, SmallDivisor(length), SmallDivisor(width)};
  const int slot_bytes = std::max(job.key_bytes(), job.wants_indices() ? 0 : job.value_bytes);
  const MergeLayout layout{in,    {depth, SmallDivisor(kept), in.width},      in.across(lines),
                           pitch, SmallDivisor(divide_up(pitch, run_length)), slot_bytes};
  const int threads = divide_up(in.lines() * pitch, run_length);
  const int shared_bytes = slots_for(threads) * (slot_bytes + sizeof(std::uint16_t)) + 1;
  array::with_width(job.key_bytes(), [&]<class Key>(Key) {
    launch<merge_lines<Key>>(stream, Grid(layout.across * in.deep(lines), threads, shared_bytes),
                             job, array::Order<Key>::for_sorting(job.dtype, job.descending),
                             layout);
  });
}

}  // namespace cuseal::cuda
