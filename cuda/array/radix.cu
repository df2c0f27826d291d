#include "cuda/array/radix.hpp"

#include "cuda/array/onesweep.cuh"
#include "cuda/runtime/devices.hpp"
#include "cuda/runtime/memory.hpp"

#include <cuseal/kit/scratch.hpp>

namespace cuseal::cuda {
namespace {

using namespace onesweep;

template <class Key, class Value>
using TileFor = std::conditional_t<
    std::is_same_v<Value, NoValue>,
    std::conditional_t<sizeof(Key) == 4, Tile<384, 19, 3>, Tile<256, 22, 3>>,
    std::conditional_t<sizeof(Key) == 4 && sizeof(Value) == 4, Tile<384, 26, 2>, Tile<384, 14, 2>>>;

template <class Key, bool IsFloat, class Value, class Tile = TileFor<Key, Value>>
void sort_as(Stream stream, const array::Sort& job, int passes) {
  constexpr bool has_values = !std::is_same_v<Value, NoValue>;
  constexpr int most_passes = sizeof(Key);
  const std::int64_t size = job.segments.size;
  const auto tiles = static_cast<unsigned>(divide_up<std::int64_t>(size, Tile::size));
  const std::size_t words = (most_passes + 1UL + tiles) * digits;
  const Scratch<Count> counts(stream, words, "sorting");
  Count* const tiles_taken = counts.data() + std::size_t{most_passes} * digits;
  const Scratch<Key> spare_keys(stream, job.sorted_keys == nullptr ? 2 * size : size, "sorting");
  const Scratch<Value> spare_values(stream, has_values ? size : 0, "sorting");

  Digits<Key, IsFloat> of{array::Order<Key>::for_sorting(job.dtype, job.descending), 0};
  Buffers<Key, Value> buffers{static_cast<const Key*>(job.keys), nullptr,
                              static_cast<const Value*>(job.values), nullptr, false};
  const unsigned counting_blocks = std::min(tiles, 4U * multiprocessors(stream.device_id()));
  zero(stream, counts.data(), words * sizeof(Count));
  count_digits<<<counting_blocks, counting_threads, 0, stream>>>(buffers.keys, size, of,
                                                                 counts.data());
  place_digits<<<passes, digits, 0, stream>>>(counts.data());

  // The even passes write the spare buffers, so the outputs may be the inputs.
  for (; of.pass < passes; ++of.pass) {
    const bool is_even = of.pass % 2 == 0;
    const bool is_last = of.pass == passes - 1;
    const bool has_out = job.sorted_keys != nullptr || is_last;
    Key* const out = has_out ? static_cast<Key*>(job.sorted_keys) : spare_keys.data() + size;
    buffers.sorted_keys = is_even ? spare_keys.data() : out;
    buffers.sorted_values = is_even ? spare_values.data() : static_cast<Value*>(job.sorted_values);
    buffers.widens = is_last && job.value_bytes > sizeof(Value);
    const Pass pass{size, counts.data() + of.pass * digits, tiles_taken + digits,
                    tiles_taken + of.pass};
    sweep<Tile><<<tiles, Tile::threads, 0, stream>>>(of, buffers, pass);
    buffers.keys = buffers.sorted_keys;
    buffers.values = buffers.sorted_values;
  }
}

template <class Key, bool IsFloat>
void sort_keys_as(Stream stream, const array::Sort& job, int passes) {
  if (job.value_bytes == 0) return sort_as<Key, IsFloat, NoValue>(stream, job, passes);
  // Indices travel in four bytes where they fit.
  const bool are_short = job.wants_indices() && job.segments.size <= std::int64_t{UINT32_MAX};
  array::with_width(are_short ? 4 : job.value_bytes,
                    [&]<class Value>(Value) { sort_as<Key, IsFloat, Value>(stream, job, passes); });
}

}  // namespace

void radix_sort(Stream stream, const array::Sort& job, int key_bytes) {
  array::with_width(job.key_bytes(), [&]<class Key>(Key) {
    job.dtype.code == CUSEAL_FLOAT ? sort_keys_as<Key, true>(stream, job, key_bytes)
                                   : sort_keys_as<Key, false>(stream, job, key_bytes);
  });
}

}  // namespace cuseal::cuda
