// A range is split in place, a vector at a time, and a short one goes through a bitonic network.
#include "cpu/array/quicksort.hpp"

#include "cpu/chunks.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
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
  static void sort(Word* words, int size) {
    Network network;  // NOLINT(*-member-init)
    network.load(words, size, std::make_integer_sequence<int, lanes>());
    network.template step<2, 1>();
    network.transpose(std::make_integer_sequence<int, lanes>());
    network.store(words, size);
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
    const auto [low, high] = first.ordered_with(partner);
    second =
        high.template shuffled<((Lane ^ Flip) + (((Lane ^ Flip) & Upper) != 0 ? lanes : 0))...>(
            low);
    first = low.template shuffled<(Lane + ((Lane & Upper) != 0 ? lanes : 0))...>(high);
  }

  std::array<Row, Rows> rows_;
};

template <class Word>
struct Range {
  Word* words = nullptr;
  std::int64_t size = 0;
  // Then its pivots are taken to be bad.
  int splits_left = 2 * static_cast<int>(std::bit_width<std::uint64_t>(size));

  [[nodiscard]] Range part(std::int64_t first, std::int64_t end) const {
    return {words + first, end - first, splits_left - 1};
  }
};

template <class Width, class Word>
constexpr int longest_network = Width::most_rows * Width::bytes / sizeof(Word);

// Puts the words below the pivot first, and returns their number. There must be more than a
// network takes.
template <class Width, class Word>
std::int64_t partition(Word* words, std::int64_t size, Word pivot) {
  constexpr int lanes = Width::template split_lanes<Word>;
  constexpr int block = lanes * std::min(8, longest_network<Width, Word> / lanes / 2);
  // Words from both ends are set aside, which makes room. The rest is a whole number of blocks.
  std::array<Word, 3 * block> aside;  // NOLINT(*-member-init)
  const std::int64_t loose = size % block;
  std::memcpy(&aside[0], words + size - 2 * block, 2 * block * sizeof(Word));
  std::memcpy(&aside[2 * block], words, block * sizeof(Word));

  Word* low = words;
  Word* high = words + size;
  const Word* left = words + block;
  const Word* right = high - block - loose;
  while (left < right) {
    // Reading inwards from the end with less room leaves a block of room at the other.
    if (left - low <= high - right) {
      CUSEAL_UNROLL
      for (int i = 0; i < block; i += lanes) Width::split(left + i, pivot, low, high);
      left += block;
    } else {
      CUSEAL_UNROLL
      for (int i = lanes; i <= block; i += lanes) Width::split(right - i, pivot, low, high);
      right -= block;
    }
  }

  // Then the gap is whole vectors, so that neither store reaches what the other has placed.
  const Word* from = &aside[block - loose];
  for (std::int64_t count = loose % lanes; count > 0; --count) split_one(from++, pivot, low, high);
  for (; from < aside.data() + aside.size(); from += lanes) Width::split(from, pivot, low, high);
  return low - words;
}

template <class Width, int Rows = 2, class Word>
void sort_short(Word* words, int length, std::int64_t count) {
  using Sorter = Network<Word, Width::bytes, Rows>;
  if constexpr (Rows < Width::most_rows) {
    if (length > Sorter::capacity) return sort_short<Width, 2 * Rows>(words, length, count);
  }
  // The narrower vectors hold so few too, and their networks are compiled already.
  if constexpr (Rows == 2 && requires { typename Width::Half; }) {
    sort_short<typename Width::Half>(words, length, count);
  } else {
    Width::run([=](Width /*width*/) {
      for (std::int64_t first = 0; first < count * length; first += length)
        Sorter::sort(words + first, length);
    });
  }
}

template <class Word>
Word median(Word a, Word b, Word c) {
  return std::max(std::min(a, b), std::min(std::max(a, b), c));
}

template <class Width, class Word>
Word pivot_of(const Range<Word>& range) {
  const Word* const words = range.words;
  if (range.splits_left <= 0) {
    // Halving the range of values ends in as many steps as a word has bits.
    const auto [lowest, highest] = std::minmax_element(words, words + range.size);
    return std::midpoint(*highest, *lowest);
  }
  const std::int64_t gap = range.size / 9;
  const auto sample = [&](int i) {
    return median(words[i * gap], words[(i + 3) * gap], words[(i + 6) * gap]);
  };
  return median(sample(0), sample(1), sample(2));
}

// Sorts a short range, or else gives the two parts that are still to be sorted.
template <class Width, class Word>
std::array<Range<Word>, 2> advance(const Range<Word>& range) {
  if (range.size <= longest_network<Width, Word>) {
    sort_short<Width>(range.words, range.size, 1);
    return {};
  }
  const auto count_below = [&](Word bound) {
    return Width::run(
        [&](Width /*width*/) { return partition<Width>(range.words, range.size, bound); });
  };
  const Word pivot = pivot_of<Width>(range);
  const std::int64_t below = count_below(pivot);
  if (below > 0) return {range.part(0, below), range.part(below, range.size)};
  // The pivot is the lowest, so all that equal it are done.
  if (pivot == std::numeric_limits<Word>::max()) return {};
  return {Range<Word>{}, range.part(count_below(pivot + 1), range.size)};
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
void sort_row(const Stream& stream, const Range<Word>& row) {
  if (std::is_sorted(row.words, row.words + row.size)) return;
  constexpr std::int64_t longest_alone = Chunks::usual_length / 2;
  if (row.size <= longest_alone) return sort_alone<Width>(row);
  for (std::vector<Range<Word>> ranges{row}; !ranges.empty();) {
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
void quicksort(const Stream& stream, const Vectors& vectors, Word* words, std::int64_t length,
               std::int64_t count) {
  vectors.choose([&]<class Width>(Width) {
    if (length <= longest_network<Width, Word>) return sort_short<Width>(words, length, count);
    for (std::int64_t row = 0; row < count; ++row)
      sort_row<Width>(stream, Range<Word>{words + row * length, length});
  });
}

template <class Word>
Word quickselect(const Vectors& vectors, Word* words, std::int64_t length, std::int64_t place) {
  vectors.choose([&]<class Width>(Width) {
    const auto holds_place = [&](const Range<Word>& range) {
      return range.size > 0 && range.words <= words + place &&
             words + place < range.words + range.size;
    };
    for (Range<Word> range{words, length}; holds_place(range);) {
      const auto [low, high] = advance<Width>(range);
      range = holds_place(low) ? low : high;
    }
  });
  return words[place];
}

template std::int32_t quickselect(const Vectors&, std::int32_t*, std::int64_t, std::int64_t);
template std::int64_t quickselect(const Vectors&, std::int64_t*, std::int64_t, std::int64_t);
template void quicksort(const Stream&, const Vectors&, std::int32_t*, std::int64_t, std::int64_t);
template void quicksort(const Stream&, const Vectors&, std::int64_t*, std::int64_t, std::int64_t);

}  // namespace cuseal::cpu
