// A line's ranks are sorted as plain integers. Where values go with them, each also holds its
// index. Threads share a long line, and take short ones a group at a time.
#include "cpu/array/sort.hpp"

#include "core/array/order.hpp"
#include "core/os/memory.hpp"
#include "cpu/array/array.hpp"
#include "cpu/array/quicksort.hpp"
#include "cpu/chunks.hpp"

#include <array>
#include <bit>
#include <numeric>
#include <type_traits>
#include <vector>

namespace cuseal::cpu {
namespace {

constexpr std::int64_t long_line = Chunks::usual_length;

// Neighbouring lines, in an input or an output.
struct Group {
  std::int64_t start;
  std::int64_t length;
  std::int64_t step;  // From one element of a line to the next.
  std::int64_t count;

  [[nodiscard]] std::int64_t start_of(std::int64_t line) const {
    return start + line * (step == 1 ? length : 1);
  }
};

// As many of a rank's bits as fit above an index.
template <class Key>
struct Packing {
  static constexpr int word_bits = 63;

  Packing(array::Order<Key> order, Key lowest, int rank_bits, int index_bits)
      : order(order),
        lowest(lowest),
        dropped(std::max(rank_bits + index_bits - word_bits, 0)),
        index_bits(index_bits) {}

  [[nodiscard]] std::int64_t word(Key key, std::int64_t index) const {
    const std::uint64_t rank = order.rank(key) - lowest;
    return (rank >> dropped << index_bits | index) & INT64_MAX;
  }
  [[nodiscard]] std::int64_t index_mask() const { return (std::int64_t{1} << index_bits) - 1; }
  [[nodiscard]] Packing of_dropped_bits() const { return {order, lowest, dropped, index_bits}; }

  array::Order<Key> order;
  Key lowest;
  int dropped;
  int index_bits;
};

template <class Key>
class GroupSorter {
 public:
  GroupSorter(const Stream& stream, const array::Sort& job)
      : stream_(stream),
        job_(job),
        order_(array::Order<Key>::for_sorting(job.dtype, job.descending)),
        keys_(static_cast<const Key*>(job.keys)) {}

  void sort(const Group& in, const Group& out, std::int64_t first_index) {
    in_ = in;
    out_ = out;
    measure_ranks();
    if (job_.value_bytes > 0) return sort_with_indices(first_index);
    if (!has_unusual_keys()) return sort_keys();
    // Zeros and NaNs lose their bits as ranks, and get them back in their first order.
    std::array<std::vector<Key>, 2> kept;
    for_each_ambiguous(keys_, [&](const Key& key, bool is_zero) { kept[is_zero].push_back(key); });
    sort_keys();
    std::array next{kept[0].begin(), kept[1].begin()};
    for_each_ambiguous(static_cast<Key*>(job_.sorted_keys),
                       [&](Key& key, bool is_zero) { key = *next[is_zero]++; });
  }

 private:
  // body(word, i, place), for element i of a line.
  template <class Body>
  void for_each(const Group& group, const Body& body) const {
    Chunks(group.length)
        .run(stream_, [&](std::int64_t /*chunk*/, std::int64_t first, std::int64_t end) {
          const auto loop = [=, pitch = in_.length](std::int64_t step) {
            const Body own = body;  // Which the compiler knows that no store changes.
            // Columns take turns with rows that the cache still holds.
            const std::int64_t rows = step == 1 ? end - first : 128;
            for (std::int64_t top = first; top < end; top += rows) {
              for (std::int64_t line = 0; line < group.count; ++line) {
                const std::int64_t start = group.start_of(line);
                const std::int64_t bottom = std::min(top + rows, end);
                CUSEAL_INDEPENDENT_STEPS
                for (std::int64_t i = top; i < bottom; ++i)
                  own(line * pitch + i, i, start + i * step);
              }
            }
          };
          group.step == 1 ? vectors_.run([=](auto /*width*/) { loop(1); }) : loop(group.step);
        });
  }

  // body(word, place). Rows are then one loop, however short.
  template <class Body>
  void for_each_place(const Body& body) const {
    const Group all = in_.step == 1 ? Group{in_.start, in_.length * in_.count, 1, 1} : in_;
    for_each(all,
             [body](std::int64_t word, std::int64_t, std::int64_t place) { body(word, place); });
  }

  // body(i, key), on this thread.
  template <class Body>
  void in_turn(std::int64_t line, const Body& body) const {
    const Key* const keys = keys_ + in_.start_of(line);
    for (std::int64_t first = 0; first < in_.length; first += long_line) {
      stream_.cancellation.throw_if_requested();
      const std::int64_t end = std::min(first + long_line, in_.length);
      for (std::int64_t i = first, step = in_.step; i < end; ++i) body(i, keys[i * step]);
    }
  }

  template <class AnyKey, class Body>
  void for_each_ambiguous(AnyKey* keys, const Body& body) const {
    const array::Order<Key> order = order_;
    for (std::int64_t line = 0; line < in_.count; ++line) {
      for (std::int64_t i = 0, place = in_.start_of(line); i < in_.length; ++i, place += in_.step) {
        const Key rank = order.rank(keys[place]);
        if (rank == order.zero || rank == order.beyond) body(keys[place], rank == order.zero);
      }
    }
  }

  // Joins all the keys into `state`, with vectors.
  template <class State, class Add>
  [[nodiscard]] State fold_keys(State state, const Add& add) const {
    const bool has_rows = in_.step == 1;
    return vectors_.run([=, keys = keys_ + in_.start, step = in_.step,
                         runs = has_rows ? 1 : in_.length,
                         run = has_rows ? in_.length * in_.count : in_.count](auto /*width*/) {
      State folded = state;
      for (std::int64_t row = 0; row < runs; ++row) {
        for (std::int64_t i = 0; i < run; ++i) folded = add(folded, keys[row * step + i]);
      }
      return folded;
    });
  }

  [[nodiscard]] bool has_unusual_keys() const {
    return !order_.is_of_integers() &&
           fold_keys(Key{0}, [order = order_](Key found, Key key) -> Key {
             return found | (order.is_unusual(key) ? 1 : 0);
           }) != 0;
  }

  // Wide integers seldom use all their bits.
  void measure_ranks() {
    const bool packs_indices = sizeof(Key) == 8 && job_.value_bytes > 0;
    if (sizeof(Key) < 4 || !(order_.is_of_integers() || packs_indices)) return;
    order_.with_quickest([&](auto order) {
      lowest_ = fold_keys(
          order_.ones, [order](Key lowest, Key key) { return std::min(lowest, order.rank(key)); });
      span_ = fold_keys(Key{0}, [order](Key highest,
                                        Key key) { return std::max(highest, order.rank(key)); }) -
              lowest_;
    });
  }

  // The words to sort, which are `out` if that will do, and as many to spare.
  template <class Word>
  std::pair<Word*, Word*> buffers(void* out) {
    const bool uses_out = out != nullptr && in_.step == 1 && out_.length == in_.length;
    const std::int64_t size = in_.length * in_.count;
    const std::size_t bytes = (uses_out ? 1 : 2) * size * sizeof(Word);
    if (bytes > capacity_) {
      memory_.reset();
      memory_ = os::allocate(bytes, "sorting");
      capacity_ = bytes;
    }
    auto* const spare = static_cast<Word*>(memory_.get());
    return {uses_out ? static_cast<Word*>(out) + out_.start : spare + size, spare};
  }

  // Whether a line is long beside the number of ranks, which are then better counted.
  [[nodiscard]] bool is_countable() const {
    const bool is_spread = sizeof(Key) > 2 && in_.step * sizeof(Key) > 16;
    return !is_spread && span_ <= UINT16_MAX &&
           in_.length > 64 + static_cast<std::int64_t>(span_ / 4);
  }

  // Where the keys of each rank start in the sorted line.
  [[nodiscard]] std::vector<std::int64_t> starts_of_ranks(std::int64_t line) const {
    std::vector<std::int64_t> starts(static_cast<std::size_t>(span_) + 2);
    order_.with_quickest([&](auto order) {
      in_turn(line, [order, counts = &starts[1], lowest = lowest_](std::int64_t /*i*/, Key key) {
        ++counts[static_cast<Key>(order.rank(key) - lowest)];
      });
    });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    return starts;
  }

  void count_ranks() const {
    for (std::int64_t line = 0; line < in_.count; ++line) {
      const std::vector<std::int64_t> starts = starts_of_ranks(line);
      Key* const out = static_cast<Key*>(job_.sorted_keys) + out_.start_of(line);
      for (std::size_t rank = 0; rank + 1 < starts.size(); ++rank) {
        const Key key = order_.value_of(lowest_ + rank);
        for (std::int64_t i = starts[rank], end = starts[rank + 1], step = in_.step; i < end; ++i)
          out[i * step] = key;
      }
    }
  }

  void sort_keys() {
    if (is_countable()) return count_ranks();
    if constexpr (sizeof(Key) == 8) {
      if (span_ <= UINT32_MAX) return sort_ranks_as<std::uint32_t>();
    }
    sort_ranks_as<Key>();
  }

  template <class Rank>
  void sort_ranks_as() {
    using Word = typename SignedRank<Rank>::Word;
    constexpr Rank flip = SignedRank<Rank>::flip;
    const auto both = buffers<Word>(sizeof(Key) == sizeof(Word) ? job_.sorted_keys : nullptr);
    Word* const words = both.first;
    const Key lowest = lowest_;
    order_.with_quickest([&](auto order) {
      for_each_place([=, keys = keys_](std::int64_t word, std::int64_t place) {
        words[word] = static_cast<Rank>(order.rank(keys[place]) - lowest) ^ flip;
      });
    });
    quicksort(stream_, vectors_, words, both.second, in_.length, in_.count);
    order_.with_quickest([&](auto order) {
      for_each_place(
          [=, out = static_cast<Key*>(job_.sorted_keys)](std::int64_t word, std::int64_t place) {
            out[place] = order.value_of(lowest + static_cast<Rank>(words[word] ^ flip));
          });
    });
  }

  void sort_with_indices(std::int64_t first_index) {
    using Index = std::int64_t;
    const auto both = buffers<Index>(job_.wants_indices() ? job_.sorted_values : nullptr);
    Index* const words = both.first;
    const Packing<Key> packing(order_, lowest_, std::bit_width(span_),
                               std::bit_width<std::uint64_t>(in_.length - 1));
    if (is_countable()) {
      for (Index line = 0; line < in_.count; ++line) {
        std::vector<Index> places = starts_of_ranks(line);
        in_turn(line, [&, order = order_, lowest = lowest_](Index i, Key key) {
          words[line * in_.length + places[order.rank(key) - lowest]++] = i;
        });
      }
    } else {
      for_each(in_, [words, packing, keys = keys_](Index word, Index i, Index place) {
        words[word] = packing.word(keys[place], i);
      });
      quicksort(stream_, vectors_, words, both.second, in_.length, in_.count);
      for (Index line = 0; line < in_.count; ++line)
        break_ties(packing, keys_ + in_.start_of(line), words + line * in_.length, both.second,
                   in_.length);
    }

    const Index mask = packing.index_mask();
    if (job_.sorted_keys != nullptr)
      permute<Key>(job_.keys, job_.sorted_keys, words, mask, both.second);
    if (job_.wants_indices()) {
      for_each(out_,
               [=, out = static_cast<Index*>(job_.sorted_values)](Index word, Index, Index place) {
                 out[place] = first_index + (words[word] & mask);
               });
    } else if (job_.value_bytes > 0) {
      array::with_width(job_.value_bytes, [&]<class Value>(Value) {
        permute<Value>(job_.values, job_.sorted_values, words, mask, both.second);
      });
    }
  }

  // Through `spare`, so that the output may be the input.
  template <class Item>
  void permute(const void* from, void* to, const std::int64_t* words, std::int64_t mask,
               void* spare) const {
    auto* const kept = static_cast<Item*>(spare);
    Chunks(out_.length)
        .run(stream_, [&](std::int64_t /*chunk*/, std::int64_t first, std::int64_t end) {
          for (std::int64_t line = 0; line < in_.count; ++line) {
            const Item* const in = static_cast<const Item*>(from) + in_.start_of(line);
            for (std::int64_t word = line * in_.length + first, stop = word + end - first;
                 word < stop; ++word)
              kept[word] = in[(words[word] & mask) * in_.step];
          }
        });
    Chunks(out_.length)
        .run(stream_, [&](std::int64_t /*chunk*/, std::int64_t first, std::int64_t end) {
          for (std::int64_t line = 0; line < in_.count; ++line) {
            Item* const out = static_cast<Item*>(to) + out_.start_of(line);
            for (std::int64_t i = first; i < end; ++i)
              out[i * out_.step] = kept[line * in_.length + i];
          }
        });
  }

  // Sorts the words that tie by the bits that were dropped.
  void break_ties(const Packing<Key>& packing, const Key* keys, std::int64_t* words,
                  std::int64_t* spare, std::int64_t size) const {
    if (packing.dropped == 0) return;
    const Packing<Key> rest = packing.of_dropped_bits();
    const std::int64_t mask = packing.index_mask();
    for (std::int64_t first = 0, end = 1; first < size; first = end++) {
      while (end < size && (words[end] ^ words[first]) <= mask) ++end;
      if (end - first == 1) continue;
      for (std::int64_t i = first; i < end; ++i)
        words[i] = rest.word(keys[(words[i] & mask) * in_.step], words[i] & mask);
      quicksort(stream_, vectors_, words + first, spare, end - first, 1);
      break_ties(rest, keys, words + first, spare, end - first);
    }
  }

  const Stream& stream_;
  const array::Sort& job_;
  array::Order<Key> order_;
  const Key* keys_;
  Vectors vectors_;
  std::size_t capacity_ = 0;
  os::Memory memory_;
  Group in_{};
  Group out_{};
  // The group's ranks are no lower than this, and no further above it than the span.
  Key lowest_ = 0;
  Key span_ = array::Order<Key>::ones;
};

template <class Key>
void sort_lines(const Stream& stream, const array::Sort& job, std::int64_t kept) {
  const array::Lines& lines = job.segments.lines;
  // Columns that share lines of the cache go together, if that leaves work for every thread.
  const std::int64_t abreast =
      lines.inner == 1
          ? 1
          : std::clamp<std::int64_t>(lines.count() / (2 * stream.threads()), 1, 32 / sizeof(Key));
  const std::int64_t most_in_group = std::max(2048 / lines.length, abreast);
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
