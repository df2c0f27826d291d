#include "cuda/array/onesweep.cuh"
#include "cuda/array/sorts.hpp"
#include "cuda/runtime/devices.hpp"
#include "cuda/runtime/memory.hpp"

#include <cuseal/kit/scratch.hpp>

namespace cuseal::cuda {
namespace {

using namespace onesweep;

template <class Key, class Value>
using TileFor = std::conditional_t<
    std::is_same_v<Value, NoValue>,
    std::conditional_t<sizeof(Key) <= 4, Tile<384, 19, 3>, Tile<256, 22, 3>>,
    std::conditional_t<sizeof(Key) == 4 && sizeof(Value) == 4, Tile<384, 26, 2>, Tile<384, 14, 2>>>;

template <class Key, class Value, class Tile = TileFor<Key, Value>>
void sort_as(Stream stream, const array::Sort& job) {
  const array::Lines& lines = job.segments.lines;
  const auto tiles_per_line =
      static_cast<unsigned>(divide_up<std::int64_t>(lines.length, Tile::size));
  const bool drops_keys = job.sorted_keys == nullptr;

  // One allocation, since each costs a small sort a twentieth of its time.
  const auto words_for = [&](std::size_t bytes) {
    return divide_up<std::size_t>(lines.size() * bytes, 256) * 32;
  };
  const std::size_t counts = lines.outer * passes<Key> * digits;
  const std::size_t tallies = digits + counts + lines.outer * (tiles_per_line - 1) * digits;
  const std::size_t key_words = words_for(sizeof(Key));
  const std::size_t value_words = words_for(job.value_bytes == 0 ? 0 : sizeof(Value));
  const Scratch<Count> scratch(stream, tallies + value_words + (drops_keys ? 2 : 1) * key_words,
                               "sorting");
  Count* const spare_values = scratch.data() + tallies;
  Count* const spare_keys = spare_values + value_words;
  zero(stream, scratch.data(), tallies * sizeof(Count));

  Pass<Key, Value> pass{
      array::Order<Key>::for_sorting(job.dtype, job.descending),
      0,
      lines.length,
      tiles_per_line,
      {reinterpret_cast<unsigned*>(scratch.data()), scratch.data() + digits,
       scratch.data() + digits + counts},
      {static_cast<const Key*>(job.keys), reinterpret_cast<Key*>(spare_keys),
       static_cast<Key*>(drops_keys ? spare_keys + key_words : job.sorted_keys)},
      {static_cast<const Value*>(job.values), reinterpret_cast<Value*>(spare_values),
       static_cast<Value*>(job.sorted_values)},
      job.keys == job.sorted_keys || (job.values != nullptr && job.values == job.sorted_values),
      drops_keys,
      job.value_bytes > sizeof(Value)};
  const std::int64_t to_fill = (lines.outer == 1 ? 4 : 16) * multiprocessors(stream.device_id());
  const unsigned parts = std::min<std::int64_t>(tiles_per_line, divide_up(to_fill, lines.outer));
  launch<count_digits<Key>>(stream, Grid(lines.outer * parts, counting_threads), pass.keys.in,
                            pass.order, lines.length, parts, pass.tallies);
  for (; pass.number < passes<Key>; ++pass.number)
    launch<sweep<Tile, Key, Value>>(stream, Grid(lines.outer * tiles_per_line, Tile::threads),
                                    pass);
}

}  // namespace

void radix_sort(Stream stream, const array::Sort& job) {
  // Indices travel in four bytes where they fit.
  const bool are_short =
      job.wants_indices() && job.segments.lines.length <= std::int64_t{UINT32_MAX};
  array::with_width(job.key_bytes(), [&]<class Key>(Key) {
    if (job.value_bytes == 0) return sort_as<Key, NoValue>(stream, job);
    are_short || job.value_bytes == 4 ? sort_as<Key, std::uint32_t>(stream, job)
                                      : sort_as<Key, std::uint64_t>(stream, job);
  });
}

}  // namespace cuseal::cuda
