// Threads share a long line, and take short ones a group at a time. A group of columns is gathered
// into rows, so that every later pass has vectors.
#include "cpu/array/sort.hpp"

#include "cpu/array/array.hpp"
#include "cpu/array/row_sorter.hpp"

namespace cuseal::cpu {
namespace {

constexpr std::int64_t long_line = Chunks::usual_length;

// Neighbouring lines, in an input or an output.
struct Group {
  std::int64_t start;
  std::int64_t length;
  std::int64_t step;  // From one element of a line to the next.
  std::int64_t count;

  [[nodiscard]] bool has_rows() const { return step == 1; }
  [[nodiscard]] std::int64_t size() const { return length * count; }
  [[nodiscard]] std::int64_t start_of(std::int64_t line) const {
    return start + line * (has_rows() ? length : 1);
  }
};

// Rows past the end are the next group's. Inlined, or GCC would drop a call that has no effect.
template <class Item>
[[gnu::always_inline]] inline void prefetch(const Item* array, const Group& group,
                                            std::int64_t first, std::int64_t rows) {
  constexpr int few_rows = 16;  // The processor follows so many by itself, and any that adjoin.
  if (group.length < few_rows || group.step * sizeof(Item) < cache_line) return;
  for (std::int64_t row = first; row < first + rows; ++row) {
    const std::int64_t to_next = row < group.length ? 0 : group.count - group.length * group.step;
    const Item* const items = array + (group.start + row * group.step + to_next);
    for (std::int64_t i = 0; i < group.count; i += cache_line / sizeof(Item))
      __builtin_prefetch(items + i);
    __builtin_prefetch(items + group.count - 1);
  }
}

// copy(element, place), for each element of the group's columns and its place in rows that are
// `pitch` apart. Going by tiles uses whole lines of the cache on both sides.
template <class Item, class Copy>
void for_each_in_columns(const Stream& stream, const Group& group, Item* array, std::int64_t pitch,
                         const Copy& copy) {
  const Chunks chunks(group.length, Chunks::usual_length / group.count);
  chunks.run(stream, [&](std::int64_t /*chunk*/, std::int64_t first, std::int64_t end) {
    constexpr int tile = 8;
    // Local copies, which the stores cannot alias.
    const auto [start, length, step, count] = group;
    const Copy own = copy;
    const std::int64_t apart = pitch;
    std::int64_t row = first;
    for (; row + tile <= end; row += tile) {
      prefetch(array, group, row + 2 * tile, tile);
      Item* const corner = array + start + row * step;
      for (std::int64_t line = 0; line < count; ++line) {
        CUSEAL_UNROLL
        for (int i = 0; i < tile; ++i) own(corner[i * step + line], line * apart + row + i);
      }
    }
    prefetch(array, group, row + 2 * tile, end - row);
    for (; row < end; ++row) {
      for (std::int64_t line = 0; line < count; ++line)
        own(array[start + row * step + line], line * apart + row);
    }
  });
}

// From rows that are `pitch` apart into the group's lines.
template <class Item>
void store(const Stream& stream, const Item* rows, std::int64_t pitch, const Group& group,
           void* array) {
  auto* const items = static_cast<Item*>(array);
  if (!group.has_rows()) {
    return for_each_in_columns(
        stream, group, items, pitch,
        [rows](Item& element, std::int64_t place) { element = rows[place]; });
  }
  if (rows == items + group.start) return;
  Chunks(group.length)
      .run(stream, [&](std::int64_t /*chunk*/, std::int64_t first, std::int64_t end) {
        for (std::int64_t line = 0; line < group.count; ++line)
          std::copy(rows + line * pitch + first, rows + line * pitch + end,
                    items + group.start_of(line) + first);
      });
}

template <class Key>
class GroupSorter {
 public:
  GroupSorter(const Stream& stream, const array::Sort& job) : stream_(stream), job_(job) {}

  void sort(const Group& in, const Group& out, std::int64_t first_index) {
    const Key* const keys = static_cast<const Key*>(job_.keys);
    Key* const gathered = in.has_rows() ? nullptr : rows_.holding<Key>(in.size());
    if (!in.has_rows()) {
      for_each_in_columns(stream_, in, keys, in.length,
                          [gathered](Key key, std::int64_t place) { gathered[place] = key; });
    }
    RowSorter<Key> sorter(stream_, vectors_, job_, in.has_rows() ? keys + in.start : gathered,
                          in.length, in.count);
    if (job_.value_bytes == 0) {
      Key* const sorted =
          in.has_rows() ? static_cast<Key*>(job_.sorted_keys) + out.start : gathered;
      sorter.sort(sorted, words_);
      return store(stream_, sorted, in.length, out, job_.sorted_keys);
    }

    const bool uses_output = job_.wants_indices() && in.has_rows() && out.length == in.length;
    std::int64_t* const indices = uses_output
                                      ? static_cast<std::int64_t*>(job_.sorted_values) + out.start
                                      : words_.holding<std::int64_t>(in.size());
    sorter.argsort(indices);
    if (job_.sorted_keys != nullptr) permute<Key>(job_.keys, in, job_.sorted_keys, out, indices);
    if (job_.wants_indices()) {
      for (std::int64_t i = 0; first_index > 0 && i < in.size(); ++i) indices[i] += first_index;
      store(stream_, indices, in.length, out, job_.sorted_values);
    } else {
      array::with_width(job_.value_bytes, [&]<class Value>(Value) {
        permute<Value>(job_.values, in, job_.sorted_values, out, indices);
      });
    }
  }

 private:
  template <class Item>
  void permute(const void* from, const Group& in, void* to, const Group& out,
               const std::int64_t* indices) {
    Item* const chosen = out.has_rows() && to != from ? static_cast<Item*>(to) + out.start
                                                      : rows_.holding<Item>(out.size());
    Chunks(out.length)
        .run(stream_, [&](std::int64_t /*chunk*/, std::int64_t first, std::int64_t end) {
          for (std::int64_t line = 0, step = in.step; line < in.count; ++line) {
            const Item* const items = static_cast<const Item*>(from) + in.start_of(line);
            const std::int64_t* const order = indices + line * in.length;
            Item* const row = chosen + line * out.length;
            for (std::int64_t i = first; i < end; ++i) row[i] = items[order[i] * step];
          }
        });
    store(stream_, chosen, out.length, out, to);
  }

  const Stream& stream_;
  const array::Sort& job_;
  Vectors vectors_;
  Scratch rows_;
  Scratch words_;
};

template <class Key>
void sort_lines(const Stream& stream, const array::Sort& job, std::int64_t kept) {
  const array::Lines& lines = job.segments.lines;
  // Columns that share lines of the cache go together, if that leaves work for every thread.
  const std::int64_t abreast =
      lines.inner == 1 ? 1
                       : std::clamp<std::int64_t>(lines.count() / (2 * stream.threads()), 1,
                                                  cache_line / sizeof(Key));
  const std::int64_t most_in_group = std::max(4096 / lines.length, abreast);
  const auto sort_some = [&](const Stream& on, std::int64_t line, std::int64_t end) {
    GroupSorter<Key> sorter(on, job);
    while (line < end) {
      const std::int64_t neighbours =
          lines.inner == 1 ? end - line : lines.inner - line % lines.inner;
      const std::int64_t count = std::min({most_in_group, neighbours, end - line});
      sorter.sort({lines.start(line), lines.length, lines.inner, count},
                  {lines.with_length(kept).start(line), kept, lines.inner, count}, 0);
      line += count;
    }
  };
  // With lines to spare, even long ones are best taken whole.
  if (lines.length >= long_line && lines.count() < 4 * stream.threads())
    return sort_some(stream, 0, lines.count());
  Chunks(lines.count(), std::max(Chunks::usual_length / 8 / lines.length, abreast))
      .run(stream, [&](std::int64_t, std::int64_t first, std::int64_t end) {
        sort_some({1, {}}, first, end);
      });
}

template <class Key>
void sort_between_cuts(const Stream& stream, const array::Sort& job) {
  const array::Segments& segments = job.segments;
  const auto sort_some = [&](const Stream& on, std::int64_t first, std::int64_t end, bool if_long) {
    GroupSorter<Key> sorter(on, job);
    for (std::int64_t segment = first; segment < end; ++segment) {
      const Group group{segments.start(segment),
                        segments.start(segment + 1) - segments.start(segment), 1, 1};
      if (group.length > 0 && (group.length >= long_line) == if_long)
        sorter.sort(group, group, group.start);
    }
  };
  Chunks(segments.count(),
         Chunks::usual_length / 8 / divide_up(segments.lines.length, segments.count()))
      .run(stream, [&](std::int64_t, std::int64_t first, std::int64_t end) {
        sort_some({1, {}}, first, end, false);
      });
  sort_some(stream, 0, segments.count(), true);
}

}  // namespace

void sort(const Stream& stream, const array::Sort& job, std::int64_t kept) {
  array::with_width(job.key_bytes(), [&]<class Key>(Key) {
    job.segments.cuts == nullptr ? sort_lines<Key>(stream, job, kept)
                                 : sort_between_cuts<Key>(stream, job);
  });
}

void run(const Stream& stream, const array::Sort& job) {
  sort(stream, job, job.segments.lines.length);
}

}  // namespace cuseal::cpu
