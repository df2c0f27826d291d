// A strided copy: a thread for each element, or for a transposition a block for each tile.
#include "cuda/runtime/strided_copy.hpp"

#include "cuda/runtime/launch.cuh"

#include <array>
#include <bit>

namespace cuseal::cuda {
namespace {

constexpr int tile_threads = 256;
constexpr int words_per_thread = 8;
constexpr int tile_bits = 11;

template <class CopyElement>
struct CopyAt {
  __device__ void operator()(std::int64_t index) const { copy_element(copy.at<0>(index)); }

  strided::Copy copy;
  CopyElement copy_element;
};

// A warp reads along the source's fastest axis, and writes along the destination's. A tile is
// 2^column_bits wide, so that a narrow array fills it too.
template <class Word>
__global__ void __launch_bounds__(tile_threads)
    transpose_tiles(strided::Copy copy, int column_bits, unsigned across, unsigned down) {
  static_assert(tile_threads * words_per_thread == 1 << tile_bits);
  __shared__ std::array<Word, (1 << tile_bits) + (1 << tile_bits) / warp_threads> words;
  const strided::Axis columns = copy.axes[0];
  const strided::Axis rows = copy.axes[1];
  const int row_bits = tile_bits - column_bits;
  const std::int64_t left = std::int64_t{blockIdx.x % across} << column_bits;
  const std::int64_t top = std::int64_t{blockIdx.x / across % down} << row_bits;
  const strided::Place corner =
      copy.at<2>(blockIdx.x / across / down).along(columns, left).along(rows, top);
  const unsigned width = std::min<std::int64_t>(columns.extent - left, 1 << column_bits);
  const unsigned height = std::min<std::int64_t>(rows.extent - top, 1 << row_bits);

  // The extents are powers of two, so a thread's own part of each place is worked out once.
  const auto for_each_word = [&](bool is_reading, const auto& body) {
    const auto row_of = [&](unsigned n) {
      return is_reading ? n & ((1 << row_bits) - 1) : n >> column_bits;
    };
    const auto column_of = [&](unsigned n) {
      return is_reading ? n >> row_bits : n & ((1 << column_bits) - 1);
    };
    strided::Place own =
        corner.along(rows, row_of(threadIdx.x)).along(columns, column_of(threadIdx.x));
    own = {computed_once(own.source), computed_once(own.destination)};
#pragma unroll
    for (int i = 0; i < words_per_thread; ++i) {
      const unsigned row = row_of(i * tile_threads + threadIdx.x);
      const unsigned column = column_of(i * tile_threads + threadIdx.x);
      const unsigned slot = row << column_bits | column;
      if (row < height && column < width) {
        body(i, words[slot + slot / warp_threads],
             own.along(rows, row_of(i * tile_threads)).along(columns, column_of(i * tile_threads)));
      }
    }
  };
  std::array<Word, words_per_thread> loaded;
  for_each_word(true, [&](int i, Word& /*shared*/, strided::Place place) {
    loaded[i] = strided::load<Word>(place.source);
  });
  for_each_word(true, [&](int i, Word& shared, strided::Place /*place*/) { shared = loaded[i]; });
  __syncthreads();
  for_each_word(false, [](int /*i*/, Word& shared, strided::Place place) {
    strided::store(place.destination, shared);
  });
}

template <class CopyElement>
void launch(Stream stream, const strided::Copy& copy, CopyElement copy_element) {
  if constexpr (requires { typename CopyElement::Word; }) {
    const std::int64_t columns = copy.axes[0].extent;
    const std::int64_t rows = copy.axes[1].extent;
    if (copy.transposes && columns * rows >= tile_threads) {
      const auto bits_of = [](std::uint64_t extent) -> int { return std::bit_width(extent - 1); };
      const int column_bits = std::min(bits_of(columns), tile_bits - std::min(bits_of(rows), 5));
      const unsigned across = divide_up(columns, std::int64_t{1} << column_bits);
      const unsigned down = divide_up(rows, std::int64_t{1} << (tile_bits - column_bits));
      transpose_tiles<typename CopyElement::Word>
          <<<across * down * copy.count(2), tile_threads, 0, stream>>>(copy, column_bits, across,
                                                                       down);
      return;
    }
  }
  for_each_index(stream, copy.count(0), CopyAt<CopyElement>{copy, copy_element});
}

}  // namespace

void run(Stream stream, const strided::Copy& copy) {
  strided::with_element_copy(copy, [&](auto copy_element) { launch(stream, copy, copy_element); });
}

}  // namespace cuseal::cuda
