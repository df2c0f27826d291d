// Compaction by a mask, taking by indices, and unique.
#include "core/array/order.hpp"
#include "cuda/array/array.hpp"
#include "cuda/array/compact.cuh"
#include "cuda/array/sorts.hpp"

namespace cuseal::cuda {
namespace {

template <class Word>
struct Masked {
  struct Loaded {
    Word word;
    unsigned flag;
  };

  array::Compress job;

  [[nodiscard]] __device__ Masked of_line(unsigned /*only*/) const { return *this; }
  [[nodiscard]] __device__ auto loader(std::int64_t first) const {
    return [words = computed_once(static_cast<const Word*>(job.in) + first),
            has_words = !gives_indices(), flags = computed_once(job.mask + first)](int i) {
      return Loaded{has_words ? words[i] : Word{}, flags[i]};
    };
  }
  [[nodiscard]] __device__ bool gives_indices() const {
    return sizeof(Word) == 8 && job.in == nullptr;
  }
  [[nodiscard]] __device__ static bool is_chosen(Loaded loaded) { return loaded.flag != 0; }
  [[nodiscard]] __device__ auto packer(std::int64_t place) const {
    return [out = computed_once(static_cast<Word*>(job.out) + place), has_words = !gives_indices()](
               unsigned i, std::int64_t index, Loaded loaded) {
      out[i] = has_words ? loaded.word : index;
    };
  }
  __device__ void finish(std::int64_t count) const { *job.count = count; }
};

struct TakeAt {
  array::Take job;

  __device__ void operator()(std::int64_t i) const {
    const std::int64_t source = job.source_of(i / job.lines.inner) + i % job.lines.inner;
    with_word(job.element_bytes, [&]<class Word>(Word) {
      static_cast<Word*>(job.out)[i] = static_cast<const Word*>(job.in)[source];
    });
  }
};

struct FindSegment {
  array::Segments segments;
  const std::int64_t* sources;
  std::uint32_t* found;

  __device__ void operator()(std::int64_t i) const { found[i] = segments.segment_of(sources[i]); }
};

struct Gather {
  std::int64_t length;
  const std::int64_t* sources;
  std::size_t bytes;
  const void* from;  // NULL for the indices.
  void* to;

  __device__ void operator()(std::int64_t i) const {
    with_word(bytes, [&]<class Word>(Word) {
      static_cast<Word*>(to)[i] = from == nullptr
                                      ? sources[i]
                                      : static_cast<const Word*>(from)[i - i % length + sources[i]];
    });
  }
};

// The first of each run of equal keys.
template <class Key>
struct RunStarts {
  struct Loaded {
    Key key;
    Key previous;  // For the first key, one of another rank.
  };

  array::Unique job;
  array::Order<Key> order;
  const Key* sorted;
  std::int64_t* starts;  // May be NULL.

  [[nodiscard]] __device__ RunStarts of_line(unsigned /*only*/) const { return *this; }
  [[nodiscard]] __device__ auto loader(std::int64_t first) const {
    return [keys = computed_once(sorted + first), first, order = order](int i) {
      return Loaded{keys[i], first + i > 0 ? keys[i - 1]
                                           : static_cast<Key>(order.rank(keys[0]) == order.zero)};
    };
  }
  [[nodiscard]] __device__ bool is_chosen(Loaded loaded) const {
    return order.rank(loaded.key) != order.rank(loaded.previous);
  }
  [[nodiscard]] __device__ auto packer(std::int64_t run) const {
    return [values = computed_once(static_cast<Key*>(job.values) + run), starts = starts, run](
               unsigned i, std::int64_t index, Loaded loaded) {
      values[i] = loaded.key;
      if (starts != nullptr) starts[run + i] = index;
    };
  }
  __device__ void finish(std::int64_t count) const { *job.count = count; }
};

struct DescribeRuns {
  array::Unique job;
  const std::int64_t* starts;
  const std::int64_t* sources;

  __device__ void operator()(std::int64_t i) const {
    const array::Segments runs{{1, job.size, 1}, starts + 1, *job.count - 1};
    if (job.inverse != nullptr) job.inverse[sources[i]] = runs.segment_of(i);
    if (i >= runs.count()) return;
    if (job.counts != nullptr) job.counts[i] = runs.start(i + 1) - starts[i];
    if (job.first_indices != nullptr) job.first_indices[i] = sources[starts[i]];
  }
};

}  // namespace

void run(Stream stream, const array::Compress& job) {
  array::with_width(job.element_bytes, [&]<class Word>(Word) {
    compact<sizeof(Word) == 8 ? 12 : 20>(stream, Masked<Word>{job}, job.size);
  });
}

void run(Stream stream, const array::Take& job) { for_each_index(stream, job.size(), TakeAt{job}); }

void find_segments(Stream stream, const array::Segments& segments, const std::int64_t* sources,
                   std::uint32_t* found) {
  for_each_index(stream, segments.lines.length, FindSegment{segments, sources, found});
}

void gather(Stream stream, const array::Lines& rows, const std::int64_t* sources, std::size_t bytes,
            const void* from, void* to) {
  for_each_index(stream, rows.size(), Gather{rows.length, sources, bytes, from, to});
}

void run(Stream stream, const array::Unique& job) {
  const bool needs_starts = job.needs_sources() || job.counts != nullptr;
  const Scratch<std::int64_t> sources(stream, job.needs_sources() ? job.size : 0, "sorting");
  array::with_width(job.dtype.bits / 8, [&]<class Key>(Key) {
    const Scratch<Key> sorted(stream, job.size, "sorting");
    run(stream, array::Sort{{{1, job.size, 1}},
                            job.dtype,
                            false,
                            job.in,
                            sorted.data(),
                            job.needs_sources() ? sizeof(std::int64_t) : 0,
                            nullptr,
                            sources.data()});
    const Scratch<std::int64_t> starts(stream, needs_starts ? job.size : 0, "finding the runs");
    const auto order = array::Order<Key>::for_sorting(job.dtype, false);
    compact<8>(stream, RunStarts<Key>{job, order, sorted.data(), starts.data()}, job.size);
    if (needs_starts)
      for_each_index(stream, job.size, DescribeRuns{job, starts.data(), sources.data()});
  });
}

}  // namespace cuseal::cuda
