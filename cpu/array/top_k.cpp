// Keeps the candidates of a line in their order, drops the worst whenever there are too many, and
// sorts the k that are left.
#include "core/array/order.hpp"
#include "cpu/array/array.hpp"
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
        ranks_(2 * job.k + 16),
        indices_(ranks_.size()) {}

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
      for (; i < lines.length && count_ < std::ssize(ranks_); ++i) {
        const Key rank = order.rank(keys[i * lines.inner]);
        if (rank >= worst) continue;
        ranks_[count_] = rank;
        indices_[count_++] = i;
      }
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
  // Returns the highest rank that it has kept.
  Key keep_k() {
    shuffled_.assign(ranks_.begin(), ranks_.begin() + count_);
    const auto last = shuffled_.begin() + job_.k - 1;
    std::nth_element(shuffled_.begin(), last, shuffled_.end());
    const Key worst = *last;
    std::int64_t ties = std::count(shuffled_.begin(), last + 1, worst);
    count_ = 0;
    for (std::int64_t i = 0; count_ < job_.k; ++i) {
      const Key rank = ranks_[count_] = ranks_[i];
      indices_[count_] = indices_[i];
      if (rank == worst) --ties;
      count_ += (rank < worst ? 1 : 0) + (rank == worst && ties >= 0 ? 1 : 0);
    }
    return worst;
  }

  const Stream& stream_;
  const array::TopK& job_;
  array::Order<Key> order_;
  std::vector<Key> ranks_;
  std::vector<std::int64_t> indices_;
  std::vector<Key> shuffled_;
  std::int64_t count_ = 0;
};

}  // namespace

void run(const Stream& stream, const array::TopK& job) {
  const array::Lines& lines = job.segments.lines;
  // Sorting uses vectors, so it wins unless it would sort many times more.
  if (lines.length < 12 * job.k + 64) return sort(stream, job, job.k);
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
