// A line's ranks are sorted as plain integers. Where equal keys can be told apart, each also holds
// its index. Threads share a long line, and take short ones whole.
#include "core/array/order.hpp"
#include "core/os/memory.hpp"
#include "cpu/array/array.hpp"
#include "cpu/array/quicksort.hpp"
#include "cpu/chunks.hpp"

#include <bit>
#include <numeric>
#include <type_traits>
#include <vector>

namespace cuseal::cpu {
namespace {

constexpr std::int64_t long_line = Chunks::usual_length;

struct Line {
  std::int64_t start;
  std::int64_t length;
  std::int64_t first_index;
};

template <class Key>
class LineSorter {
 public:
  LineSorter(const Stream& stream, const array::Sort& job)
      : stream_(stream),
        job_(job),
        order_(array::Order<Key>::for_sorting(job.dtype, job.descending)),
        step_(job.segments.lines.inner) {}

  void sort(const Line& line) {
    line_ = line;
    keys_ = static_cast<const Key*>(job_.keys) + line.start;
    job_.value_bytes > 0 || has_unusual_keys() ? sort_with_indices() : sort_ranks();
  }

 private:
  // body(i, place), where that is counted from the line's start. It should capture by value.
  template <class Body>
  void for_each(const Body& body) const {
    const auto run = [&](std::int64_t /*chunk*/, std::int64_t first, std::int64_t end) {
      if (step_ == 1 && end - first >= 16) {
        return vectors_.run([first, end, body](auto /*width*/) {
          for (std::int64_t i = first; i < end; ++i) body(i, i);
        });
      }
      for (std::int64_t i = first; i < end; ++i) body(i, i * step_);
    };
    Chunks(line_.length).run(stream_, run);
  }

  [[nodiscard]] bool has_unusual_keys() const {
    if (order_.largest == order_.ones) return false;
    return vectors_.run([this](auto /*width*/) {
      Key found = 0;
      for (std::int64_t i = 0; i < line_.length; ++i) found |= order_.is_unusual(keys_[i * step_]) ? 1 : 0;
      return found != 0;
    });
  }

  // The words to sort, which are `out` if that will do, and as many to spare.
  template <class Word>
  std::pair<Word*, Word*> buffers(void* out) {
    const bool uses_out = out != nullptr && step_ == 1;
    const std::size_t bytes = (uses_out ? 1 : 2) * line_.length * sizeof(Word);
    if (bytes > capacity_) {
      memory_.reset();
      memory_ = os::allocate(bytes, "sorting");
      capacity_ = bytes;
    }
    auto* const spare = static_cast<Word*>(memory_.get());
    return {uses_out ? static_cast<Word*>(out) + line_.start : spare + line_.length, spare};
  }

  // Whether the line is long beside the number of ranks, which are then better counted.
  [[nodiscard]] bool is_countable() const { return sizeof(Key) <= 2 && line_.length > static_cast<std::int64_t>(order_.ones / 4); }

  // Where the keys of each rank start in the sorted line.
  [[nodiscard]] std::vector<std::int64_t> starts_of_ranks() const {
    std::vector<std::int64_t> starts(static_cast<std::size_t>(order_.ones) + 2);
    in_turn([&, order = order_](std::int64_t /*i*/, Key key) { ++starts[order.rank(key) + std::size_t{1}]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    return starts;
  }

  template <class Body>
  void in_turn(const Body& body) const {
    for (std::int64_t first = 0; first < line_.length; first += long_line) {
      stream_.cancellation.throw_if_requested();
      const std::int64_t end = std::min(first + long_line, line_.length);
      for (std::int64_t i = first, step = step_; i < end; ++i) body(i, keys_[i * step]);
    }
  }

  void count_ranks() const {
    const std::vector<std::int64_t> starts = starts_of_ranks();
    Key* const out = static_cast<Key*>(job_.sorted_keys) + line_.start;
    for (std::size_t rank = 0; rank + 1 < starts.size(); ++rank) {
      const Key key = order_.value_of(rank);
      for (std::int64_t i = starts[rank], end = starts[rank + 1], step = step_; i < end; ++i) out[i * step] = key;
    }
  }

  void sort_ranks() {
    if (is_countable()) return count_ranks();
    using Word = std::conditional_t<sizeof(Key) == 8, std::int64_t, std::int32_t>;
    constexpr Key flip = sizeof(Key) == sizeof(Word) ? array::Order<Key>::top_bit : 0;
    const auto both = buffers<Word>(sizeof(Key) == sizeof(Word) ? job_.sorted_keys : nullptr);
    Word* const words = both.first;
    for_each([words, keys = keys_, order = order_](std::int64_t i, std::int64_t place) {
      words[i] = order.rank(keys[place]) ^ flip;
    });
    quicksort(stream_, vectors_, words, both.second, line_.length);
    for_each([words, out = static_cast<Key*>(job_.sorted_keys) + line_.start, order = order_](std::int64_t i, std::int64_t place) {
      out[place] = order.value_of(words[i] ^ flip);
    });
  }

  void sort_with_indices() {
    const auto both = buffers<std::int64_t>(job_.wants_indices() ? job_.sorted_values : nullptr);
    std::int64_t* const words = both.first;
    index_bits_ = std::bit_width<std::uint64_t>(line_.length - 1);
    if (is_countable()) {
      std::vector<std::int64_t> places = starts_of_ranks();
      in_turn([&, order = order_](std::int64_t i, Key key) { words[places[order.rank(key)]++] = i; });
    } else {
      lowest_ = 0;
      const int key_bits = 8 * sizeof(Key);
      const Field field = top_of(key_bits + index_bits_ > word_bits ? find_lowest() : key_bits);
      for_each([words, field, keys = keys_](std::int64_t i, std::int64_t place) { words[i] = field.word(keys[place], i); });
      sort_words(words, both.second, line_.length, field.shift);
    }

    const std::int64_t mask = index_mask();
    const auto permute = [&]<class Item>(Item, const void* from, void* to) {
      // Through the spare buffer, so that the output may be the input.
      const Item* in = static_cast<const Item*>(from) + line_.start;
      Item* const out = static_cast<Item*>(to) + line_.start;
      auto* const kept = reinterpret_cast<Item*>(both.second);
      for_each([=, step = step_](std::int64_t i, std::int64_t /*place*/) { kept[i] = in[(words[i] & mask) * step]; });
      for_each([=](std::int64_t i, std::int64_t place) { out[place] = kept[i]; });
    };
    if (job_.sorted_keys != nullptr) permute(Key{}, job_.keys, job_.sorted_keys);
    if (job_.wants_indices()) {
      for_each([=, out = static_cast<std::int64_t*>(job_.sorted_values) + line_.start, first = line_.first_index](
                   std::int64_t i, std::int64_t place) { out[place] = first + (words[i] & mask); });
    } else if (job_.value_bytes > 0) {
      array::with_width(job_.value_bytes, [&](auto item) { permute(item, job_.values, job_.sorted_values); });
    }
  }

  // Returns how many bits the ranks have, counted from the lowest.
  int find_lowest() {
    Key highest = 0;
    Key lowest = order_.ones;
    in_turn([&, order = order_](std::int64_t /*i*/, Key key) {
      lowest = std::min(lowest, order.rank(key));
      highest = std::max(highest, order.rank(key));
    });
    lowest_ = lowest;
    return std::bit_width<Key>(highest - lowest);
  }

  static constexpr int word_bits = 63;

  // As many of a rank's bits as fit above the index.
  struct Field {
    array::Order<Key> order;
    Key lowest;
    int shift;
    int index_bits;

    [[nodiscard]] std::int64_t word(Key key, std::int64_t index) const {
      const std::uint64_t rank = static_cast<Key>(order.rank(key) - lowest);
      return (rank >> shift << index_bits | index) & INT64_MAX;
    }
  };

  [[nodiscard]] Field top_of(int rank_bits) const {
    return {order_, lowest_, std::max(rank_bits + index_bits_ - word_bits, 0), index_bits_};
  }
  [[nodiscard]] std::int64_t index_mask() const { return (std::int64_t{1} << index_bits_) - 1; }

  // Those that tie are then sorted by the bits that were left out.
  void sort_words(std::int64_t* words, std::int64_t* spare, std::int64_t size, int bits_left) const {
    quicksort(stream_, vectors_, words, spare, size);
    if (bits_left == 0) return;
    const Field field = top_of(bits_left);
    const std::int64_t mask = index_mask();
    for (std::int64_t first = 0, end = 1; first < size; first = end++) {
      while (end < size && (words[end] ^ words[first]) <= mask) ++end;
      if (end - first == 1) continue;
      for (std::int64_t i = first; i < end; ++i) words[i] = field.word(keys_[(words[i] & mask) * step_], words[i] & mask);
      sort_words(words + first, spare, end - first, field.shift);
    }
  }

  const Stream& stream_;
  const array::Sort& job_;
  array::Order<Key> order_;
  std::int64_t step_;
  Vectors vectors_;
  std::size_t capacity_ = 0;
  os::Memory memory_;
  Line line_{};
  const Key* keys_ = nullptr;
  int index_bits_ = 0;
  Key lowest_ = 0;
};

template <class Key>
void sort_as(const Stream& stream, const array::Sort& job) {
  const array::Segments& segments = job.segments;
  const array::Lines& lines = segments.lines;
  const bool has_cuts = segments.cuts != nullptr;
  const std::int64_t count = has_cuts ? segments.count() : lines.count();
  // With lines to spare, even long ones are best taken whole.
  const bool shares = has_cuts || count < 4 * stream.threads();
  const auto sort_some = [&](const Stream& on, std::int64_t first, std::int64_t end, bool if_shared) {
    LineSorter<Key> sorter(on, job);
    for (std::int64_t i = first; i < end; ++i) {
      const std::int64_t start = has_cuts ? segments.start(i) : lines.start(i);
      const Line line{start, has_cuts ? segments.start(i + 1) - start : lines.length, has_cuts ? start : 0};
      if (line.length > 0 && (shares && line.length >= long_line) == if_shared) sorter.sort(line);
    }
  };
  Chunks(count, Chunks::usual_length / 8 / divide_up(lines.size(), count))
      .run(stream, [&](std::int64_t, std::int64_t first, std::int64_t end) { sort_some({1, {}}, first, end, false); });
  if (shares && lines.length >= long_line) sort_some(stream, 0, count, true);
}

}  // namespace

void run(const Stream& stream, const array::Sort& job) {
  array::with_width(job.key_bytes(), [&]<class Key>(Key) { sort_as<Key>(stream, job); });
}

}  // namespace cuseal::cpu
