// for (const auto i : c10::irange(count))
#pragma once

namespace c10 {

template <class Integer>
struct integer_range {
  struct Iterator {
    constexpr Integer operator*() const { return value; }
    constexpr void operator++() { ++value; }
    // A range whose end comes first is empty.
    constexpr bool operator!=(Iterator end) const { return value < end.value; }

    Integer value;
  };

  [[nodiscard]] constexpr Iterator begin() const { return {first}; }
  [[nodiscard]] constexpr Iterator end() const { return {limit}; }

  Integer first;
  Integer limit;
};

template <class First, class Integer>
constexpr integer_range<Integer> irange(First first, Integer limit) {
  return {static_cast<Integer>(first), limit};
}

template <class Integer>
constexpr integer_range<Integer> irange(Integer limit) {
  return {0, limit};
}

}  // namespace c10
