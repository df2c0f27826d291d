// Chooses the way to sort, and brings long lines into the form that the radix sort takes.
#include "cuda/array/array.hpp"
#include "cuda/array/sorts.hpp"
#include "cuda/runtime/memory.hpp"
#include "cuda/runtime/strided_copy.hpp"

#include <cuseal/kit/dtype.hpp>
#include <cuseal/kit/scratch.hpp>

namespace cuseal::cuda {
namespace {

// For cuts, or narrow values. Sorts the indices by key, and then by segment, so the time does not
// depend on the segments' lengths.
void sort_by_indices(Stream stream, const array::Sort& job) {
  const array::Lines& lines = job.segments.lines;
  const std::int64_t size = lines.size();
  const Scratch<std::int64_t> sources(stream, size, "sorting");
  radix_sort(stream,
             {{lines}, job.dtype, job.descending, job.keys, nullptr, 8, nullptr, sources.data()});
  if (job.segments.cuts != nullptr) {
    const Scratch<std::uint32_t> segments(stream, size, "sorting");
    find_segments(stream, job.segments, sources.data(), segments.data());
    radix_sort(stream, {{lines},
                        dtype_of<std::uint32_t>(),
                        false,
                        segments.data(),
                        segments.data(),
                        8,
                        sources.data(),
                        sources.data()});
  }
  const auto move = [&](const void* from, void* to, std::size_t bytes) {
    if (to == nullptr) return;
    const Scratch<char> kept(stream, from == to ? size * bytes : 0, "sorting in place");
    if (from == to) copy(stream, from, kept.data(), size * bytes);
    gather(stream, lines, sources.data(), bytes, from == to ? kept.data() : from, to);
  };
  move(job.keys, job.sorted_keys, job.key_bytes());
  move(job.values, job.sorted_values, job.value_bytes);
}

void sort_long_rows(Stream stream, const array::Sort& job) {
  const bool has_narrow_values = job.value_bytes == 1 || job.value_bytes == 2;
  job.segments.cuts != nullptr || has_narrow_values ? sort_by_indices(stream, job)
                                                    : radix_sort(stream, job);
}

// From (outer, length, inner) to (outer, inner, length).
void transpose(Stream stream, const array::Lines& lines, std::int64_t bytes, const void* from,
               void* to) {
  if (from == nullptr || to == nullptr) return;
  const cuseal_dtype word{CUSEAL_UINT, static_cast<std::uint8_t>(8 * bytes), 1};
  const std::int64_t slab = lines.length * lines.inner * bytes;
  run(stream, strided::Copy{{static_cast<const std::byte*>(from), static_cast<std::byte*>(to)},
                            word,
                            word,
                            {{{lines.length, lines.inner * bytes, bytes},
                              {lines.inner, bytes, lines.length * bytes},
                              {lines.outer, slab, slab}}},
                            true});
}

// A pass scatters a line's keys in short runs, which in a column would each cost a whole sector of
// memory. So the passes work on rows, which the first and the last step make and unmake.
void sort_long_columns(Stream stream, const array::Sort& job) {
  const array::Lines& lines = job.segments.lines;
  const Scratch<char> keys(stream, lines.size() * job.key_bytes(), "sorting");
  const Scratch<char> values(stream, lines.size() * job.value_bytes, "sorting");
  // An output that is not an input is free to hold the unsorted rows.
  const auto as_rows = [&](const void* in, void* out, void* sorted, std::size_t bytes) {
    void* const rows = in == nullptr ? nullptr : out == nullptr || out == in ? sorted : out;
    transpose(stream, lines, bytes, in, rows);
    return rows;
  };
  sort_long_rows(stream, {{{lines.count(), lines.length, 1}},
                          job.dtype,
                          job.descending,
                          as_rows(job.keys, job.sorted_keys, keys.data(), job.key_bytes()),
                          job.sorted_keys == nullptr ? nullptr : keys.data(),
                          job.value_bytes,
                          as_rows(job.values, job.sorted_values, values.data(), job.value_bytes),
                          values.data()});
  const array::Lines rows{lines.outer, lines.inner, lines.length};
  transpose(stream, rows, job.key_bytes(), keys.data(), job.sorted_keys);
  transpose(stream, rows, job.value_bytes, values.data(), job.sorted_values);
}

}  // namespace

void run(Stream stream, const array::Sort& job) {
  const array::Lines& lines = job.segments.lines;
  if (job.segments.cuts == nullptr && lines.length <= longest_merge_sort)
    return merge_sort(stream, job, lines.length);
  lines.inner == 1 ? sort_long_rows(stream, job) : sort_long_columns(stream, job);
}

}  // namespace cuseal::cuda
