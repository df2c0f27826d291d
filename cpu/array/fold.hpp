// The inner loops of reductions. They add in the same order with any width of vectors.
#pragma once

#include "core/array/folds.hpp"
#include "cpu/array/vectors_x86_64.hpp"

#include <algorithm>
#include <array>
#include <type_traits>

namespace cuseal::cpu {

// Enough that no step waits for the one before.
template <class State>
inline constexpr int fold_lanes = std::max<int>(16, 64 / sizeof(State));
inline constexpr std::int64_t shortest_vector_fold = 32;

// `add(state, element)` and `join(state, state)` must keep `empty` as it is.
template <class State, class In, class Add, class Join>
State fold_in_lanes(const In* in, std::int64_t count, State empty, Add add, Join join) {
  constexpr int lanes = fold_lanes<State>;
  std::array<State, lanes> states;  // NOLINT(*-member-init)
  states.fill(empty);
  std::int64_t i = 0;
  for (; i + lanes <= count; i += lanes) {
#pragma GCC unroll 4
    for (int lane = 0; lane < lanes; ++lane) states[lane] = add(states[lane], in[i + lane]);
  }
  State state = empty;
  for (; i < count; ++i) state = add(state, in[i]);
  for (const State part : states) state = join(state, part);
  return state;
}

template <class Op>
typename Op::State fold_long(const Vectors& vectors, Op op, const typename Op::In* in, std::int64_t count) {
  return vectors.run([=](auto /*width*/) {
    return fold_in_lanes(in, count, op.empty(), [op](auto state, auto element) { return op.add(state, element, 0); },
                         [op](auto first, auto second) { return op.join(first, second); });
  });
}

// No rank is worked out in the loops. Whatever the dtype, the extreme is one of its bits' own.
template <class Bits>
Bits fold_long(const Vectors& vectors, array::Extreme<Bits> op, const Bits* in, std::int64_t count) {
  using Signed = std::make_signed_t<Bits>;
  const array::Order<Bits> order = op.order;
  return vectors.run([=](auto /*width*/) -> Bits {
    if (order.largest == order.ones) {
      const auto higher = [](Signed a, Signed b) { return a > b ? a : b; };
      const Bits flip = order.zero ^ order.top_bit;
      const auto add = [=](Signed state, Bits bits) { return higher(state, bits ^ flip); };
      return fold_in_lanes<Signed>(in, count, order.top_bit, add, higher) ^ order.top_bit;
    }
    Signed most_positive = in[0];
    Bits highest = in[0];
    Bits lowest = in[0];
    for (std::int64_t i = 0; i < count; ++i) {
      most_positive = std::max<Signed>(most_positive, in[i]);
      highest = std::max(highest, in[i]);
      lowest = std::min(lowest, in[i]);
    }
    return std::max({order.rank(most_positive), order.rank(highest), order.rank(lowest)});
  });
}

// Finds the block that has the extreme, and looks for the index only there.
template <class Bits>
auto fold_long(const Vectors& vectors, array::IndexOfExtreme<Bits> op, const Bits* in, std::int64_t count) {
  constexpr std::int64_t block = 2048;
  auto state = op.empty();
  for (std::int64_t first = 0; first < count; first += block) {
    const Bits rank = fold_long(vectors, array::Extreme<Bits>{op.order}, in + first, std::min(block, count - first));
    state = op.join(state, {rank, first});
  }
  constexpr int step = 32;
  const Bits wanted = op.order.value_of(state.rank);
  const bool has_one_spelling = op.order.largest == op.order.ones || (state.rank != op.order.zero && state.rank != op.order.beyond);
  for (; has_one_spelling && state.index + step <= count; state.index += step) {
    unsigned found = 0;
#pragma GCC unroll 4
    for (int i = 0; i < step; ++i) found |= in[state.index + i] == wanted ? 1 : 0;
    if (found != 0) break;
  }
  while (state.index + 1 < count && op.order.rank(in[state.index]) != state.rank) ++state.index;
  return state;
}

// Of the elements from `first` to `end`.
template <class Op>
typename Op::State fold_row(const Vectors& vectors, Op op, const typename Op::In* row, std::int64_t first, std::int64_t end) {
  typename Op::State state = op.empty();
  if (end - first < shortest_vector_fold) {
    for (std::int64_t i = first; i < end; ++i) state = op.add(state, row[i], i);
    return state;
  }
  state = fold_long(vectors, op, row + first, end - first);
  if constexpr (array::FindsIndex<Op>) state.index += first;
  return state;
}

// The same for `width` columns, whose elements are `inner` apart.
template <class Op>
void fold_columns(const Vectors& vectors, Op op, const typename Op::In* columns, std::int64_t first, std::int64_t end, std::int64_t inner, int width, typename Op::State* states) {
  using State = typename Op::State;
  std::fill_n(states, width, op.empty());
  const auto fold_with = [=](auto add) {
    std::int64_t i = first;
    for (; i + 4 <= end; i += 4) {
      const auto* in = columns + i * inner;
#pragma GCC ivdep
      for (int column = 0; column < width; ++column) {
        State state = states[column];
        for (int row = 0; row < 4; ++row) state = add(state, in[row * inner + column], i + row);
        states[column] = state;
      }
    }
    for (; i < end; ++i) {
#pragma GCC ivdep
      for (int column = 0; column < width; ++column)
        states[column] = add(states[column], columns[i * inner + column], i);
    }
  };
  const auto add = [op](State state, auto element, std::int64_t i) { return op.add(state, element, i); };
  if constexpr (array::FindsIndex<Op>) {
    fold_with(add);
  } else {
    vectors.run([=](auto /*width*/) {
      if constexpr (std::is_same_v<Op, array::Extreme<State>>) {
        // An integer's rank is one instruction away.
        if (op.order.largest == op.order.ones)
          return fold_with([op](State state, State bits, std::int64_t /*i*/) { return op.join(state, bits ^ op.order.zero); });
      }
      fold_with(add);
    });
  }
}

// Neighbouring columns that one thread takes together.
struct Strips {
  explicit Strips(const array::Lines& lines, std::int64_t widest)
      : lines(lines), across(divide_up(lines.inner, widest)), width(divide_up(lines.inner, across)) {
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
