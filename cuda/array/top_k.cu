// Radix selection of the lowest ranks, which are then sorted. Equal keys keep their order all
// along. While k is small, each tile passes on its own first k, so the input is read once.
#include "core/array/order.hpp"
#include "cuda/array/array.hpp"
#include "cuda/array/compact.cuh"
#include "cuda/array/sorts.hpp"
#include "cuda/runtime/devices.hpp"

#include <bit>

namespace cuseal::cuda {
namespace {

constexpr int keys_per_thread = 16;
constexpr int longest_tile = 1024 * keys_per_thread;

// Of some ranks. It has no initialisers, which shared memory forbids.
template <class Key>
struct Extent {
  Key lowest;
  Key highest;

  [[nodiscard]] __device__ static Extent of_none() { return {array::Order<Key>::ones, 0}; }
  [[nodiscard]] __device__ Extent with(Extent other) const {
    return {std::min(lowest, other.lowest), std::max(highest, other.highest)};
  }
  // For the first thread.
  [[nodiscard]] __device__ Extent of_block() const {
    return join_group(*this, blockDim.x, [](Extent a, Extent b) { return a.with(b); });
  }
};

// Every rank below it is chosen, and the first `wanted` of those in it.
template <class Key, class Count>
struct Window {
  Key low;
  Key high;
  Count wanted;
  bool is_final;

  [[nodiscard]] __device__ bool holds(Key rank) const {
    return static_cast<Key>(rank - low) <= static_cast<Key>(high - low);
  }
  // What leaves `bits` bits of a rank's distance from `low`.
  [[nodiscard]] __device__ int shift_for(int bits) const {
    return std::max(64 - __clzll(static_cast<Key>(high - low)) - bits, 0);
  }
  [[nodiscard]] __device__ unsigned bin_of(Key rank, int shift) const {
    return static_cast<Key>(rank - low) >> shift;
  }

  // One thread of the block makes `next` the bin where the wanted ranks end. The bins are cleared.
  __device__ void narrow(Count* bins, int bits, Window& next) const {
    const int each = divide_up<int>(1 << bits, blockDim.x);
    const int first = threadIdx.x * each;
    const int end = std::min(first + each, 1 << bits);
    Count own = 0;
#pragma unroll 1
    for (int bin = first; bin < end; ++bin) own += bins[bin];
    Count before = sum_before(own);
#pragma unroll 1
    for (int bin = first; bin < end; ++bin) {
      const Count count = bins[bin];
      bins[bin] = 0;
      if (before < wanted && wanted <= before + count) {
        const int shift = shift_for(bits);
        const Key start = low + (static_cast<Key>(bin) << shift);
        const Key span = std::min<Key>((Key{1} << shift) - 1, high - start);
        next = {start, static_cast<Key>(start + span), wanted - before,
                span == 0 || wanted == before + count};
      }
      before += count;
    }
  }
};

// The chosen keys, with their indices in the input.
template <class Key>
struct Source {
  array::Lines lines;
  array::Order<Key> order;
  const Key* keys;
  const std::int64_t* indices;  // NULL in the input itself.
};

template <class Key>
struct Target {
  array::Lines lines;
  Key* keys;
  std::int64_t* indices;
};

// A warp holds consecutive keys.
__device__ int place_in_tile(int item) {
  return (warp_index() * keys_per_thread + item) * warp_threads + lane_index();
}

template <class Key>
__device__ Window<Key, unsigned> window_in_tile(const std::array<Key, keys_per_thread>& ranks,
                                                Extent<Key> own, unsigned wanted) {
  constexpr int bits = 8;
  __shared__ std::array<unsigned, (1 << bits) + 1>
      bins;  // One for the rest is quicker than a branch.
  __shared__ Window<Key, unsigned> next;
#pragma unroll 1
  for (unsigned bin = threadIdx.x; bin < bins.size(); bin += blockDim.x) bins[bin] = 0;
  const Extent<Key> extent = own.of_block();
  if (threadIdx.x == 0)
    next = {extent.lowest, extent.highest, wanted, extent.lowest == extent.highest};
  for (;;) {
    __syncthreads();
    const Window<Key, unsigned> window = next;
    if (window.is_final) return window;
    const int shift = window.shift_for(bits);
#pragma unroll
    for (const Key rank : ranks)
      atomicAdd(&bins[window.holds(rank) ? window.bin_of(rank, shift) : 1 << bits], 1);
    __syncthreads();
    window.narrow(bins.data(), bits, next);
  }
}

// Their places in the tile: first those below the window, and then those in it.
template <class Key>
__device__ __forceinline__ void list_chosen(const std::array<Key, keys_per_thread>& ranks,
                                            const Window<Key, unsigned>& window, unsigned wanted,
                                            std::uint16_t* places) {
  // The low halves are for the keys below the window, and the high ones for those in it.
  constexpr unsigned low_half = 0xffff;
  unsigned marks = 0;
#pragma unroll
  for (int i = 0; i < keys_per_thread; ++i)
    marks |= (ranks[i] < window.low ? 1U << i : 0) | (window.holds(ranks[i]) ? 0x10000U << i : 0);
  const unsigned counts = __popc(marks & low_half) | __popc(marks >> 16) << 16;
  const unsigned before = __shfl_sync(all_lanes, sum_before(counts), 0);
  unsigned below = before & low_half;
  unsigned within = wanted - window.wanted + (before >> 16);
  unsigned any = join_group(marks, warp_threads, [](unsigned a, unsigned b) { return a | b; });
  for (; any != 0; any &= any - 1) {
    const int bit = __ffs(any) - 1;
    const bool is_marked = (marks >> bit & 1) != 0;
    const unsigned lanes = __ballot_sync(all_lanes, is_marked);
    const unsigned slot = (bit < 16 ? below : within) + __popc(lanes & lanes_before());
    if (is_marked && slot < wanted) places[slot] = place_in_tile(bit % 16);
    (bit < 16 ? below : within) += __popc(lanes);
  }
  __syncthreads();
}

// Neighbouring blocks take neighbouring lines, which share their sectors of memory.
template <class Key>
__global__ void __launch_bounds__(longest_tile / keys_per_thread)
    select_in_tiles(Source<Key> source, Target<Key> target, int k) {
  follow_earlier_kernels();
  const std::int64_t inner = source.lines.inner;
  const auto lines = static_cast<unsigned>(source.lines.count());
  const unsigned line = blockIdx.x % lines;
  const std::int64_t tile = blockIdx.x / lines;
  const std::int64_t top = tile * blockDim.x * keys_per_thread;
  const std::int64_t start = source.lines.start(line) + top * inner;
  const int size = std::min<std::int64_t>(source.lines.length - top, blockDim.x * keys_per_thread);
  const unsigned wanted = std::min(k, size);

  // What fills up the tile has the highest rank and comes last, so it is never wanted.
  const int left = computed_once(size - place_in_tile(0));
  std::array<Key, keys_per_thread> ranks;
  const Key* next = computed_once(source.keys + start + place_in_tile(0) * inner);
#pragma unroll
  for (int i = 0; i < keys_per_thread; ++i, next = computed_once(next + warp_threads * inner))
    ranks[i] = i * warp_threads < left ? *next : 0;
  auto extent = Extent<Key>::of_none();
#pragma unroll
  for (int i = 0; i < keys_per_thread; ++i) {
    const bool exists = i * warp_threads < left;
    const Key rank = source.order.rank(ranks[i]);
    ranks[i] = rank | (exists ? 0 : source.order.ones);
    extent = extent.with({ranks[i], static_cast<Key>(rank & (exists ? source.order.ones : 0))});
  }
  // If at least k threads have keys, none that is wanted ranks above all the threads' lowest.
  if (k * keys_per_thread <= size && left > 0) extent.highest = extent.lowest;
  const Window<Key, unsigned> window = window_in_tile(ranks, extent, wanted);

  auto* const places = dynamic_shared<std::uint16_t>();
  list_chosen(ranks, window, wanted, places);

  const std::int64_t destination = target.lines.start(line) + tile * k * inner;
#pragma unroll 1
  for (unsigned slot = threadIdx.x; slot < wanted; slot += blockDim.x) {
    const std::int64_t from = start + places[slot] * inner;
    const Key key = source.keys[from];
    const std::int64_t index =
        source.indices == nullptr ? top + places[slot] : source.indices[from];
    target.keys[destination + slot * inner] = key;
    target.indices[destination + slot * inner] = index;
  }
}

// For a large k, all blocks narrow one window for each line.
constexpr int line_bits = 11;
constexpr int search_threads = 256;
constexpr int narrowing_threads = 1024;

template <class Key>
struct Search {  // It starts as zeros.
  using Count = unsigned long long;

  Window<Key, Count> window;
  Count not_lowest;  // Of the ranks in the window. Inverted, so that it too rises.
  Count highest;
  std::array<Count, 1 << line_bits> bins;

  [[nodiscard]] __device__ Window<Key, Count> window_for(Count k) const {
    return window.wanted > 0 ? window : Window<Key, Count>{0, array::Order<Key>::ones, k, false};
  }
};

template <class Key>
__global__ void __launch_bounds__(search_threads)
    count_in_windows(Source<Key> source, Search<Key>* searches, std::int64_t k) {
  follow_earlier_kernels();
  __shared__ std::array<unsigned, 1 << line_bits> bins;
  const auto lines = static_cast<unsigned>(source.lines.count());
  Search<Key>& search = searches[blockIdx.x % lines];
  const auto window = search.window_for(k);
  if (window.is_final) return;
  for (unsigned bin = threadIdx.x; bin < bins.size(); bin += search_threads) bins[bin] = 0;
  __syncthreads();

  constexpr int batch = 8;
  const Key* const keys = source.keys + source.lines.start(blockIdx.x % lines);
  const int shift = window.shift_for(line_bits);
  constexpr std::int64_t tile = batch * search_threads;
  const std::int64_t inner = source.lines.inner;
  auto extent = Extent<Key>::of_none();
  for (std::int64_t first = blockIdx.x / lines * tile + threadIdx.x; first < source.lines.length;
       first += gridDim.x / lines * tile) {
    const int left = std::min(source.lines.length - first, tile);
    const Key* next = computed_once(keys + first * inner);
    std::array<Key, batch> loaded;
#pragma unroll
    for (int i = 0; i < batch; ++i, next = computed_once(next + search_threads * inner))
      loaded[i] = i * search_threads < left ? *next : 0;
#pragma unroll
    for (int i = 0; i < batch; ++i) {
      const Key rank = source.order.rank(loaded[i]);
      if ((i * search_threads >= left) | !window.holds(rank)) continue;
      atomicAdd(&bins[window.bin_of(rank, shift)], 1);
      extent = extent.with({rank, rank});
    }
  }
  extent = extent.of_block();
  if (threadIdx.x == 0) {
    atomicMax(&search.not_lowest, ~static_cast<unsigned long long>(extent.lowest));
    atomicMax(&search.highest, static_cast<unsigned long long>(extent.highest));
  }
  for (unsigned bin = threadIdx.x; bin < bins.size(); bin += search_threads) {
    if (bins[bin] > 0) atomicAdd(&search.bins[bin], static_cast<unsigned long long>(bins[bin]));
  }
}

template <class Key>
__global__ void __launch_bounds__(narrowing_threads)
    narrow_windows(Search<Key>* searches, std::int64_t k) {
  follow_earlier_kernels();
  Search<Key>& search = searches[blockIdx.x];
  const auto window = search.window_for(k);
  if (window.is_final) return;
  window.narrow(search.bins.data(), line_bits, search.window);
  __syncthreads();
  if (threadIdx.x > 0) return;
  // Small integers all fall into one bin, and this skips the bits that they share.
  search.window.low = std::max<Key>(search.window.low, ~search.not_lowest);
  search.window.high = std::min<Key>(search.window.high, search.highest);
  search.window.is_final = search.window.is_final || search.window.low == search.window.high;
  search.not_lowest = search.highest = 0;
}

// Each line counts as two: for its keys below the window, and for those in it.
template <class Key>
struct ByWindows {
  struct Chooser {
    array::Order<Key> order;
    std::int64_t inner;
    const Key* keys;
    Key* chosen_keys;
    std::int64_t* chosen_indices;
    Key low;
    Key high;
    std::int64_t wanted;

    [[nodiscard]] __device__ auto loader(std::int64_t first) const {
      return [from = computed_once(keys + first * inner), step = inner](int i) {
        return from[i * step];
      };
    }
    [[nodiscard]] __device__ bool is_chosen(Key key) const {
      const Key rank = order.rank(key);
      return low <= rank && rank <= high;
    }
    [[nodiscard]] __device__ auto packer(std::int64_t place) const {
      return [*this, place](unsigned i, std::int64_t index, Key key) {
        if (place + i >= wanted) return;
        chosen_keys[(place + i) * inner] = key;
        chosen_indices[(place + i) * inner] = index;
      };
    }
    __device__ void finish(std::int64_t /*count*/) const {}
  };

  Source<Key> source;
  Target<Key> target;
  const Search<Key>* searches;

  [[nodiscard]] __device__ Chooser of_line(unsigned half) const {
    const unsigned line = half / 2;
    const auto window = searches[line].window;
    const std::int64_t below = target.lines.length - window.wanted;
    const bool is_below = half % 2 == 0;
    const std::int64_t start =
        target.lines.start(line) + (is_below ? 0 : below * target.lines.inner);
    return {source.order,
            source.lines.inner,
            source.keys + source.lines.start(line),
            target.keys + start,
            target.indices + start,
            static_cast<Key>(is_below ? 0 : window.low),
            static_cast<Key>(is_below ? window.low - 1 : window.high),
            is_below ? below : target.lines.length - below};
  }
};

template <class Key>
void select_in_lines(Stream stream, const Source<Key>& source, const Target<Key>& target) {
  const auto lines = static_cast<unsigned>(source.lines.count());
  const std::int64_t k = target.lines.length;
  const Scratch<Search<Key>> searches(stream, lines, "selecting");
  zero(stream, searches.data(), lines * sizeof(Search<Key>));
  const unsigned parts =
      std::min(divide_up<std::int64_t>(source.lines.length, longest_tile / 2),
               divide_up<std::int64_t>(8 * multiprocessors(stream.device_id()), lines));
  for (int bits = 8 * sizeof(Key); bits > 0; bits -= line_bits) {
    launch<count_in_windows<Key>>(stream, Grid(lines * parts, search_threads), source,
                                  searches.data(), k);
    launch<narrow_windows<Key>>(stream, Grid(lines, narrowing_threads), searches.data(), k);
  }
  compact<keys_per_thread>(stream, ByWindows<Key>{source, target, searches.data()},
                           source.lines.length, 2 * lines);
}

// The keys of each tile, for a line of this length.
int tile_for(std::int64_t length, std::int64_t k) {
  const std::int64_t usual = std::clamp<std::int64_t>(8 * k, longest_tile / 4, longest_tile);
  // A line that one block can finish saves a launch.
  const std::int64_t tiles =
      length <= std::min<std::int64_t>(2 * usual, longest_tile) ? 1 : divide_up(length, usual);
  constexpr std::int64_t of_warp = warp_threads * keys_per_thread;
  return divide_up(length, tiles * of_warp) * of_warp;
}

// Selecting takes a second launch to sort the chosen keys. That pays only if there is much to do,
// and most of each line is left out.
bool is_quicker_to_sort(const array::Lines& lines, std::int64_t k) {
  if (lines.length > longest_merge_sort) return false;
  return lines.size() <= 1 << 20 || lines.length <= 224 + 2 * k;
}

template <class Key>
void top_k(Stream stream, const array::TopK& job, const Source<Key>& source) {
  const array::Lines& lines = source.lines;
  if (is_quicker_to_sort(lines, job.k)) {
    array::Sort sort = job;
    sort.segments = {lines};
    sort.keys = source.keys;
    sort.values = source.indices;
    return merge_sort(stream, sort, job.k);
  }

  const int tile = tile_for(lines.length, job.k);
  const auto tiles = divide_up<std::int64_t>(lines.length, tile);
  const auto select_into = [&](const Target<Key>& target) {
    launch<select_in_tiles<Key>>(
        stream, Grid(tiles * lines.count(), tile / keys_per_thread, job.k * sizeof(std::uint16_t)),
        source, target, job.k);
  };
  if (tiles > 1 && job.k <= longest_tile / 4) {
    const std::int64_t last = lines.length - (tiles - 1) * tile;
    const array::Lines left = lines.with_length((tiles - 1) * job.k + std::min(last, job.k));
    const Scratch<std::int64_t> scratch(
        stream, left.size() + divide_up<std::int64_t>(left.size() * sizeof(Key), 8), "selecting");
    const Target<Key> candidates{left, reinterpret_cast<Key*>(scratch.data() + left.size()),
                                 scratch.data()};
    select_into(candidates);
    return top_k<Key>(stream, job, {left, source.order, candidates.keys, candidates.indices});
  }
  const Target<Key> out{lines.with_length(job.k), static_cast<Key*>(job.sorted_keys),
                        static_cast<std::int64_t*>(job.sorted_values)};
  tiles == 1 ? select_into(out) : select_in_lines(stream, source, out);
  if (job.k > 1) run(stream, job.sort_of_chosen());
}

}  // namespace

void run(Stream stream, const array::TopK& job) {
  array::with_width(job.key_bytes(), [&]<class Key>(Key) {
    top_k<Key>(stream, job,
               {job.segments.lines, array::Order<Key>::for_sorting(job.dtype, job.descending),
                static_cast<const Key*>(job.keys), nullptr});
  });
}

}  // namespace cuseal::cuda
