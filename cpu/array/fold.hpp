// The inner loops of reductions. They add in the same order with any width of vectors.
#pragma once

#include "core/array/folds.hpp"
#include "cpu/array/vectors.hpp"

#include <algorithm>
#include <array>
#include <type_traits>
#include <utility>

namespace cuseal::cpu {

inline constexpr std::int64_t shortest_vector_fold = 32;

// A sum, in enough lanes that no step waits for the one before.
template <class Op>
typename Op::State fold_long(const Vectors& vectors, Op op, const typename Op::In* in,
                             std::int64_t count) {
  return vectors.run([op, in, count](auto /*width*/) {
    constexpr int lanes = std::max<int>(16, 32 / sizeof *in);
    std::array<typename Op::State, lanes> states;  // NOLINT(*-member-init)
    states.fill(op.empty());
    std::int64_t i = 0;
    for (; i + lanes <= count; i += lanes) {
#pragma GCC unroll 8
      for (int lane = 0; lane < lanes; ++lane) states[lane] = op.add(states[lane], in[i + lane], 0);
    }
    typename Op::State state = op.empty();
    for (; i < count; ++i) state = op.add(state, in[i], 0);
    for (const auto part : states) state = op.join(state, part);
    return state;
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

// The highest rank among those extremes. There must be a vector's worth of elements.
template <int Bytes, class... Extremes, class Bits>
Bits highest_rank(array::Order<Bits> order, const Bits* in, std::int64_t count) {
  constexpr int lanes = Bytes / sizeof(Bits);
  const auto fold = [&](Extremes&&... extremes) {
    std::int64_t first = 0;
    for (; first + 2 * lanes <= count; first += 2 * lanes)
      ((extremes.take(0, in + first), extremes.take(1, in + first + lanes)), ...);
    if (first + lanes < count) (extremes.take(0, in + first), ...);
    return std::max({order.rank(extremes.result())...});
  };
  // Seeing an element twice does no harm, which spares a loop over the last few.
  return fold(Extremes(in + count - lanes)...);
}

// No rank is worked out in the loop. A float's extreme is the most positive, the most negative or
// the nearest to zero, where a NaN counts as furthest from it.
template <class Bits>
Bits fold_long(const Vectors& vectors, array::Extreme<Bits> op, const Bits* in,
               std::int64_t count) {
  return vectors.run([order = op.order, in, count]<class Width>(Width) -> Bits {
    constexpr int bytes = Width::bytes;
    using Signed = std::make_signed_t<Bits>;
    using HighestSigned = RunningExtreme<Signed, true, bytes>;
    using LowestSigned = RunningExtreme<Signed, false, bytes>;
    using Highest = RunningExtreme<Bits, true, bytes>;
    using Lowest = RunningExtreme<Bits, false, bytes>;
    constexpr Bits top = array::Order<Bits>::top_bit;
    if (!order.is_of_integers())
      return highest_rank<bytes, HighestSigned, Highest, Lowest>(order, in, count);
    if (order.zero == top) return highest_rank<bytes, HighestSigned>(order, in, count);
    if (order.zero == top - 1) return highest_rank<bytes, LowestSigned>(order, in, count);
    return order.zero == 0 ? highest_rank<bytes, Highest>(order, in, count)
                           : highest_rank<bytes, Lowest>(order, in, count);
  });
}

// Finds the block that has the extreme, and looks for the index only there.
template <class Bits>
auto fold_long(const Vectors& vectors, array::IndexOfExtreme<Bits> op, const Bits* in,
               std::int64_t count) {
  constexpr std::int64_t block = 2048;
  auto state = op.empty();
  for (std::int64_t first = 0; first < count; first += block) {
    const std::int64_t start = std::min(first, count - shortest_vector_fold);
    const Bits rank = fold_long(vectors, array::Extreme<Bits>{op.order}, in + start,
                                std::min(block, count - start));
    state = op.join(state, {rank, start});
  }
  const Bits wanted = op.order.value_of(state.rank);
  if (!op.order.is_of_integers() &&
      (state.rank == op.order.zero || state.rank == op.order.beyond)) {
    while (state.index + 1 < count && op.order.rank(in[state.index]) != state.rank) ++state.index;
    return state;
  }
  state.index = vectors.run([=]<class Width>(Width) {
    constexpr int step = Width::bytes / sizeof(Bits);
    std::int64_t first = state.index;
    while (first + 4 * step <= count && Width::template find<4>(in + first, wanted) == step)
      first += 4 * step;
    for (;; first += step) {
      first = std::min(first, count - step);
      const int lane = Width::template find<1>(in + first, wanted);
      if (lane < step || first + step == count) return first + std::min(lane, step - 1);
    }
  });
  return state;
}

// Of `count` rows, which are `length` apart, from element `first` to `end`.
template <class Op>
void fold_rows(const Vectors& vectors, Op op, const typename Op::In* rows, std::int64_t first,
               std::int64_t end, std::int64_t length, int count, typename Op::State* states) {
  if (end - first >= shortest_vector_fold) {
    for (int row = 0; row < count; ++row) {
      states[row] = fold_long(vectors, op, rows + row * length + first, end - first);
      if constexpr (array::FindsIndex<Op>) states[row].index += first;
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
