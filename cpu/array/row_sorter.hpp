// Sorts rows by their ranks, as plain integers. For a stable order, each also holds its index.
#pragma once

#include "core/array/order.hpp"
#include "cpu/array/fold.hpp"
#include "cpu/array/quicksort.hpp"
#include "cpu/array/scratch.hpp"
#include "cpu/chunks.hpp"

#include <array>
#include <bit>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace cuseal::cpu {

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
class RowSorter {
 public:
  RowSorter(const Stream& stream, const Vectors& vectors, const array::Sort& job, const void* keys,
            std::int64_t length, std::int64_t count)
      : stream_(stream),
        vectors_(vectors),
        job_(job),
        order_(array::Order<Key>::for_sorting(job.dtype, job.descending)),
        keys_(static_cast<const Key*>(keys)),
        length_(length),
        size_(length * count) {}

  // `sorted` may be the keys.
  void sort(Key* sorted, Scratch& scratch) {
    if (order_.is_of_integers()) {
      if (sizeof(Key) == 8)
        measure_ranks(UINT32_MAX);
      else if (most_counted_ranks() > 0)
        measure_ranks(most_counted_ranks());
    } else if (has_unusual_keys()) {
      return sort_unusual(sorted, scratch);
    }
    sort_usual(sorted, scratch);
  }

  // Each index counts from the start of its row.
  void argsort(std::int64_t* indices) {
    if (sizeof(Key) == 8 || order_.is_of_integers())
      measure_ranks(sizeof(Key) == 8 ? array::Order<Key>::top_bit : UINT16_MAX);
    if (span_ <= UINT16_MAX && length_ > 64 + static_cast<std::int64_t>(span_ / 4))
      return argsort_by_counting(indices);

    const Packing<Key> packing(order_, lowest_, std::bit_width(span_),
                               std::bit_width<std::uint64_t>(length_ - 1));
    Chunks(length_).run(stream_, [&](std::int64_t /*chunk*/, std::int64_t first, std::int64_t end) {
      vectors_.run([=, keys = keys_, length = length_, size = size_](auto /*width*/) {
        const Packing<Key> own = packing;  // Which the compiler knows that no store changes.
        for (std::int64_t start = 0; start < size; start += length) {
          CUSEAL_INDEPENDENT_STEPS
          for (std::int64_t i = first; i < end; ++i)
            indices[start + i] = own.word(keys[start + i], i);
        }
      });
    });
    quicksort(stream_, vectors_, indices, length_, size_ / length_);
    for (std::int64_t start = 0; packing.dropped > 0 && start < size_; start += length_)
      break_ties(packing, keys_ + start, indices + start, length_);
    for_each([indices, mask = packing.index_mask()](std::int64_t i) { indices[i] &= mask; });
  }

 private:
  // body(i), for every element. The rows are one loop, however short.
  template <class Body>
  void for_each(const Body& body) const {
    Chunks(size_).run(stream_, [&](std::int64_t /*chunk*/, std::int64_t first, std::int64_t end) {
      vectors_.run([=](auto /*width*/) {
        const Body own = body;
        CUSEAL_INDEPENDENT_STEPS
        for (std::int64_t i = first; i < end; ++i) own(i);
      });
    });
  }

  // body(i, key), for one row on this thread.
  template <class Body>
  void in_turn(const Key* row, const Body& body) const {
    for (std::int64_t first = 0; first < length_; first += Chunks::usual_length) {
      stream_.cancellation.throw_if_requested();
      const std::int64_t end = std::min(first + Chunks::usual_length, length_);
      for (std::int64_t i = first; i < end; ++i) body(i, row[i]);
    }
  }

  [[nodiscard]] bool has_unusual_keys() const {
    return vectors_.run([order = order_, keys = keys_, size = size_](auto /*width*/) {
      Key found = 0;
      for (std::int64_t i = 0; i < size; ++i) found |= order.is_unusual(keys[i]) ? 1 : 0;
      return found != 0;
    });
  }

  // Wide keys seldom use all their bits. It gives up once the span is above `useful`.
  void measure_ranks(std::uint64_t useful) {
    if (sizeof(Key) < 4) return;
    Key lowest = order_.ones;
    Key highest = 0;
    // The first block is short, since it often settles the matter.
    for (std::int64_t first = 0, block = 64; first < size_; first += block, block = 4096) {
      for (const bool smallest : {false, true}) {
        const array::Extreme<Key> op{array::Order<Key>::for_extremes(job_.dtype, smallest)};
        Key extreme = 0;
        fold_rows(vectors_, op, keys_, first, std::min(first + block, size_), 0, 1, &extreme);
        if (!order_.is_of_integers() && extreme == op.order.beyond) return;  // A NaN hides it.
        const Key rank = order_.rank(op.order.value_of(extreme));
        lowest = std::min(lowest, rank);
        highest = std::max(highest, rank);
      }
      if (static_cast<Key>(highest - lowest) > useful) return;
    }
    lowest_ = lowest;
    span_ = highest - lowest;
  }

  // Writing out counts mispredicts a branch for each rank, so it needs several keys for each.
  [[nodiscard]] std::uint64_t most_counted_ranks() const {
    return std::clamp<std::int64_t>((length_ - 256) / 4, 0, 1 << 16);
  }

  // Where the keys of each rank start in the sorted row.
  [[nodiscard]] std::vector<std::int64_t> starts_of_ranks(const Key* row) const {
    std::vector<std::int64_t> starts(static_cast<std::size_t>(span_) + 2);
    order_.with_quickest([&](auto order) {
      in_turn(row, [order, counts = &starts[1], lowest = lowest_](std::int64_t /*i*/, Key key) {
        ++counts[static_cast<Key>(order.rank(key) - lowest)];
      });
    });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    return starts;
  }

  void sort_by_counting(Key* sorted) const {
    for (std::int64_t start = 0; start < size_; start += length_) {
      const std::vector<std::int64_t> starts = starts_of_ranks(keys_ + start);
      for (std::size_t rank = 0; rank + 1 < starts.size(); ++rank) {
        std::fill(sorted + start + starts[rank], sorted + start + starts[rank + 1],
                  order_.value_of(lowest_ + rank));
      }
    }
  }

  void argsort_by_counting(std::int64_t* indices) const {
    for (std::int64_t start = 0; start < size_; start += length_) {
      std::vector<std::int64_t> places = starts_of_ranks(keys_ + start);
      std::int64_t* const row = indices + start;
      in_turn(keys_ + start, [&, order = order_, lowest = lowest_](std::int64_t i, Key key) {
        row[places[order.rank(key) - lowest]++] = i;
      });
    }
  }

  // Zeros and NaNs are sorted as the plainest of their kind, and then get their bits back in their
  // first order.
  void sort_unusual(Key* sorted, Scratch& scratch) {
    const array::Order<Key> order = order_;
    const std::array plainest{order.value_of(order.beyond), order.value_of(order.zero)};
    std::array<std::vector<Key>, 2> kept;
    for (std::int64_t i = 0; i < size_; ++i) {
      const Key rank = order.rank(sorted[i] = keys_[i]);
      if (rank != order.zero && rank != order.beyond) continue;
      kept[rank == order.zero].push_back(std::exchange(sorted[i], plainest[rank == order.zero]));
    }
    keys_ = sorted;
    sort_usual(sorted, scratch);
    std::array next{kept[0].begin(), kept[1].begin()};
    for (Key& key : std::span(sorted, size_)) {
      if (key == plainest[0] || key == plainest[1]) key = *next[key == plainest[1]]++;
    }
  }

  void sort_usual(Key* sorted, Scratch& scratch) const {
    if (span_ < most_counted_ranks()) return sort_by_counting(sorted);
    if constexpr (sizeof(Key) == 8) {
      if (span_ <= UINT32_MAX) return sort_ranks_as<std::uint32_t>(sorted, scratch);
    }
    sort_ranks_as<Key>(sorted, scratch);
  }

  template <class Rank>
  void sort_ranks_as(Key* sorted, Scratch& scratch) const {
    using Word = typename SignedRank<Rank>::Word;
    constexpr Rank flip = SignedRank<Rank>::flip;
    constexpr bool fits = sizeof(Key) == sizeof(Word);
    Word* const words = fits ? reinterpret_cast<Word*>(sorted) : scratch.holding<Word>(size_);
    const array::BitOrder<Key> order(job_.dtype, job_.descending);
    const Key lowest = sizeof(Rank) < sizeof(Key) ? lowest_ : 0;
    const bool keys_are_words = fits && job_.dtype.code == CUSEAL_INT && !job_.descending;
    if (!keys_are_words || sorted != keys_) {
      for_each([=, keys = keys_](std::int64_t i) {
        words[i] = static_cast<Rank>(order.rank(keys[i]) - lowest) ^ flip;
      });
    }
    quicksort(stream_, vectors_, words, length_, size_ / length_);
    if (keys_are_words) return;
    for_each([=](std::int64_t i) {
      sorted[i] = order.value_of(lowest + static_cast<Rank>(words[i] ^ flip));
    });
  }

  // Sorts the words that tie by the bits that were dropped.
  void break_ties(const Packing<Key>& packing, const Key* keys, std::int64_t* words,
                  std::int64_t size) const {
    const Packing<Key> rest = packing.of_dropped_bits();
    const std::int64_t mask = packing.index_mask();
    for (std::int64_t first = 0, end = 1; first < size; first = end++) {
      while (end < size && (words[end] ^ words[first]) <= mask) ++end;
      if (end - first == 1) continue;
      for (std::int64_t i = first; i < end; ++i)
        words[i] = rest.word(keys[words[i] & mask], words[i] & mask);
      quicksort(stream_, vectors_, words + first, end - first, 1);
      if (rest.dropped > 0) break_ties(rest, keys, words + first, end - first);
    }
  }

  const Stream& stream_;
  Vectors vectors_;
  const array::Sort& job_;
  array::Order<Key> order_;
  const Key* keys_;
  std::int64_t length_;
  std::int64_t size_;
  // No rank is lower than this, or further above it than the span.
  Key lowest_ = 0;
  Key span_ = array::Order<Key>::ones;
};

}  // namespace cuseal::cpu
