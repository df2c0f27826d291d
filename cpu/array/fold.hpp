// The inner loops of reductions. They add in the same order with any width of vectors.
#pragma once

#include "core/array/folds.hpp"
#include "cpu/array/vectors.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <type_traits>
#include <utility>

namespace cuseal::cpu {

inline constexpr std::int64_t shortest_vector_fold = 32;

// Runs of `length` elements, which start `pitch` apart.
template <class In>
struct Runs {
  const In* first;
  std::int64_t length;
  std::int64_t pitch;
  int count;

  [[nodiscard]] const In* operator[](int run) const { return first + run * pitch; }
};

// A sum, in enough lanes that no step waits for the one before.
template <class Op>
void fold_runs(const Vectors& vectors, Op op, Runs<typename Op::In> runs,
               typename Op::State* states) {
  vectors.run([=](auto /*width*/) {
    constexpr int lanes = std::max<int>(16, 32 / sizeof(typename Op::In));
    for (int run = 0; run < runs.count; ++run) {
      const auto* const in = runs[run];
      std::array<typename Op::State, lanes> parts;  // NOLINT(*-member-init)
      parts.fill(op.empty());
      std::int64_t i = 0;
      for (; i + lanes <= runs.length; i += lanes) {
#pragma GCC unroll 8
        for (int lane = 0; lane < lanes; ++lane) parts[lane] = op.add(parts[lane], in[i + lane], 0);
      }
      typename Op::State state = op.empty();
      for (; i < runs.length; ++i) state = op.add(state, in[i], 0);
      for (const auto part : parts) state = op.join(state, part);
      states[run] = state;
    }
  });
}

// The highest or the lowest of the elements, read as a Word. It starts from a vector of them.
template <class Word, bool IsHighest, int Bytes>
struct RunningExtreme {
  using Words = Vector<Word, Bytes>;

  explicit RunningExtreme(const void* from) : chains{Words::at(from), Words::at(from)} {}

  void take(int chain, const void* from) {
    chains[chain] = chains[chain].template extreme<IsHighest>(Words::at(from));
  }
  [[nodiscard]] Word result() const {
    return chains[0].template extreme<IsHighest>(chains[1]).template extreme_lane<IsHighest>();
  }

  std::array<Words, 2> chains;
};

// Each run's highest rank among those extremes. A run must have a vector's worth of elements.
template <int Bytes, class... Extremes, class Bits, class Ranking>
void highest_ranks(Ranking order, Runs<Bits> runs, Bits* ranks) {
  constexpr int lanes = Bytes / sizeof(Bits);
  constexpr int bytes_ahead = 2048;
  for (int run = 0; run < runs.count; ++run) {
    const Bits* const in = runs[run];
    const auto fold = [&](Extremes&&... extremes) {
      std::int64_t first = 0;
      for (; first + 2 * lanes <= runs.length; first += 2 * lanes) {
        // The processor's own prefetching stops at each page, and at the end of each run.
        for (int line = 0; line < 2 * Bytes; line += cache_line)
          __builtin_prefetch(reinterpret_cast<const char*>(in + first) + bytes_ahead + line);
        ((extremes.take(0, in + first), extremes.take(1, in + first + lanes)), ...);
      }
      if (first + lanes < runs.length) (extremes.take(0, in + first), ...);
      return std::max({order.rank(extremes.result())...});
    };
    // Seeing an element twice does no harm, which spares a loop over the last few.
    ranks[run] = fold(Extremes(in + runs.length - lanes)...);
  }
}

// No rank is worked out in the loop. A float's extreme is the most positive, the most negative or
// the nearest to zero, where a NaN counts as furthest from it.
template <class Bits>
void fold_runs(const Vectors& vectors, array::Extreme<Bits> op, Runs<Bits> runs, Bits* ranks) {
  const auto fold = [order = op.order, runs, ranks]<class Width>(Width) {
    constexpr int bytes = Width::bytes;
    using Signed = std::make_signed_t<Bits>;
    using HighestSigned = RunningExtreme<Signed, true, bytes>;
    using LowestSigned = RunningExtreme<Signed, false, bytes>;
    using Highest = RunningExtreme<Bits, true, bytes>;
    using Lowest = RunningExtreme<Bits, false, bytes>;
    if (!order.is_of_integers())
      return highest_ranks<bytes, HighestSigned, Highest, Lowest>(order, runs, ranks);
    constexpr Bits top = array::Order<Bits>::top_bit;
    const array::IntegerOrder<Bits> quick{order.zero};
    if (order.zero == top) return highest_ranks<bytes, HighestSigned>(quick, runs, ranks);
    if (order.zero == top - 1) return highest_ranks<bytes, LowestSigned>(quick, runs, ranks);
    order.zero == 0 ? highest_ranks<bytes, Highest>(quick, runs, ranks)
                    : highest_ranks<bytes, Lowest>(quick, runs, ranks);
  };
  // AVX-512's foundation has no narrower lanes.
  if constexpr (sizeof(Bits) >= 4) {
    vectors.choose([&]<class Width>(Width) { Width::run(fold); });
  } else {
    vectors.run(fold);
  }
}

// Where the first `Count` vectors with `wanted` start. It looks at all, since an early exit would
// be mispredicted.
template <class Width, int Count, class Bits>
const Bits* first_vectors_with(Bits wanted, const Bits* first, const Bits* end) {
  constexpr int step = Count * Width::bytes / sizeof(Bits);
  const Bits* found = first;
  const auto look_at = [&](const Bits* start) {
    const bool is_there = Width::template matches<Count>(start, wanted) != 0;
    found = __builtin_expect_with_probability(is_there, 1, 0.5) ? start : found;
  };
  for (; end - first > step; end -= step) look_at(end - step);
  look_at(first);
  return found;
}

// There must be a vector's worth of elements.
template <class Width, class Bits>
const Bits* find(Bits wanted, const Bits* first, const Bits* end) {
  constexpr std::int64_t lanes = Width::bytes / sizeof(Bits);
  if (end - first > 64 * lanes) {
    while (end - first >= 8 * lanes && Width::template matches<4>(first, wanted) == 0)
      first += 4 * lanes;
    end = first + std::min(end - first, 8 * lanes);
  }
  if (end - first > 4 * lanes) {
    first = first_vectors_with<Width, 4>(wanted, first, end);
    end = first + 4 * lanes;
  }
  first = first_vectors_with<Width, 1>(wanted, first, end);
  // Another thread may have changed the elements since.
  const std::uint64_t last = std::uint64_t{1} << (Width::bytes * Width::match_bits - 1);
  return first + std::countr_zero(Width::template matches<1>(first, wanted) | last) /
                     (Width::match_bits * sizeof(Bits));
}

// Finds where each run first has its rank.
template <class Bits>
void find_ranks(const Vectors& vectors, array::Order<Bits> order, Runs<Bits> runs,
                const Bits* ranks, array::RankAt<Bits, std::int64_t>* states) {
  vectors.run([=]<class Width>(Width) {
    for (int run = 0; run < runs.count; ++run) {
      const Bits rank = ranks[run];
      const Bits* const in = runs[run];
      std::int64_t index = 0;
      if (order.is_of_integers() || (rank != order.zero && rank != order.beyond)) {
        const Bits wanted = order.is_of_integers() ? rank ^ order.zero : order.value_of(rank);
        index = find<Width>(wanted, in, in + runs.length) - in;
      } else {
        while (index + 1 < runs.length && order.rank(in[index]) != rank) ++index;
      }
      states[run] = {rank, index};
    }
  });
}

// Finds the extreme first, and then its index, in no more elements than the cache still holds.
template <class Bits>
void fold_runs(const Vectors& vectors, array::IndexOfExtreme<Bits> op, Runs<Bits> runs,
               array::RankAt<Bits, std::int64_t>* states) {
  constexpr std::int64_t block = 4096;
  const array::Extreme<Bits> extreme{op.order};
  std::array<Bits, block / shortest_vector_fold> ranks;  // NOLINT(*-member-init)
  if (runs.length <= block) {
    for (int run = 0, most = block / runs.length; run < runs.count; run += most) {
      const Runs<Bits> some{runs[run], runs.length, runs.pitch, std::min(most, runs.count - run)};
      fold_runs(vectors, extreme, some, ranks.data());
      find_ranks(vectors, op.order, some, ranks.data(), states + run);
    }
    return;
  }
  // A long run is searched only in the block that has its extreme. The last block overlaps.
  const std::int64_t length = divide_up(runs.length, divide_up(runs.length, block));
  for (int run = 0; run < runs.count; ++run) {
    auto best = op.empty();
    for (std::int64_t first = 0; first < runs.length; first += length) {
      const std::int64_t start = std::min(first, runs.length - length);
      fold_runs(vectors, extreme, Runs<Bits>{runs[run] + start, length, 0, 1}, ranks.data());
      best = op.join(best, {ranks[0], start});
    }
    find_ranks(vectors, op.order, Runs<Bits>{runs[run] + best.index, length, 0, 1}, &best.rank,
               states + run);
    states[run].index += best.index;
  }
}

// Of `count` rows, which are `length` apart, from element `first` to `end`.
template <class Op>
void fold_rows(const Vectors& vectors, Op op, const typename Op::In* rows, std::int64_t first,
               std::int64_t end, std::int64_t length, int count, typename Op::State* states) {
  if (end - first >= shortest_vector_fold) {
    fold_runs(vectors, op, Runs<typename Op::In>{rows + first, end - first, length, count}, states);
    if constexpr (array::FindsIndex<Op>) {
      for (int row = 0; row < count; ++row) states[row].index += first;
    }
    return;
  }
  array::with_quickest_add(op, [=](auto quick) {
    for (int row = 0; row < count; ++row) {
      typename Op::State state = op.empty();
      for (std::int64_t i = first; i < end; ++i)
        state = quick.add(state, rows[row * length + i], i);
      states[row] = state;
    }
  });
}

inline constexpr int widest_fold = 2048;

// Of `height` rows of `width` columns, whose elements are `pitch` apart.
template <class Op>
void fold_wide(const Vectors& vectors, Op op, const typename Op::In* in, int height,
               std::int64_t pitch, int width, typename Op::State* states) {
  using State = typename Op::State;
  vectors.run([=](auto /*width*/) {
    std::fill_n(states, width, op.empty());
    array::with_quickest_add(op, [=](auto quick) {
      // Four rows at a time spare the States most of their loads and stores.
      const auto take = [=]<int... Row>(const auto* rows, std::integer_sequence<int, Row...>) {
        CUSEAL_INDEPENDENT_STEPS
        for (std::int64_t column = 0; column < width; ++column) {
          State state = states[column];
          ((state = quick.add(state, rows[Row * pitch + column], 0)), ...);
          states[column] = state;
        }
      };
      int row = 0;
      for (; row + 4 <= height; row += 4)
        take(in + row * pitch, std::make_integer_sequence<int, 4>());
      for (; row < height; ++row) take(in + row * pitch, std::make_integer_sequence<int, 1>());
    });
  });
}

// Vectors need the ranks apart from the indices.
template <class Bits>
void fold_wide(const Vectors& vectors, array::IndexOfExtreme<Bits> op, const Bits* in, int height,
               std::int64_t pitch, int width, array::RankAt<Bits, std::int64_t>* states) {
  vectors.run([=](auto /*width*/) {
    std::array<Bits, widest_fold> ranks;  // NOLINT(*-member-init)
    std::array<int, widest_fold> rows;    // NOLINT(*-member-init)
    std::fill_n(ranks.begin(), width, 0);
    std::fill_n(rows.begin(), width, 0);
    op.order.with_quickest([&](const auto order) {
      for (int row = 0; row < height; ++row) {
        const Bits* const elements = in + row * pitch;
        CUSEAL_INDEPENDENT_STEPS
        for (std::int64_t column = 0; column < width; ++column) {
          const Bits rank = order.rank(elements[column]);
          const Bits best = ranks[column];
          rows[column] += (row - rows[column]) & -static_cast<int>(rank > best);
          ranks[column] = rank > best ? rank : best;
        }
      }
    });
    for (int column = 0; column < width; ++column) states[column] = {ranks[column], rows[column]};
  });
}

// Of `width` columns, from row `first` to `end`. A few columns are taken several rows abreast, so
// `states` must have room for `widest_fold`.
template <class Op>
void fold_columns(const Vectors& vectors, Op op, const typename Op::In* columns, std::int64_t first,
                  std::int64_t end, std::int64_t inner, int width, typename Op::State* states) {
  constexpr int enough = 256;
  const int abreast = width == inner && end - first >= 4 * enough ? std::max(enough / width, 1) : 1;
  const int height = (end - first) / abreast;
  fold_wide(vectors, op, columns + first * inner, height, abreast * inner, abreast * width, states);
  if constexpr (array::FindsIndex<Op>) {
    for (int row = 0, i = 0; row < abreast; ++row) {
      for (int column = 0; column < width; ++column, ++i)
        states[i].index = first + states[i].index * abreast + row;
    }
  }
  for (int i = abreast * width; i-- > width;)
    states[i - width] = op.join(states[i - width], states[i]);
  for (std::int64_t row = first + height * abreast; row < end; ++row) {
    for (int column = 0; column < width; ++column)
      states[column] = op.add(states[column], columns[row * inner + column], row);
  }
}

// Neighbouring columns that one thread takes together.
struct Strips {
  explicit Strips(const array::Lines& lines, std::int64_t widest)
      : lines(lines),
        across(divide_up(lines.inner, widest)),
        width(divide_up(lines.inner, across)) {
    across = divide_up(lines.inner, width);
  }

  struct Strip {
    std::int64_t line;   // The first.
    std::int64_t start;  // Of that line.
    int width;
  };

  [[nodiscard]] std::int64_t count() const { return lines.outer * across; }
  [[nodiscard]] Strip at(std::int64_t index) const {
    const std::int64_t slab = across == 1 ? index : index / across;
    const std::int64_t left = (index - slab * across) * width;
    return {slab * lines.inner + left, slab * lines.length * lines.inner + left,
            static_cast<int>(std::min(width, lines.inner - left))};
  }

  array::Lines lines;
  std::int64_t across;
  std::int64_t width;
};

}  // namespace cuseal::cpu
