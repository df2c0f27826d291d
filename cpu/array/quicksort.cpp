// Each split moves a range to the other buffer, and a short range goes through a bitonic network.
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

  static void sort(const Word* from, Word* to, int size) {
    Network network;  // NOLINT(*-member-init)
    std::array<Word, capacity> words;  // NOLINT(*-member-init)
    words.fill(std::numeric_limits<Word>::max());
    std::memcpy(words.data(), from, size * sizeof(Word));
    std::memcpy(&network.rows_, words.data(), sizeof words);
    network.template step<2, 1>();
    std::memcpy(words.data(), &network.rows_, sizeof words);
    std::array<Word, capacity> sorted;  // NOLINT(*-member-init)
    for (int row = 0; row < Rows; ++row) {
      for (int lane = 0; lane < lanes; ++lane) sorted[lane * Rows + row] = words[row * lanes + lane];
    }
    std::memcpy(to, sorted.data(), size * sizeof(Word));
  }

 private:
  struct Row {
    typedef Word Vector __attribute__((vector_size(Bytes)));  // NOLINT(modernize-use-using): GCC needs this.
    Vector words;
  };

  // In merging runs of `Merged` words, the first step mirrors them and the others halve them.
  template <int Merged, int Distance>
  void step() {
    constexpr int partner = 2 * Distance == Merged ? Merged - 1 : Distance;
    CUSEAL_UNROLL
    for (int row = 0; row < Rows; ++row) {
      const int other = row ^ (partner % Rows);
      if (other >= row)
        exchange<partner / Rows, Distance / Rows>(rows_[row], rows_[other], std::make_integer_sequence<int, lanes>());
    }
    if constexpr (Distance > 1) {
      step<Merged, Distance / 2>();
    } else if constexpr (Merged < capacity) {
      step<2 * Merged, Merged>();
    }
  }

  // Lane i of `first` meets lane i ^ Flip of `second`. Where i has the bit `Upper`, it gets the higher.
  template <int Flip, int Upper, int... Lane>
  static void exchange(Row& first, Row& second, std::integer_sequence<int, Lane...> /*lanes*/) {
    const auto a = first.words;
    const auto b = shuffled<(Lane ^ Flip)...>(second, second).words;
    const Row low{a < b ? a : b};
    const Row high{a > b ? a : b};
    second = shuffled<((Lane ^ Flip) + (((Lane ^ Flip) & Upper) != 0 ? lanes : 0))...>(high, low);
    first = shuffled<(Lane + ((Lane & Upper) != 0 ? lanes : 0))...>(low, high);
  }

  // The lanes of `second` count on from those of `first`.
  template <int... Lane>
  CUSEAL_INLINE static Row shuffled(const Row& first, const Row& second) {
#ifdef __clang__
    return {__builtin_shufflevector(first.words, second.words, Lane...)};
#else
    return {__builtin_shuffle(first.words, second.words, typename Row::Vector{Lane...})};
#endif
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

// Sorts a short range, or else gives the two parts that are still to be sorted.
template <class Width, class Word>
std::array<Range<Word>, 2> advance(const Range<Word>& range) {
  constexpr int lanes = Width::bytes / sizeof(Word);
  const Word* const from = range.current();
  if (range.size <= most_rows * lanes) {
    const auto sort_in = [&]<int Rows>(std::integral_constant<int, Rows> /*rows*/) {
      if (range.size > Rows * lanes) return false;
      Network<Word, Width::bytes, Rows>::sort(from, range.words, range.size);
      return true;
    };
    sort_in(std::integral_constant<int, 2>()) || sort_in(std::integral_constant<int, 4>()) ||
        sort_in(std::integral_constant<int, 8>()) || sort_in(std::integral_constant<int, most_rows>());
    return {};
  }

  const std::int64_t gap = range.size / 9;
  const auto sample = [&](int i) { return median(from[i * gap], from[(i + 3) * gap], from[(i + 6) * gap]); };
  Word pivot = median(sample(0), sample(1), sample(2));
  if (range.splits_left <= 0) {
    // Halving the range of values ends in as many steps as a word has bits.
    const auto [lowest, highest] = std::minmax_element(from, from + range.size);
    pivot = std::midpoint(*highest, *lowest);
  }
  const std::int64_t below = partition<Width>(range, pivot);
  if (below > 0) return {range.moved(0, below), range.moved(below, range.size)};

  // The pivot is the lowest, so all that equal it are done.
  const bool is_highest = pivot == std::numeric_limits<Word>::max();
  const std::int64_t equal = is_highest ? range.size : partition<Width, Word>(range, pivot + 1);
  std::fill_n(range.words, equal, pivot);
  return {Range<Word>{}, range.moved(equal, range.size)};
}

template <class Word>
std::array<Range<Word>, 2> advance(const Vectors& vectors, const Range<Word>& range) {
  return vectors.run([&]<class Width>(Width) { return advance<Width>(range); });
}

template <class Word>
void sort_alone(const Vectors& vectors, Range<Word> range) {
  while (range.size > 0) {
    const auto [low, high] = advance(vectors, range);
    if (low.size > 0) sort_alone(vectors, low);
    range = high;
  }
}

}  // namespace

template <class Word>
void quicksort(const Stream& stream, const Vectors& vectors, Word* words, Word* spare, std::int64_t size) {
  constexpr std::int64_t longest_alone = Chunks::usual_length / 2;
  const Range<Word> all{words, spare, size, false, 2 * static_cast<int>(std::bit_width<std::uint64_t>(size))};
  if (size <= longest_alone) return sort_alone(vectors, all);
  for (std::vector<Range<Word>> ranges{all}; !ranges.empty();) {
    std::vector<Range<Word>> parts(2 * ranges.size());
    Chunks(ranges.size(), 1).run(stream, [&](std::int64_t i, std::int64_t, std::int64_t) {
      if (ranges[i].size <= longest_alone) return sort_alone(vectors, ranges[i]);
      std::ranges::copy(advance(vectors, ranges[i]), &parts[2 * i]);
    });
    std::erase_if(parts, [](const Range<Word>& part) { return part.size == 0; });
    ranges = std::move(parts);
  }
}

template void quicksort(const Stream&, const Vectors&, std::int32_t*, std::int32_t*, std::int64_t);
template void quicksort(const Stream&, const Vectors&, std::int64_t*, std::int64_t*, std::int64_t);

}  // namespace cuseal::cpu
