// The operations that scans and reductions fold with. Each has a State, which starts as `empty`,
// takes in an element with `add`, and joins another State with `join`, in either order.
// `with_result` calls its argument with the function that turns a State into a result.
#pragma once

#include "core/array/jobs.hpp"
#include "core/array/order.hpp"
#include "core/half.hpp"

#include <cstdint>
#include <type_traits>

namespace cuseal::array {

template <class Out>
struct Cast {
  template <class State>
  CUSEAL_INLINE Out operator()(State state) const {
    return static_cast<Out>(state);
  }
};

// Integers are added as unsigned ones, which wrap. The result is at least as wide as an element.
template <class Bits, class Total>
struct IntegerSum {
  using In = Bits;
  using State = Total;

  Bits sign;  // That bit, or 0.
  bool is_bool;
  std::uint8_t out_bits;

  [[nodiscard]] CUSEAL_INLINE State empty() const { return 0; }
  [[nodiscard]] CUSEAL_INLINE State add(State state, In element, std::int64_t /*index*/) const {
    if constexpr (sizeof(In) == sizeof(State)) return state + element;
    if (sizeof(In) == 1 && is_bool) element = element != 0 ? 1 : 0;
    return state + static_cast<State>(element ^ sign) - sign;
  }
  [[nodiscard]] CUSEAL_INLINE State join(State first, State second) const { return first + second; }
  [[nodiscard]] CUSEAL_INLINE State of_result(std::uint64_t bits) const { return bits; }

  template <class Body>
  CUSEAL_INLINE void with_result(const Body& body) const {
    if constexpr (sizeof(In) == 1) {
      if (out_bits == 8) return body(Cast<std::uint8_t>());
    }
    if constexpr (sizeof(In) <= 2) {
      if (out_bits == 16) return body(Cast<std::uint16_t>());
      if (out_bits == 32) return body(Cast<std::uint32_t>());
    }
    body(Cast<Total>());
  }
};

// An Element of uint16_t is a float16 or a bfloat16, whose result is that again or a float32.
template <class Element, class Total>
struct FloatSum {
  using In = Element;
  using State = Total;
  static constexpr bool is_half = sizeof(In) == 2;

  State zero;
  bool is_bfloat;
  std::uint8_t out_bits;

  [[nodiscard]] CUSEAL_INLINE State empty() const { return zero; }
  [[nodiscard]] CUSEAL_INLINE State add(State state, In element, std::int64_t /*index*/) const {
    if constexpr (is_half) return state + from_half(element);
    return state + element;
  }
  [[nodiscard]] CUSEAL_INLINE State join(State first, State second) const { return first + second; }
  [[nodiscard]] CUSEAL_INLINE State of_result(std::uint64_t bits) const {
    if (out_bits == 16) return from_half(bits);
    return out_bits == 32 ? with_bits_of<float>(static_cast<std::uint32_t>(bits))
                          : with_bits_of<double>(bits);
  }

  template <class Body>
  CUSEAL_INLINE void with_result(const Body& body) const {
    if constexpr (is_half) {
      out_bits == 16 ? body(ToHalf{is_bfloat}) : body(Cast<float>());
    } else if constexpr (sizeof(In) < sizeof(Total)) {
      out_bits == 32 ? body(Cast<float>()) : body(Cast<Total>());
    } else {
      body(Cast<Total>());
    }
  }

 private:
  struct ToHalf {
    bool is_bfloat;

    CUSEAL_INLINE std::uint16_t operator()(float number) const {
      return is_bfloat ? to_bfloat16(number) : to_float16(number);
    }
  };

  [[nodiscard]] CUSEAL_INLINE float from_half(std::uint16_t bits) const {
    return is_bfloat ? from_bfloat16(bits) : from_float16(bits);
  }
};

template <class Bits, class Ranking = Order<Bits>>
struct Extreme {
  using In = Bits;
  using State = Bits;

  Ranking order;

  [[nodiscard]] CUSEAL_INLINE State empty() const { return order.lowest(); }
  [[nodiscard]] CUSEAL_INLINE State add(State state, In element, std::int64_t /*index*/) const {
    return join(state, order.rank(element));
  }
  [[nodiscard]] CUSEAL_INLINE State join(State first, State second) const {
    return first < second ? second : first;
  }
  [[nodiscard]] CUSEAL_INLINE State of_result(std::uint64_t bits) const { return order.rank(bits); }

  template <class Body>
  CUSEAL_INLINE void with_result(const Body& body) const {
    body([order = order](State state) { return order.value_of(state); });
  }
};

template <class Bits, class Index>
struct RankAt {
  Bits rank;
  Index index;
};

// The first index of the extreme. One State must take its elements in the order of their indices.
template <class Bits, class Index = std::int64_t, class Ranking = Order<Bits>>
struct IndexOfExtreme {
  using In = Bits;
  using State = RankAt<Bits, Index>;

  Ranking order;

  // If nothing beats it, all the elements are equal, and index 0 is right.
  [[nodiscard]] CUSEAL_INLINE State empty() const { return {0, 0}; }
  [[nodiscard]] CUSEAL_INLINE State add(State state, In element, Index index) const {
    const Bits rank = order.rank(element);
    return {rank > state.rank ? rank : state.rank, rank > state.rank ? index : state.index};
  }
  [[nodiscard]] CUSEAL_INLINE State join(State first, State second) const {
    const bool wins =
        (second.rank > first.rank) | ((second.rank == first.rank) & (second.index < first.index));
    return {wins ? second.rank : first.rank, wins ? second.index : first.index};
  }

  template <class Body>
  CUSEAL_INLINE void with_result(const Body& body) const {
    body([](State state) { return state.index; });
  }
};

template <class Op>
concept FindsIndex = requires(typename Op::State state) { state.index; };

// Calls `body` with an operation whose `add` is that of `op`, and as quick as it can be.
template <class Op, class Body>
CUSEAL_INLINE void with_quickest_add(const Op& op, const Body& body) {
  using Bits = typename Op::In;
  if constexpr (sizeof(Bits) < 4 || !requires { op.order; }) {
    body(op);
  } else if constexpr (FindsIndex<Op>) {
    using Index = decltype(Op::State::index);
    op.order.with_quickest(
        [&]<class Ranking>(Ranking order) { body(IndexOfExtreme<Bits, Index, Ranking>{order}); });
  } else {
    op.order.with_quickest(
        [&]<class Ranking>(Ranking order) { body(Extreme<Bits, Ranking>{order}); });
  }
}

// Writes the results of `count` lines of a reduction.
template <class Op>
CUSEAL_INLINE void finish(Op op, const Reduce& job, std::int64_t first_line,
                          const typename Op::State* states, std::int64_t count = 1) {
  op.with_result([&](auto result) {
    auto* const out = static_cast<decltype(result(*states))*>(job.out) + first_line;
    if constexpr (!FindsIndex<Op>) {
      if (job.initial.is_given) {
        std::uint64_t bits = job.initial.bits;
        if (job.initial.address != nullptr) std::memcpy(&bits, job.initial.address, sizeof *out);
        for (std::int64_t i = 0; i < count; ++i)
          out[i] = result(op.join(states[i], op.of_result(bits)));
        return;
      }
    }
    for (std::int64_t i = 0; i < count; ++i) out[i] = result(states[i]);
  });
}

// Whether a sum needs no conversion of its elements first.
inline bool can_sum(cuseal_dtype in, cuseal_dtype out) {
  if (out.code == CUSEAL_BOOL || is_float(in) != is_float(out)) return false;
  if (!is_float(in)) return out.bits >= in.bits;
  return out.bits == 2 * in.bits || (out.bits == in.bits && out.code == in.code);
}

// Calls `body` with the operation of a job. Floats are added up in `FloatTotal` at least.
// Only a sum that starts from a negative `zero` can end in one.
template <class FloatTotal, class Body>
void with_fold(const Fold& job, const Body& body, float zero = 0) {
  const cuseal_dtype in = job.in_dtype;
  const std::uint8_t out_bits = job.out_dtype.bits;
  if (job.operation != Operation::sum) {
    with_width(in.bits / 8, [&]<class Bits>(Bits) {
      body(Extreme<Bits>{
          Order<Bits>::for_extremes(in, job.operation == Operation::min).with_signed_zeros()});
    });
  } else if (is_float(in)) {
    if (in.bits == 16)
      return body(FloatSum<std::uint16_t, FloatTotal>{zero, in.code == CUSEAL_BFLOAT, out_bits});
    if (in.bits == 64) return body(FloatSum<double, double>{zero, false, out_bits});
    if (out_bits == 64) return body(FloatSum<float, double>{zero, false, out_bits});
    body(FloatSum<float, FloatTotal>{zero, false, out_bits});
  } else if (in.bits == 32 && out_bits == 32) {
    body(IntegerSum<std::uint32_t, std::uint32_t>{0, false, out_bits});
  } else {
    with_width(in.bits / 8, [&]<class Bits>(Bits) {
      const Bits sign = in.code == CUSEAL_INT ? Order<Bits>::top_bit : 0;
      body(IntegerSum<Bits, std::uint64_t>{sign, in.code == CUSEAL_BOOL, out_bits});
    });
  }
}

template <class FloatTotal, class Body>
void with_scan(const Scan& job, const Body& body) {
  with_fold<FloatTotal>(job, body, job.exclusive ? 0.0F : -0.0F);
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
