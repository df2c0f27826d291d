// A radix sort, lowest digit first. Threads share a long segment, and take short ones whole.
#include "core/array/order.hpp"
#include "core/os/memory.hpp"
#include "cpu/array/array.hpp"
#include "cpu/chunks.hpp"

#include <array>
#include <tuple>
#include <utility>
#include <vector>

namespace cuseal::cpu {
namespace {

constexpr int digits = 256;
constexpr std::int64_t most_to_compare = 96;
constexpr std::int64_t long_segment = 2 * Chunks::usual_length;

template <class Key, class Value, bool HasValues>
class Sorter {
 public:
  Sorter(const Stream& stream, const array::Sort& job)
      : stream_(stream), order_(array::Order<Key>::for_sorting(job.dtype, job.descending)) {}

  // `job` is one segment, whose first element has the index `first_index`.
  void sort(const array::Sort& job, std::int64_t first_index) {
    const Side in{static_cast<Key*>(const_cast<void*>(job.keys)),
                  static_cast<Value*>(const_cast<void*>(job.values)), first_index};
    const Side out{static_cast<Key*>(job.sorted_keys), static_cast<Value*>(job.sorted_values)};
    const std::int64_t size = job.segments.size;
    size <= most_to_compare ? by_comparing(in, out, size) : by_digits(in, out, size);
  }

 private:
  struct Side {
    Key* keys;
    Value* values;
    std::int64_t first_index = 0;

    [[nodiscard]] Value value(std::int64_t i) const {
      return values == nullptr ? static_cast<Value>(first_index + i) : values[i];
    }
  };
  using Counts = std::array<std::int64_t, digits>;

  void by_comparing(const Side& in, const Side& out, std::int64_t size) const {
    struct Item {
      Key rank;
      Key key;
      Value value;
    };
    std::array<Item, most_to_compare> items;  // NOLINT(*-member-init): only `size` are used.
    for (std::int64_t i = 0; i < size; ++i) {
      const Item item{order_.rank(in.keys[i]), in.keys[i], HasValues ? in.value(i) : 0};
      std::int64_t place = i;
      for (; place > 0 && items[place - 1].rank > item.rank; --place)
        items[place] = items[place - 1];
      items[place] = item;
    }
    for (std::int64_t i = 0; i < size; ++i) {
      if (out.keys != nullptr) out.keys[i] = items[i].key;
      if (out.values != nullptr) out.values[i] = items[i].value;
    }
  }

  void by_digits(Side from, Side out, std::int64_t size) {
    reserve(size, out.keys == nullptr ? 2 : 1);
    const Side spare{static_cast<Key*>(keys_.get()), static_cast<Value*>(values_.get())};
    if (out.keys == nullptr) out.keys = spare.keys + size;
    const Chunks chunks(size);
    counts_.resize(chunks.count());

    bool has_moved = false;
    for (unsigned shift = 0; shift < 8 * sizeof(Key); shift += 8) {
      // A digit that all keys share needs no pass, except to bring them to the output.
      const bool is_shared = place_digits(chunks, from.keys, shift, size);
      const bool is_last = shift == 8 * sizeof(Key) - 8;
      if (is_shared && (has_moved || !is_last)) continue;
      const Side to = from.keys == spare.keys ? out : spare;
      scatter(chunks, from, to, shift);
      from = to;
      has_moved = true;
    }
    if (from.keys == out.keys) return;
    chunks.run(stream_, [&](std::int64_t, std::int64_t first, std::int64_t end) {
      std::copy(from.keys + first, from.keys + end, out.keys + first);
      if (HasValues) std::copy(from.values + first, from.values + end, out.values + first);
    });
  }

  // Sets where each chunk's keys of each digit go. Returns whether all have the same digit.
  bool place_digits(const Chunks& chunks, const Key* keys, unsigned shift, std::int64_t size) {
    chunks.run(stream_,
               [&, order = order_](std::int64_t chunk, std::int64_t first, std::int64_t end) {
                 std::array<std::uint32_t, digits> counts{};
                 for (std::int64_t i = first; i < end; ++i)
                   ++counts[(order.rank(keys[i]) >> shift) % digits];
                 std::ranges::copy(counts, counts_[chunk].begin());
               });
    bool is_shared = false;
    std::int64_t place = 0;
    for (int digit = 0; digit < digits; ++digit) {
      const std::int64_t start = place;
      for (Counts& counts : counts_) place += std::exchange(counts[digit], place);
      is_shared = is_shared || place - start == size;
    }
    return is_shared;
  }

  void scatter(const Chunks& chunks, Side from, Side to, unsigned shift) {
    chunks.run(stream_, [&](std::int64_t chunk, std::int64_t first, std::int64_t end) {
      // Copies, which the compiler knows that no store changes.
      const auto [order, source, target, by] = std::tuple(order_, from, to, shift);
      Counts places = counts_[chunk];
      for (std::int64_t i = first; i < end; ++i) {
        const Key key = source.keys[i];
        const std::int64_t place = places[(order.rank(key) >> by) % digits]++;
        target.keys[place] = key;
        if (HasValues) target.values[place] = source.value(i);
      }
    });
  }

  void reserve(std::int64_t size, int key_buffers) {
    if (size <= capacity_) return;
    keys_ = os::allocate(key_buffers * size * sizeof(Key), "sorting");
    if (HasValues) values_ = os::allocate(size * sizeof(Value), "sorting");
    capacity_ = size;
  }

  const Stream& stream_;
  array::Order<Key> order_;
  std::int64_t capacity_ = 0;
  os::Memory keys_;
  os::Memory values_;
  std::vector<Counts> counts_;
};

template <class AnySorter>
void sort_with(const Stream& stream, const array::Sort& job) {
  const array::Segments& segments = job.segments;
  const auto sort_segment = [&](AnySorter& sorter, std::int64_t segment, bool if_long) {
    const std::int64_t start = segments.start(segment);
    const std::int64_t size = segments.start(segment + 1) - start;
    if (size > 0 && (size >= long_segment) == if_long) {
      sorter.sort(job.part(start, size), segments.cuts == nullptr ? 0 : start);
    }
  };
  // A chunk takes the segments that start in it.
  Chunks(segments.size, Chunks::usual_length / 8)
      .run(stream, [&](std::int64_t, std::int64_t first, std::int64_t end) {
        const Stream alone{1, {}};
        AnySorter sorter(alone, job);
        std::int64_t segment = segments.segment_of(first);
        if (segments.start(segment) < first) ++segment;
        for (; segments.start(segment) < end; ++segment) sort_segment(sorter, segment, false);
      });

  if (segments.cuts == nullptr && segments.row_length < long_segment) return;
  AnySorter sorter(stream, job);
  for (std::int64_t segment = 0; segment < segments.count(); ++segment)
    sort_segment(sorter, segment, true);
}

}  // namespace

void run(const Stream& stream, const array::Sort& job) {
  array::with_width(job.key_bytes(), [&]<class Key>(Key) {
    if (job.value_bytes == 0) return sort_with<Sorter<Key, Key, false>>(stream, job);
    array::with_width(job.value_bytes, [&]<class Value>(Value) {
      sort_with<Sorter<Key, Value, true>>(stream, job);
    });
  });
}

}  // namespace cuseal::cpu
