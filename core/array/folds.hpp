// The operations that scans and reductions fold with. Each has a State, which starts as `empty`,
// takes in an element with `add`, joins a later State with `join`, and gives its `result`.
#pragma once

#include "core/array/jobs.hpp"
#include "core/array/order.hpp"

#include <cstdint>

namespace cuseal::array {

// Integers are added as unsigned ones, which wrap.
template <class Element, class Total, class Result = Total>
struct Sum {
  using In = Element;
  using State = Total;
  using Out = Result;

  [[nodiscard]] CUSEAL_INLINE State empty() const { return 0; }
  [[nodiscard]] CUSEAL_INLINE State add(State state, In element, std::int64_t /*index*/) const {
    return state + static_cast<State>(element);
  }
  [[nodiscard]] CUSEAL_INLINE State join(State first, State second) const { return first + second; }
  [[nodiscard]] CUSEAL_INLINE Out result(State state) const { return static_cast<Out>(state); }
};

template <class Bits>
struct Extreme {
  using In = Bits;
  using State = Bits;
  using Out = Bits;

  Order<Bits> order;

  [[nodiscard]] CUSEAL_INLINE State empty() const { return order.lowest(); }
  [[nodiscard]] CUSEAL_INLINE State add(State state, In element, std::int64_t /*index*/) const {
    return join(state, order.rank(element));
  }
  [[nodiscard]] CUSEAL_INLINE State join(State first, State second) const {
    return first < second ? second : first;
  }
  [[nodiscard]] CUSEAL_INLINE Out result(State state) const { return order.value_of(state); }
};

// The first index of the extreme. One State must take its elements in the order of their indices.
template <class Bits>
struct IndexOfExtreme {
  using In = Bits;
  struct State {
    Bits rank;
    std::int64_t index;
  };
  using Out = std::int64_t;

  Order<Bits> order;

  // If nothing beats it, all the elements are equal, and index 0 is right.
  [[nodiscard]] CUSEAL_INLINE State empty() const { return {0, 0}; }
  [[nodiscard]] CUSEAL_INLINE State add(State state, In element, std::int64_t index) const {
    const Bits rank = order.rank(element);
    return rank > state.rank ? State{rank, index} : state;
  }
  [[nodiscard]] CUSEAL_INLINE State join(State first, State second) const {
    const bool is_tie = first.rank == second.rank;
    return (is_tie ? second.index < first.index : second.rank > first.rank) ? second : first;
  }
  [[nodiscard]] CUSEAL_INLINE Out result(State state) const { return state.index; }
};

// Calls `body` with the Sum or the Extreme of a job. float32 is added up as `FloatTotal`.
template <class FloatTotal, class Body>
void with_fold(const Fold& job, const Body& body) {
  const bool is_narrow = job.in_dtype.bits == 32;
  if (job.operation != Operation::sum) {
    with_width(job.in_dtype.bits / 8, [&]<class Bits>(Bits) {
      body(Extreme<Bits>{Order<Bits>::for_extremes(job.in_dtype, job.operation == Operation::min)});
    });
  } else if (job.in_dtype.code == CUSEAL_FLOAT) {
    is_narrow ? body(Sum<float, FloatTotal, float>()) : body(Sum<double, double>());
  } else if (job.in_dtype.bits == job.out_dtype.bits) {
    with_width(job.in_dtype.bits / 8, [&]<class Bits>(Bits) { body(Sum<Bits, Bits>()); });
  } else if (job.in_dtype.code == CUSEAL_INT) {
    body(Sum<std::int32_t, std::uint64_t>());
  } else {
    body(Sum<std::uint32_t, std::uint64_t>());
  }
}

// As with_fold, or with the IndexOfExtreme.
template <class FloatTotal, class Body>
void with_reduction(const Fold& job, const Body& body) {
  const bool smallest = job.operation == Operation::argmin;
  if (!smallest && job.operation != Operation::argmax) return with_fold<FloatTotal>(job, body);
  with_width(job.in_dtype.bits / 8, [&]<class Bits>(Bits) {
    body(IndexOfExtreme<Bits>{Order<Bits>::for_extremes(job.in_dtype, smallest)});
  });
}

}  // namespace cuseal::array
