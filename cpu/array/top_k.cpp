// Keeps the candidates of a line in their order, drops the worst whenever there are too many, and
// sorts the k that are left.
#include "core/array/order.hpp"
#include "cpu/array/array.hpp"
#include "cpu/array/quicksort.hpp"
#include "cpu/array/sort.hpp"
#include "cpu/chunks.hpp"

#include <algorithm>
#include <vector>

namespace cuseal::cpu {
namespace {

template <class Key>
class Selector {
 public:
  Selector(const Stream& stream, const array::TopK& job)
      : stream_(stream),
        job_(job),
        order_(array::Order<Key>::for_sorting(job.dtype, job.descending)),
        ranks_(3 * job.k + 32),
        indices_(ranks_.size()),
        words_(ranks_.size()) {}

  void select(std::int64_t line) {
    const array::Lines lines = job_.segments.lines;
    const Key* const keys = static_cast<const Key*>(job_.keys) + lines.start(line);
    const array::Order<Key> order = order_;
    for (std::int64_t i = 0; i < std::ssize(ranks_); ++i) {
      ranks_[i] = order.rank(keys[i * lines.inner]);
      indices_[i] = i;
    }
    count_ = std::ssize(ranks_);
    for (std::int64_t i = count_; i < lines.length;) {
      stream_.cancellation.throw_if_requested();
      const Key worst = keep_k();
      order.with_quickest([&](auto quick) { i = take_below(worst, quick, keys, i); });
    }
    if (count_ > job_.k) keep_k();

    const std::int64_t start = lines.with_length(job_.k).start(line);
    for (std::int64_t i = 0; i < job_.k; ++i) {
      static_cast<Key*>(job_.sorted_keys)[start + i * lines.inner] =
          keys[indices_[i] * lines.inner];
      static_cast<std::int64_t*>(job_.sorted_values)[start + i * lines.inner] = indices_[i];
    }
  }

 private:
  static constexpr int block = 32;

  // From element i on, until the line or the room ends. Returns where that is.
  template <class Ranking>
  std::int64_t take_below(Key bound, Ranking order, const Key* keys, std::int64_t i) {
    const array::Lines lines = job_.segments.lines;
    Key* const ranks = ranks_.data();
    std::int64_t* const indices = indices_.data();
    std::int64_t count = count_;
    for (const std::int64_t room = std::ssize(ranks_); i < lines.length && count < room;) {
      if (lines.inner == 1) i = skip_blocks(bound, order, keys, i);
      for (const std::int64_t end = std::min(i + block, lines.length); i < end && count < room;
           ++i) {
        const Key rank = order.rank(keys[i * lines.inner]);
        if (rank >= bound) continue;
        ranks[count] = rank;
        indices[count++] = i;
      }
    }
    count_ = count;
    return i;
  }

  // Returns the start of the first block from i on that has a candidate, or of the loose end.
  template <class Ranking>
  std::int64_t skip_blocks(Key bound, Ranking order, const Key* keys, std::int64_t i) const {
    return vectors_.run([=, length = job_.segments.lines.length](auto /*width*/) {
      const Ranking own = order;  // In registers, where choosing among its fields needs no branch.
      std::int64_t first = i;
      for (; first + block <= length; first += block) {
        Key found = 0;
        for (int k = 0; k < block; ++k) found |= own.rank(keys[first + k]) < bound ? 1 : 0;
        if (found != 0) break;
      }
      return first;
    });
  }

  // Returns the highest rank that it has kept.
  Key keep_k() {
    constexpr Key flip = SignedRank<Key>::flip;
    std::transform(ranks_.begin(), ranks_.begin() + count_, words_.begin(),
                   [](Key rank) { return rank ^ flip; });
    const Key worst = quickselect(vectors_, words_.data(), count_, job_.k - 1) ^ flip;
    std::int64_t ties = job_.k - std::count_if(ranks_.begin(), ranks_.begin() + count_,
                                               [worst](Key rank) { return rank < worst; });
    Key* const ranks = ranks_.data();
    std::int64_t* const indices = indices_.data();
    for (std::int64_t i = 0, kept = 0, k = job_.k; kept < k; ++i) {
      const Key rank = ranks[kept] = ranks[i];
      indices[kept] = indices[i];
      const bool ties_in_time = rank == worst && ties-- > 0;
      kept += static_cast<int>(rank < worst) + static_cast<int>(ties_in_time);
    }
    count_ = job_.k;
    return worst;
  }

  const Stream& stream_;
  const array::TopK& job_;
  array::Order<Key> order_;
  std::vector<Key> ranks_;
  std::vector<std::int64_t> indices_;
  std::vector<typename SignedRank<Key>::Word> words_;
  Vectors vectors_;
  std::int64_t count_ = 0;
};

}  // namespace

void run(const Stream& stream, const array::TopK& job) {
  const array::Lines& lines = job.segments.lines;
  // Sorting uses vectors, so it wins unless it would sort many times more.
  if (lines.length < 6 * job.k + 64) return sort(stream, job, job.k);
  array::with_width(job.key_bytes(), [&]<class Key>(Key) {
    Chunks(lines.count(), Chunks::usual_length / 4 / lines.length)
        .run(stream, [&](std::int64_t /*chunk*/, std::int64_t first, std::int64_t end) {
          Selector<Key> selector(stream, job);
          for (std::int64_t line = first; line < end; ++line) selector.select(line);
        });
  });
  if (job.k > 1) run(stream, job.sort_of_chosen());
}

}  // namespace cuseal::cpu
