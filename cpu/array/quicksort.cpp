// Each split moves a range to the other buffer, and a short range goes through a bitonic network.
#include "cpu/array/quicksort.hpp"

#include "cpu/chunks.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

namespace cuseal::cpu {
namespace {

// Word `lane * Rows + row` is in that lane of that row, so that most steps pair whole rows.
template <class Word, int Bytes, int Rows>
class Network {
 public:
  static constexpr int lanes = Bytes / sizeof(Word);
  static constexpr int capacity = lanes * Rows;

  // `size` is above half the capacity, unless that is the smallest.
  static void sort(const Word* from, Word* to, int size) {
    Network network;  // NOLINT(*-member-init)
    network.load(from, size, std::make_integer_sequence<int, lanes>());
    network.template step<2, 1>();
    network.transpose(std::make_integer_sequence<int, lanes>());
    network.store(to, size);
  }

 private:
  using Row = Vector<Word, Bytes>;
  static constexpr Word highest = std::numeric_limits<Word>::max();

  // The order does not matter yet. Rows past the end hold the last words again, and are padded
  // over.
  template <int... Lane>
  void load(const Word* from, int size, std::integer_sequence<int, Lane...> /*lanes*/) {
    const Row padding{{(static_cast<void>(Lane), highest)...}};
    if (Rows == 2 && size < lanes) {
      rows_ = {Row{{(Lane < size ? from[Lane] : highest)...}}, padding};
      return;
    }
    CUSEAL_UNROLL
    for (int row = 0; row < Rows; ++row) {
      const int first =
          Rows > 2 && row < Rows / 2 ? row * lanes : std::min(row * lanes, size - lanes);
      const auto repeats = typename Row::Lanes{Lane...} < row * lanes - first;
      rows_[row] = {repeats ? padding.lanes : Row::at(from + first).lanes};
    }
  }

  void store(Word* to, int size) const {
    const auto* const sorted = reinterpret_cast<const char*>(&rows_);
    if (Rows == 2 && size < lanes) {
      CUSEAL_UNROLL
      for (int i = 0; i < lanes - 1; ++i) {
        if (i < size) to[i] = rows_[0].lanes[i];
      }
      return;
    }
    CUSEAL_UNROLL
    for (int row = 0; row < Rows; ++row) {
      const int first =
          Rows > 2 && row < Rows / 2 ? row * lanes : std::min(row * lanes, size - lanes);
      Row::at(sorted + first * sizeof(Word)).store(to + first);
    }
  }

  // Into the order of memory. Each perfect shuffle moves one bit from the row to the lane.
  template <int... Lane>
  void transpose(std::integer_sequence<int, Lane...> /*lanes*/) {
    CUSEAL_UNROLL
    for (int moved = 1; moved < Rows; moved *= 2) {
      const std::array<Row, Rows> before = rows_;
      CUSEAL_UNROLL
      for (int row = 0; row < Rows / 2; ++row) {
        const Row& other = before[row + Rows / 2];
        rows_[2 * row] = before[row].template shuffled<(Lane / 2 + Lane % 2 * lanes)...>(other);
        rows_[2 * row + 1] =
            before[row].template shuffled<((Lane + lanes) / 2 + Lane % 2 * lanes)...>(other);
      }
    }
  }

  // In merging runs of `Merged` words, the first step mirrors them and the others halve them.
  template <int Merged, int Distance>
  void step() {
    constexpr int partner = 2 * Distance == Merged ? Merged - 1 : Distance;
    CUSEAL_UNROLL
    for (int row = 0; row < Rows; ++row) {
      const int other = row ^ (partner % Rows);
      if (other >= row)
        exchange<partner / Rows, Distance / Rows>(rows_[row], rows_[other],
                                                  std::make_integer_sequence<int, lanes>());
    }
    if constexpr (Distance > 1) {
      step<Merged, Distance / 2>();
    } else if constexpr (Merged < capacity) {
      step<2 * Merged, Merged>();
    }
  }

  // Lane i of `first` meets lane i ^ Flip of `second`. Where i has the bit `Upper`, it gets the
  // higher.
  template <int Flip, int Upper, int... Lane>
  static void exchange(Row& first, Row& second, std::integer_sequence<int, Lane...> /*lanes*/) {
    const Row partner = second.template shuffled<(Lane ^ Flip)...>(second);
    const Row low = first.min(partner);
    const Row high = first.max(partner);
    second =
        high.template shuffled<((Lane ^ Flip) + (((Lane ^ Flip) & Upper) != 0 ? lanes : 0))...>(
            low);
    first = low.template shuffled<(Lane + ((Lane & Upper) != 0 ? lanes : 0))...>(high);
  }

  std::array<Row, Rows> rows_;
};

constexpr int most_rows = 16;

template <class Word>
struct Range {
  Word* words;
  Word* spare;
  std::int64_t size;
  bool is_in_spare = false;
  int splits_left = 0;  // Then its pivots are taken to be bad.

  [[nodiscard]] Word* current() const { return is_in_spare ? spare : words; }

  [[nodiscard]] Range moved(std::int64_t first, std::int64_t end) const {
    return {words + first, spare + first, end - first, !is_in_spare, splits_left - 1};
  }
};

template <class Word>
Range<Word> whole_range(Word* words, Word* spare, std::int64_t size) {
  return {words, spare, size, false, 2 * static_cast<int>(std::bit_width<std::uint64_t>(size))};
}

template <class Word>
Word median(Word a, Word b, Word c) {
  return std::max(std::min(a, b), std::min(std::max(a, b), c));
}

// Returns how many are below the pivot.
template <class Width, class Word>
std::int64_t partition(const Range<Word>& range, Word pivot) {
  const Word* from = range.current();
  Word* const start = range.moved(0, 0).current();
  Word* low = start;
  Word* high = start + range.size;
  const auto one_by_one = [&](std::int64_t count) {
    for (; count > 0; --count) {
      const Word word = *from++;
      *low = high[-1] = word;
      const std::int64_t is_below = word < pivot ? 1 : 0;
      low += is_below;
      high += is_below - 1;
    }
  };
  if constexpr (requires { Width::split(from, pivot, low, high); }) {
    constexpr int lanes = Width::bytes / sizeof(Word);
    // The gap then stays whole vectors, so neither store reaches what the other has placed.
    one_by_one(range.size % lanes);
    for (const Word* const end = range.current() + range.size; from < end; from += lanes)
      Width::split(from, pivot, low, high);
  } else {
    one_by_one(range.size);
  }
  return low - start;
}

template <class Width, int Rows = 2, class Word>
void sort_short(const Word* from, Word* to, int length, std::int64_t count) {
  using Sorter = Network<Word, Width::bytes, Rows>;
  if constexpr (Rows < most_rows) {
    if (length > Sorter::capacity) return sort_short<Width, 2 * Rows>(from, to, length, count);
  }
  Width::run([=](Width /*width*/) {
    for (std::int64_t first = 0; first < count * length; first += length)
      Sorter::sort(from + first, to + first, length);
  });
}

// Sorts a short range, or else gives the two parts that are still to be sorted.
template <class Width, class Word>
std::array<Range<Word>, 2> advance(const Range<Word>& range) {
  constexpr int lanes = Width::bytes / sizeof(Word);
  const Word* const from = range.current();
  if (range.size <= most_rows * lanes) {
    sort_short<Width>(from, range.words, range.size, 1);
    return {};
  }

  const std::int64_t gap = range.size / 9;
  const auto sample = [&](int i) {
    return median(from[i * gap], from[(i + 3) * gap], from[(i + 6) * gap]);
  };
  Word pivot = median(sample(0), sample(1), sample(2));
  if (range.splits_left <= 0) {
    // Halving the range of values ends in as many steps as a word has bits.
    const auto [lowest, highest] = std::minmax_element(from, from + range.size);
    pivot = std::midpoint(*highest, *lowest);
  }
  const auto count_below = [&](Word bound) {
    return Width::run([&](Width /*width*/) { return partition<Width>(range, bound); });
  };
  const std::int64_t below = count_below(pivot);
  if (below > 0) return {range.moved(0, below), range.moved(below, range.size)};

  // The pivot is the lowest, so all that equal it are done.
  const bool is_highest = pivot == std::numeric_limits<Word>::max();
  const std::int64_t equal = is_highest ? range.size : count_below(pivot + 1);
  std::fill_n(range.words, equal, pivot);
  return {Range<Word>{}, range.moved(equal, range.size)};
}

template <class Width, class Word>
void sort_alone(Range<Word> range) {
  while (range.size > 0) {
    const auto [low, high] = advance<Width>(range);
    if (low.size > 0) sort_alone<Width>(low);
    range = high;
  }
}

template <class Width, class Word>
void sort_row(const Stream& stream, Word* words, Word* spare, std::int64_t size) {
  if (std::is_sorted(words, words + size)) return;
  constexpr std::int64_t longest_alone = Chunks::usual_length / 2;
  const Range<Word> all = whole_range(words, spare, size);
  if (size <= longest_alone) return sort_alone<Width>(all);
  for (std::vector<Range<Word>> ranges{all}; !ranges.empty();) {
    std::vector<Range<Word>> parts(2 * ranges.size());
    Chunks(ranges.size(), 1).run(stream, [&](std::int64_t i, std::int64_t, std::int64_t) {
      if (ranges[i].size <= longest_alone) return sort_alone<Width>(ranges[i]);
      std::ranges::copy(advance<Width>(ranges[i]), &parts[2 * i]);
    });
    std::erase_if(parts, [](const Range<Word>& part) { return part.size == 0; });
    ranges = std::move(parts);
  }
}

}  // namespace

template <class Word>
void quicksort(const Stream& stream, const Vectors& vectors, Word* words, Word* spare,
               std::int64_t length, std::int64_t count) {
  vectors.choose([&]<class Width>(Width) {
    if (length * sizeof(Word) <= most_rows * Width::bytes)
      return sort_short<Width>(words, words, length, count);
    for (std::int64_t row = 0; row < count; ++row)
      sort_row<Width>(stream, words + row * length, spare, length);
  });
}

template <class Word>
Word quickselect(const Vectors& vectors, Word* words, Word* spare, std::int64_t length,
                 std::int64_t place) {
  vectors.choose([&]<class Width>(Width) {
    const auto holds_place = [&](const Range<Word>& range) {
      return range.size > 0 && range.words <= words + place &&
             words + place < range.words + range.size;
    };
    for (auto range = whole_range(words, spare, length); holds_place(range);) {
      const auto [low, high] = advance<Width>(range);
      range = holds_place(low) ? low : high;
    }
  });
  return words[place];
}

template std::int32_t quickselect(const Vectors&, std::int32_t*, std::int32_t*, std::int64_t,
                                  std::int64_t);
template std::int64_t quickselect(const Vectors&, std::int64_t*, std::int64_t*, std::int64_t,
                                  std::int64_t);
template void quicksort(const Stream&, const Vectors&, std::int32_t*, std::int32_t*, std::int64_t,
                        std::int64_t);
template void quicksort(const Stream&, const Vectors&, std::int64_t*, std::int64_t*, std::int64_t,
                        std::int64_t);

}  // namespace cuseal::cpu
