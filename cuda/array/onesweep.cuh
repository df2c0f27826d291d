// The kernels of a radix sort that reads each key once in a pass: Adinets and Merrill's Onesweep,
// around CUB's ranking of a block. CUB's own would need a copy for each type and direction.
#pragma once

#include "core/array/order.hpp"
#include "cuda/runtime/launch.cuh"

#include <cub/block/block_radix_rank.cuh>
#include <cub/block/block_scan.cuh>

#include <cstdint>
#include <type_traits>

namespace cuseal::cuda::onesweep {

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
        counted(Count(2 * pass + 1) << stage_shift),
        placed(Count(2 * pass + 2) << stage_shift) {}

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

template <int Threads, int Items, int Resident, bool Dual = false>
struct Tile {
  static constexpr int threads = Threads;
  static constexpr int items = Items;
  static constexpr int resident = Resident;
  static constexpr bool dual = Dual;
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

  template <bool IsWhole>
  __device__ __forceinline__ void run() {
    const std::int64_t start = std::int64_t{tile} * Tile::size;
    const int size = IsWhole
                         ? Tile::size
                         : static_cast<int>(std::min<std::int64_t>(pass.size - start, Tile::size));
    // A warp holds consecutive keys, which keeps the ranking stable.
    const int first =
        threadIdx.x / warp_threads * warp_threads * Tile::items + threadIdx.x % warp_threads;
    const auto load = [&](auto& items, const auto& at, auto padding) {
#pragma unroll
      for (int i = 0; i < Tile::items; ++i) {
        const bool exists = IsWhole || first + i * warp_threads < size;
        items[i] = exists ? at(start + first + i * warp_threads) : padding;
      }
    };

    Key keys[Tile::items];
    load(keys, [&](std::int64_t i) { return buffers.keys[i]; }, of.order.last());
    int places[Tile::items];
    sort_in_shared_memory(keys, places);

    unsigned digit_at[Tile::items];
#pragma unroll
    for (int i = 0; i < Tile::items; ++i) {
      const int place = threadIdx.x + i * Tile::threads;
      const Key key = shared.keys[place];
      digit_at[i] = of.Digit(key);
      if ((IsWhole || place < size) && (!has_values || buffers.sorted_keys != nullptr)) {
        buffers.sorted_keys[shared.destinations[digit_at[i]] + place] = key;
      }
    }

    if constexpr (has_values) {
      Value values[Tile::items];
      if (buffers.values == nullptr) {
        load(values, [](std::int64_t i) { return static_cast<Value>(i); }, Value{});
      } else {
        load(values, [&](std::int64_t i) { return buffers.values[i]; }, Value{});
      }
      exchange(shared.values, values, places);
      __syncthreads();
      if (sizeof(Value) < sizeof(Count) && buffers.widens) {
        store_values<IsWhole>(reinterpret_cast<Count*>(buffers.sorted_values), digit_at, size);
      } else {
        store_values<IsWhole>(buffers.sorted_values, digit_at, size);
      }
    }
  }

 private:
  __device__ __forceinline__ void sort_in_shared_memory(Key (&keys)[Tile::items],
                                                        int (&places)[Tile::items]) {
    const bool has_digit = threadIdx.x < digits;
    const Progress progress(pass.progress, tile, of.pass);
    int count = 0;
    int first_place[1];
    Ranking(shared.ranking).RankKeys(keys, places, of, first_place, [&](int (&counts)[1]) {
      count = counts[0];
      // The first tile has none before it to send a reader on to.
      if (has_digit && tile > 0) *progress.words = progress.counted | count;
    });
    exchange(shared.keys, keys, places);
    if (has_digit) {
      const Count before = tile == 0 ? pass.starts[threadIdx.x] : progress.look_back();
      *progress.words = progress.placed | (before + count);
      shared.destinations[threadIdx.x] = before - first_place[0];
    }
    __syncthreads();
  }

  template <class Item>
  __device__ __forceinline__ static void exchange(Item* to, const Item (&items)[Tile::items],
                                                  const int (&places)[Tile::items]) {
    __syncthreads();
#pragma unroll
    for (int i = 0; i < Tile::items; ++i) to[places[i]] = items[i];
  }

  template <bool IsWhole, class Stored>
  __device__ __forceinline__ void store_values(Stored* out, const unsigned (&digit_at)[Tile::items],
                                               int size) {
#pragma unroll
    for (int i = 0; i < Tile::items; ++i) {
      const int place = threadIdx.x + i * Tile::threads;
      if (IsWhole || place < size)
        out[shared.destinations[digit_at[i]] + place] = shared.values[place];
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
  Work work{shared, of, buffers, pass, tile};
  if constexpr (Tile::dual) {
    if ((std::int64_t{tile} + 1) * Tile::size <= pass.size) return work.template run<true>();
  }
  work.template run<false>();
}

}  // namespace cuseal::cuda::onesweep
