// The kernels of a radix sort that reads each key once in a pass: Adinets and Merrill's Onesweep,
// for many lines at once, and without the passes in which no line's keys differ.
#pragma once

#include "core/array/order.hpp"
#include "cuda/array/block.cuh"

#include <array>
#include <cstdint>
#include <type_traits>

namespace cuseal::cuda::onesweep {

inline constexpr int digit_bits = 8;
inline constexpr int digits = 1 << digit_bits;

// At least two, since a sort in place needs an even number.
template <class Key>
inline constexpr int passes = std::max<int>(sizeof(Key), 2);

using Count = unsigned long long;  // The type of atomicAdd.

template <class Key>
__device__ unsigned digit_of(Key rank, int pass) {
  const std::uint64_t wide = rank;
  const unsigned word = sizeof(Key) == 8 && pass >= 4 ? wide >> 32 : wide;
  return __byte_perm(word, 0, 0x4440 + pass % 4);
}

// It starts as zeros.
struct Tallies {
  unsigned* needed_passes;  // A bit for each.
  Count* counts;            // [line][pass][digit]
  Count* progress;          // [line][tile][digit], without each line's last tile.
};

inline constexpr int counting_threads = 512;
inline constexpr int counted_at_once = 8;

// `parts` blocks share a line. Each must see fewer than 2^32 keys.
template <class Key>
__global__ void __launch_bounds__(counting_threads)
    count_digits(const Key* keys, array::Order<Key> order, std::int64_t length, unsigned parts,
                 Tallies tallies) {
  follow_earlier_kernels();
  constexpr int bins = passes<Key> * digits;
  __shared__ std::array<unsigned, bins> own;
#pragma unroll
  for (int i = 0; i < bins; i += counting_threads) own[i + threadIdx.x] = 0;
  __syncthreads();

  const std::int64_t line = blockIdx.x / parts;
  keys += line * length;
  constexpr std::int64_t tile = counting_threads * counted_at_once;
  for (std::int64_t start = blockIdx.x % parts * tile; start < length; start += parts * tile) {
    const int size = std::min(length - start, tile);
    const Key* const first_key = computed_once(keys + start + threadIdx.x);
    std::array<Key, counted_at_once> loaded;
#pragma unroll
    for (int i = 0; i < counted_at_once; ++i) {
      const int place = threadIdx.x + i * counting_threads;
      loaded[i] = place < size ? first_key[i * counting_threads] : 0;
    }
#pragma unroll
    for (int i = 0; i < counted_at_once; ++i) {
      if (static_cast<int>(threadIdx.x) + i * counting_threads >= size) break;
      const Key rank = order.rank(loaded[i]);
#pragma unroll
      for (int pass = 0; pass < passes<Key>; ++pass)
        atomicAdd(&own[pass * digits + digit_of(rank, pass)], 1);
    }
  }
  const Key first = order.rank(keys[0]);
  __syncthreads();

  unsigned needed = 0;
#pragma unroll 1
  for (int i = threadIdx.x; i < bins; i += counting_threads) {
    if (own[i] == 0) continue;
    atomicAdd(&tallies.counts[line * bins + i], Count{own[i]});
    if (static_cast<unsigned>(i) % digits != digit_of(first, i / digits))
      needed |= 1U << i / digits;
  }
  needed = join_group(needed, counting_threads, [](unsigned a, unsigned b) { return a | b; });
  if (threadIdx.x == 0) atomicOr(tallies.needed_passes, needed);
}

// What a tile tells those after it about one digit: first its own count, and then where the next
// such key goes. The stage rises from pass to pass, so nothing is cleared between them.
struct Progress {
  static constexpr int stage_shift = 56;
  static constexpr Count count_mask = (Count{1} << stage_shift) - 1;

  volatile Count* word;  // This tile's.
  Count counted;         // The stage of the first message, shifted.
  Count placed;

  __device__ Progress(Count* all, std::size_t tile, int pass)
      : word(all + tile * digits + threadIdx.x),
        counted((2ULL * pass + 1) << stage_shift),
        placed((2ULL * pass + 2) << stage_shift) {}

  // The keys of this digit in the `tiles` before, and of smaller digits in all.
  [[nodiscard]] __device__ Count look_back(int tiles) const {
    constexpr int batch = 4;  // Read at once, since each read waits as long as all.
    Count before = 0;
    for (volatile Count* earlier = word - digits;; earlier -= batch * digits, tiles -= batch) {
      std::array<Count, batch> messages;
#pragma unroll
      for (int i = 0; i < batch; ++i) messages[i] = i == 0 || i < tiles ? earlier[-i * digits] : 0;
#pragma unroll
      for (int i = 0; i < batch; ++i) {
#pragma unroll 1
        while (messages[i] < counted) messages[i] = earlier[-i * digits];
        before += messages[i] & count_mask;
        if (messages[i] >= placed) return before;
      }
    }
  }
};

struct NoValue {};

// The passes alternate between `spare` and `out`, so that the last one writes `out`.
template <class Item>
struct Buffers {
  const Item* in;
  Item* spare;
  Item* out;
};

template <class Key, class Value>
struct Pass {
  array::Order<Key> order;
  int number;
  std::int64_t length;
  unsigned tiles_per_line;
  Tallies tallies;
  Buffers<Key> keys;
  Buffers<Value> values;  // With no `in`, for the keys' indices.
  bool is_in_place;
  bool drops_keys;  // The last pass leaves them out.
  bool widens;      // The last pass stores values of four bytes as eight.

  // A pass that is not needed only copies, which is how the keys reach `out` in any case.
  [[nodiscard]] __device__ unsigned passes_that_run() const {
    unsigned chosen = *tallies.needed_passes;
    if (chosen == 0) chosen = 1;
    return is_in_place && __popc(chosen) % 2 == 1 ? chosen | (chosen + 1) : chosen;
  }
};

template <int Threads, int Items, int Resident>
struct Tile {
  static constexpr int threads = Threads;
  static constexpr int warps = Threads / warp_threads;
  static constexpr int items = Items;
  static constexpr int resident = Resident;
  static constexpr int size = Threads * Items;
};

// The lanes that have this one's digit.
__device__ inline unsigned lanes_with(unsigned digit) {
  unsigned lanes = all_lanes;
#pragma unroll
  for (int bit = 0; bit < digit_bits; ++bit) {
#ifdef __CUDA_ARCH__
    unsigned agreeing;
    asm volatile(
        "{ .reg .pred p; and.b32 %0, %1, %2; setp.ne.u32 p, %0, 0;"
        " vote.sync.ballot.b32 %0, p, 0xffffffff; @!p not.b32 %0, %0; }"
        : "=r"(agreeing)
        : "r"(digit), "r"(1U << bit));
#else
    const bool is_set = (digit >> bit & 1) != 0;
    const unsigned agreeing = __ballot_sync(all_lanes, is_set ? 1 : 0) ^ (is_set ? 0 : all_lanes);
#endif
    lanes &= agreeing;
  }
  return lanes;
}

// Moves one tile's keys and values to their places by one digit.
template <class Tile, class Key, class Value>
class Sweep {
 public:
  struct Shared {
    union {
      std::array<std::array<unsigned, digits>, Tile::warps> counts;
      std::array<Key, Tile::size> keys;
      std::array<Value, Tile::size> values;
    };
    std::array<Count, digits> destinations;  // Of the tile's first key, were it of this digit.
  };

  __device__ Sweep(Shared& shared, const Pass<Key, Value>& pass, unsigned running)
      : shared_(shared),
        pass_(pass),
        line_(blockIdx.x / pass.tiles_per_line),
        tile_(blockIdx.x % pass.tiles_per_line),
        size_(std::min<std::int64_t>(pass.length - std::int64_t{tile_} * Tile::size, Tile::size)),
        left_(computed_once(size_ - place_of(0))),
        is_first_((running & ((1U << pass.number) - 1)) == 0),
        later_passes_(__popc(running >> pass.number) - 1) {}

  __device__ __forceinline__ void run() {
    const Progress progress(pass_.tallies.progress, blockIdx.x - line_, pass_.number);
    const bool has_digit = threadIdx.x < digits;
    const bool has_readers = has_digit && tile_ + 1 < pass_.tiles_per_line;
    Items<Key> keys;
    load(keys, source(pass_.keys));
    Items<unsigned> places;
    count_in_warps(keys, places);

    unsigned count = 0;
    if (has_digit) {
#pragma unroll
      for (const auto& of_warp : shared_.counts) count += of_warp[threadIdx.x];
    }
    // The first tile has none before it to send a reader on to.
    if (has_readers && tile_ > 0) *progress.word = progress.counted | count;
    const unsigned first_place = sum_before(count);
    rank_in_warps(first_place, places);
    exchange(shared_.keys, keys, places);

    // The values arrive while the tile waits for those before it.
    Items<Value> values;  // NOLINT(misc-const-correctness): it is written where there are any.
    if constexpr (has_values) load_values(values);
    Count before = tile_ == 0 ? start_of_digit() : 0;
    if (has_digit) {
      if (tile_ > 0) before = progress.look_back(tile_);
      if (has_readers) *progress.word = progress.placed | (before + count);
      shared_.destinations[threadIdx.x] = before - first_place;
    }
    __syncthreads();

    const PackedDigits digit_at = store_keys();
    if constexpr (has_values) {
      exchange(shared_.values, values, places);
      __syncthreads();
      if (sizeof(Value) < sizeof(Count) && pass_.widens && later_passes_ == 0) {
        store_values(reinterpret_cast<Count*>(pass_.values.out), digit_at);
      } else {
        store_values(target(pass_.values), digit_at);
      }
    }
  }

 private:
  static constexpr bool has_values = !std::is_same_v<Value, NoValue>;
  template <class Item>
  using Items = std::array<Item, Tile::items>;
  // Four to a register.
  using PackedDigits = std::array<unsigned, divide_up(Tile::items, 4)>;

  template <class Item>
  [[nodiscard]] __device__ Item* target(const Buffers<Item>& buffers) const {
    return later_passes_ % 2 == 0 ? buffers.out : buffers.spare;
  }
  template <class Item>
  [[nodiscard]] __device__ const Item* source(const Buffers<Item>& buffers) const {
    return is_first_ ? buffers.in : later_passes_ % 2 == 0 ? buffers.spare : buffers.out;
  }

  template <class Body>
  __device__ __forceinline__ void with_quickest_order(const Body& body) const {
    if constexpr (sizeof(Key) < 4) {
      body(pass_.order);
    } else {
      pass_.order.with_quickest(body);
    }
  }

  // A warp holds consecutive items, which keeps the ranking stable.
  [[nodiscard]] __device__ static int place_of(int item) {
    return (warp_index() * Tile::items + item) * warp_threads + lane_index();
  }
  [[nodiscard]] __device__ bool exists(int item) const { return item * warp_threads < left_; }
  [[nodiscard]] __device__ bool has_work() const { return __any_sync(all_lanes, exists(0)) != 0; }

  template <class Item>
  __device__ __forceinline__ void load(Items<Item>& items, const Item* from) const {
    from =
        computed_once(from + line_ * pass_.length + std::int64_t{tile_} * Tile::size + place_of(0));
#pragma unroll
    for (int i = 0; i < Tile::items; ++i) items[i] = exists(i) ? from[i * warp_threads] : 0;
  }

  __device__ __forceinline__ void load_values(Items<Value>& values) const {
    if (source(pass_.values) != nullptr) return load(values, source(pass_.values));
#pragma unroll
    for (int i = 0; i < Tile::items; ++i) values[i] = Value{tile_} * Tile::size + place_of(i);
  }

  // What fills up the last warp has the highest digit, and so stays at the end.
  __device__ __forceinline__ void count_in_warps(const Items<Key>& keys,
                                                 Items<unsigned>& digit_at) {
    auto& counts = shared_.counts[warp_index()];
#pragma unroll
    for (int i = 0; i < digits; i += warp_threads) counts[i + lane_index()] = 0;
    __syncwarp();
    if (has_work()) {
      with_quickest_order([&](auto order) {
#pragma unroll
        for (int i = 0; i < Tile::items; ++i)
          digit_at[i] = digit_of(order.rank(keys[i]), pass_.number);
      });
      if (size_ < Tile::size) {
#pragma unroll
        for (int i = 0; i < Tile::items; ++i)
          digit_at[i] = computed_once(digit_at[i] | (exists(i) ? 0 : digits - 1));
      }
#pragma unroll
      for (const unsigned digit : digit_at) atomicAdd(&counts[digit], 1);
    }
    __syncthreads();
  }

  // Turns each item's digit into its place in the tile.
  __device__ __forceinline__ void rank_in_warps(unsigned place, Items<unsigned>& items) {
    if (threadIdx.x < digits) {
#pragma unroll
      for (auto& of_warp : shared_.counts) {
        const unsigned count = of_warp[threadIdx.x];
        of_warp[threadIdx.x] = place;
        place += count;
      }
    }
    __syncthreads();
    if (!has_work()) return;
#pragma unroll
    for (unsigned& item : items) {
      const unsigned peers = lanes_with(item);
      const unsigned last_peer = warp_threads - 1 - __clz(peers);
      const unsigned earlier = __popc(peers & lanes_before());
      unsigned first = 0;
      if (lane_index() == last_peer)
        first = atomicAdd(&shared_.counts[warp_index()][item], earlier + 1);
      item = __shfl_sync(all_lanes, first, last_peer) + earlier;
    }
  }

  [[nodiscard]] __device__ Count start_of_digit() const {
    const Count* counts = pass_.tallies.counts + (line_ * passes<Key> + pass_.number) * digits;
    return line_ * pass_.length + sum_before(threadIdx.x < digits ? counts[threadIdx.x] : 0);
  }

  template <class Item>
  __device__ __forceinline__ void exchange(std::array<Item, Tile::size>& to,
                                           const Items<Item>& items,
                                           const Items<unsigned>& places) const {
    __syncthreads();
    if (!has_work()) return;
#pragma unroll
    for (int i = 0; i < Tile::items; ++i) to[places[i]] = items[i];
  }

  [[nodiscard]] __device__ __forceinline__ PackedDigits store_keys() const {
    Key* const out = computed_once(target(pass_.keys) + threadIdx.x);
    const bool is_wanted = !has_values || !pass_.drops_keys || later_passes_ > 0;
    PackedDigits digit_at{};
    const int left = computed_once(is_wanted ? size_ - static_cast<int>(threadIdx.x) : 0);
    with_quickest_order([&](auto order) {
#pragma unroll
      for (int i = 0; i < Tile::items; ++i) {
        const Key key = shared_.keys[threadIdx.x + i * Tile::threads];
        const unsigned digit = digit_of(order.rank(key), pass_.number);
        digit_at[i / 4] |= digit << (i % 4 * digit_bits);
        const Count start = computed_once(shared_.destinations[digit]);
        if (i * Tile::threads < left) out[start + i * Tile::threads] = key;
      }
    });
    return digit_at;
  }

  template <class Stored>
  __device__ __forceinline__ void store_values(Stored* out, const PackedDigits& digit_at) const {
    out = computed_once(out + threadIdx.x);
#pragma unroll
    for (int i = 0; i < Tile::items; ++i) {
      const int place = threadIdx.x + i * Tile::threads;
      const unsigned digit = (digit_at[i / 4] >> (i % 4 * digit_bits)) % digits;
      const Count start = computed_once(shared_.destinations[digit]);
      if (place < size_) out[start + i * Tile::threads] = shared_.values[place];
    }
  }

  Shared& shared_;
  const Pass<Key, Value>& pass_;
  std::int64_t line_;
  unsigned tile_;
  int size_;
  int left_;  // From this thread's first item on.
  bool is_first_;
  int later_passes_;
};

template <class Tile, class Key, class Value>
__global__ void __launch_bounds__(Tile::threads, resident_blocks(Tile::threads, Tile::resident))
    sweep(Pass<Key, Value> pass) {
  follow_earlier_kernels();
  using Work = Sweep<Tile, Key, Value>;
  __shared__ typename Work::Shared shared;
  const unsigned running = pass.passes_that_run();
  if ((running >> pass.number & 1) != 0) Work(shared, pass, running).run();
}

}  // namespace cuseal::cuda::onesweep
