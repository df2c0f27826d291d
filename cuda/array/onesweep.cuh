// The kernels of a radix sort that reads each key once in a pass: Adinets and Merrill's Onesweep,
// around CUB's ranking of a block. CUB's own would need a copy for each type and direction.
#pragma once

#include "core/array/order.hpp"
#include "cuda/runtime/launch.cuh"

#include <cub/block/block_radix_rank.cuh>
#include <cub/block/block_scan.cuh>

#include <array>
#include <cstdint>
#include <type_traits>

namespace cuseal::cuda::onesweep {

// NOLINTBEGIN(modernize-avoid-c-arrays): CUB takes them.
inline constexpr int digit_bits = 8;
inline constexpr int digits = 1 << digit_bits;

using Count = unsigned long long;  // The type of atomicAdd.

template <class Key, bool IsFloat>
struct Digits {
  array::Order<Key> order;
  int pass;

  [[nodiscard]] __device__ Key rank(Key key) const {
    return IsFloat ? order.rank_of_float(key) : key ^ order.flip;
  }
  // CUB sets the name.
  [[nodiscard]] __device__ unsigned Digit(Key key) const {
    return static_cast<unsigned>(rank(key) >> (pass * digit_bits)) % digits;
  }
};

inline constexpr int counting_threads = 512;
inline constexpr int counted_at_once = 8;

// counts[pass][digit], for every pass. A block must see fewer than 2^32 keys.
template <class Key, bool IsFloat>
__global__ void __launch_bounds__(counting_threads)
    count_digits(const Key* keys, std::int64_t size, Digits<Key, IsFloat> of, Count* counts) {
  constexpr int passes = sizeof(Key);
  __shared__ unsigned own[passes * digits];
  for (int i = threadIdx.x; i < passes * digits; i += counting_threads) own[i] = 0;
  __syncthreads();

  const auto count = [&](Key key) {
    const Key rank = of.rank(key);
#pragma unroll
    for (int pass = 0; pass < passes; ++pass) {
      atomicAdd(&own[pass * digits + static_cast<unsigned>(rank >> (pass * digit_bits)) % digits],
                1);
    }
  };
  constexpr std::int64_t tile = counting_threads * counted_at_once;
  for (std::int64_t start = blockIdx.x * tile; start < size; start += gridDim.x * tile) {
    if (size - start >= tile) {
      Key loaded[counted_at_once];
#pragma unroll
      for (int i = 0; i < counted_at_once; ++i) {
        loaded[i] = keys[start + threadIdx.x + i * counting_threads];
      }
      for (const Key key : loaded) count(key);
    } else {
#pragma unroll 1
      for (std::int64_t i = start + threadIdx.x; i < size; i += counting_threads) count(keys[i]);
    }
  }
  __syncthreads();
  for (int i = threadIdx.x; i < passes * digits; i += counting_threads) {
    if (own[i] > 0) atomicAdd(&counts[i], Count{own[i]});
  }
}

// Turns the counts of the block's pass into where each digit starts.
static __global__ void place_digits(Count* counts) {
  Count& count = counts[blockIdx.x * digits + threadIdx.x];
  Count start = count;
  cub::BlockScan<Count, digits>().ExclusiveSum(start, start);
  count = start;
}

// What a tile tells those after it about one digit: first its own count, and then where the next
// such key goes. The stage rises from pass to pass, so nothing is cleared between them.
struct Progress {
  static constexpr int stage_shift = 56;
  static constexpr Count count_mask = (Count{1} << stage_shift) - 1;

  volatile Count* words;  // This tile's.
  Count counted;          // The stage of the first message, shifted.
  Count placed;

  __device__ Progress(Count* all, unsigned tile, int pass)
      : words(all + std::size_t{tile} * digits + threadIdx.x),
        counted((2ULL * pass + 1) << stage_shift),
        placed((2ULL * pass + 2) << stage_shift) {}

  // The keys of this digit in earlier tiles, and of smaller digits in all.
  [[nodiscard]] __device__ Count look_back() const {
    Count before = 0;
    for (volatile Count* earlier = words - digits;; earlier -= digits) {
      Count word = *earlier;
      while (word < counted) word = *earlier;
      before += word & count_mask;
      if (word >= placed) return before;
    }
  }
};

struct NoValue {};

template <class Key, class Value>
struct Buffers {
  const Key* keys;
  Key* sorted_keys;     // May be NULL.
  const Value* values;  // NULL for the keys' indices.
  Value* sorted_values;
  bool widens;  // Values of four bytes are stored as eight.
};

struct Pass {
  std::int64_t size;
  const Count* starts;
  Count* progress;
  Count* tiles_taken;
};

template <int Threads, int Items, int Resident>
struct Tile {
  static constexpr int threads = Threads;
  static constexpr int items = Items;
  static constexpr int resident = Resident;
  static constexpr int size = Threads * Items;
};

// Moves one tile's keys and values to their places by one digit.
template <class Tile, class Key, bool IsFloat, class Value>
struct Sweep {
  static constexpr bool has_values = !std::is_same_v<Value, NoValue>;
  using Ranking = cub::BlockRadixRankMatchEarlyCounts<Tile::threads, digit_bits, false,
                                                      cub::BLOCK_SCAN_RAKING_MEMOIZE>;
  struct Shared {
    union {
      typename Ranking::TempStorage ranking;
      Key keys[Tile::size];
      Value values[Tile::size];
    };
    Count destinations[digits];  // Of the tile's first key, were it of this digit.
  };

  Shared& shared;
  Digits<Key, IsFloat> of;
  Buffers<Key, Value> buffers;
  Pass pass;
  unsigned tile;

  __device__ __forceinline__ void run() {
    const Progress progress(pass.progress, tile, of.pass);
    const bool has_digit = threadIdx.x < digits;
    Items<Key> keys;
    load(keys, [&](std::int64_t i) { return buffers.keys[i]; }, of.order.last());

    Items<int> places;
    int count = 0;
    int first_place[1];
    Ranking(shared.ranking).RankKeys(keys, places, of, first_place, [&](int (&counts)[1]) {
      count = counts[0];
      // The first tile has none before it to send a reader on to.
      if (has_digit && tile > 0) *progress.words = progress.counted | count;
    });
    exchange(shared.keys, keys, places);

    // The values arrive while the tile waits for those before it.
    Items<Value> values;  // NOLINT(misc-const-correctness): it is written where there are any.
    if constexpr (has_values) {
      if (buffers.values == nullptr) {
        load(values, [](std::int64_t i) { return static_cast<Value>(i); }, Value{});
      } else {
        load(values, [&](std::int64_t i) { return buffers.values[i]; }, Value{});
      }
    }
    if (has_digit) {
      const Count before = tile == 0 ? pass.starts[threadIdx.x] : progress.look_back();
      *progress.words = progress.placed | (before + count);
      shared.destinations[threadIdx.x] = before - first_place[0];
    }
    __syncthreads();

    const PackedDigits digit_at = store_keys();
    if constexpr (has_values) {
      exchange(shared.values, values, places);
      __syncthreads();
      if (sizeof(Value) < sizeof(Count) && buffers.widens) {
        store_values(reinterpret_cast<Count*>(buffers.sorted_values), digit_at);
      } else {
        store_values(buffers.sorted_values, digit_at);
      }
    }
  }

 private:
  template <class Item>
  using Items = Item[Tile::items];
  // Four to a register.
  using PackedDigits = std::array<unsigned, divide_up(Tile::items, 4)>;

  [[nodiscard]] __device__ __forceinline__ int size() const {
    return static_cast<int>(
        std::min<std::int64_t>(pass.size - std::int64_t{tile} * Tile::size, Tile::size));
  }

  // A warp holds consecutive items, which keeps the ranking stable.
  template <class Item, class At>
  __device__ __forceinline__ void load(Items<Item>& items, const At& at, Item padding) const {
    const int first =
        threadIdx.x / warp_threads * warp_threads * Tile::items + threadIdx.x % warp_threads;
#pragma unroll
    for (int i = 0; i < Tile::items; ++i) {
      const bool exists = first + i * warp_threads < size();
      items[i] = exists ? at(std::int64_t{tile} * Tile::size + first + i * warp_threads) : padding;
    }
  }

  template <class Item>
  __device__ __forceinline__ static void exchange(Item* to, const Items<Item>& items,
                                                  const Items<int>& places) {
    __syncthreads();
#pragma unroll
    for (int i = 0; i < Tile::items; ++i) to[places[i]] = items[i];
  }

  [[nodiscard]] __device__ __forceinline__ PackedDigits store_keys() const {
    PackedDigits digit_at{};
#pragma unroll
    for (int i = 0; i < Tile::items; ++i) {
      const int place = threadIdx.x + i * Tile::threads;
      const Key key = shared.keys[place];
      const unsigned digit = of.Digit(key);
      digit_at[i / 4] |= digit << (i % 4 * digit_bits);
      if (place < size() && (!has_values || buffers.sorted_keys != nullptr)) {
        buffers.sorted_keys[shared.destinations[digit] + place] = key;
      }
    }
    return digit_at;
  }

  template <class Stored>
  __device__ __forceinline__ void store_values(Stored* out, const PackedDigits& digit_at) const {
#pragma unroll
    for (int i = 0; i < Tile::items; ++i) {
      const int place = threadIdx.x + i * Tile::threads;
      const unsigned digit = (digit_at[i / 4] >> (i % 4 * digit_bits)) % digits;
      if (place < size()) out[shared.destinations[digit] + place] = shared.values[place];
    }
  }
};

// Turing holds 1,024 threads, and most others 1,536 or more.
template <class Tile>
constexpr int resident_blocks() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
  return std::min(Tile::resident, 1024 / Tile::threads);
#else
  return Tile::resident;
#endif
}

template <class Tile, class Key, bool IsFloat, class Value>
__global__ void __launch_bounds__(Tile::threads, resident_blocks<Tile>())
    sweep(Digits<Key, IsFloat> of, Buffers<Key, Value> buffers, Pass pass) {
  using Work = Sweep<Tile, Key, IsFloat, Value>;
  __shared__ typename Work::Shared shared;
  __shared__ unsigned tile;
  // Tiles are taken in the order in which blocks start, so none waits for one that cannot run.
  if (threadIdx.x == 0) tile = atomicAdd(pass.tiles_taken, 1);
  __syncthreads();
  Work{shared, of, buffers, pass, tile}.run();
}
// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace cuseal::cuda::onesweep
