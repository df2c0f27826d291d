// Packs the chosen elements of lines, in their order and in one pass.
#pragma once

#include "cuda/array/carries.cuh"

#include <array>

namespace cuseal::cuda {
namespace {  // NOLINT(misc-anonymous-namespace-in-header): as Mail is.

inline constexpr int compact_threads = 256;

struct Counting {
  using State = std::int64_t;

  [[nodiscard]] __device__ static State empty() { return 0; }
  [[nodiscard]] __device__ static State join(State first, State second) { return first + second; }
};

// `selection.of_line(line)` has:
//   loader(index)   gives load(offset), for what the others need of the element so far from there
//   is_chosen(loaded)
//   packer(place)   gives pack(offset, index, loaded), which puts a chosen one so far from there
//   finish(count)
template <int Items, class Selection>
__global__ void __launch_bounds__(compact_threads, 4)
    compact_tiles(Selection selection, std::int64_t length, unsigned lines,
                  TileTree<Counting> tree) {
  follow_earlier_kernels();
  __shared__ std::array<std::int64_t, 2 * compact_threads> team_memory;
  __shared__ unsigned total;
  const unsigned line = blockIdx.x % lines;
  const unsigned tile = blockIdx.x / lines;
  const auto chooser = selection.of_line(line);
  const std::int64_t first = std::int64_t{tile} * compact_threads * Items +
                             warp_index() * warp_threads * Items + lane_index();
  const int left =
      computed_once<int>(std::clamp<std::int64_t>(length - first, 0, Items * warp_threads));

  const auto load = chooser.loader(first);
  using Loaded = decltype(load(0));
  std::array<Loaded, Items> loaded;
  // With guards, the compiler would wait for each load before it starts the next.
  if (tile + 1 < tree.tiles) {
#pragma unroll
    for (int i = 0; i < Items; ++i) loaded[i] = load(i * warp_threads);
  } else {
#pragma unroll
    for (int i = 0; i < Items; ++i)
      loaded[i] = i * warp_threads < left ? load(i * warp_threads) : Loaded{};
  }
  unsigned chosen = 0;
#pragma unroll
  for (int i = 0; i < Items; ++i) chosen |= chooser.is_chosen(loaded[i]) ? 1U << i : 0;
  chosen = computed_once(chosen & ((1U << divide_up<unsigned>(left, warp_threads)) - 1));
  const auto before = sum_before<unsigned>(__popc(chosen));
  if (threadIdx.x == compact_threads - 1) total = before + __popc(chosen);
  __syncthreads();

  Team<Counting> team({}, team_memory.data(), 1, compact_threads, 0, threadIdx.x);
  const std::int64_t earlier = tree.exchange(team, {tile, 0, line, lines, true}, total, false);
  if (threadIdx.x == 0 && tile + 1 == tree.tiles) chooser.finish(earlier + total);
  const unsigned earlier_lanes = computed_once(lanes_before());
  const auto pack = chooser.packer(earlier);
  unsigned place = __shfl_sync(all_lanes, before, 0);
#pragma unroll
  for (int i = 0; i < Items; ++i) {
    const bool is_chosen = (chosen >> i & 1) != 0;
    const unsigned lanes = __ballot_sync(all_lanes, is_chosen);
    const unsigned offset = computed_once(place + __popc(lanes & earlier_lanes));
    if (is_chosen) pack(offset, first + i * warp_threads, loaded[i]);
    place += __popc(lanes);
  }
}

template <int Items, class Selection>
void compact(Stream stream, const Selection& selection, std::int64_t length, unsigned lines = 1) {
  const auto tiles =
      static_cast<unsigned>(divide_up<std::int64_t>(length, compact_threads * Items));
  const Mailboxes<std::int64_t> boxes(stream, std::size_t{tiles - 1} * lines);
  launch<compact_tiles<Items, Selection>>(stream, Grid(tiles * lines, compact_threads), selection,
                                          length, lines,
                                          TileTree<Counting>{boxes.mail(), 5, tiles});
}

}  // namespace
}  // namespace cuseal::cuda
