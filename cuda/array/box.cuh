// The part of an (outer, length, inner) array that one block takes.
#pragma once

#include "core/array/jobs.hpp"

#include <cstdint>

namespace cuseal::cuda {

// Divides by multiplying, where the dividend times the divisor is below 2^31.
class Divisor {
 public:
  explicit Divisor(int divisor) : divisor_(divisor), inverse_((1U << 31) / divisor + 1) {}

  CUSEAL_INLINE operator int() const { return divisor_; }
  [[nodiscard]] __device__ int divide(int dividend) const {
    return __umulhi(2 * dividend, inverse_);
  }

 private:
  int divisor_;
  unsigned inverse_;
};

struct Cell {
  int slab;
  int row;
  int column;
};

// Its shape is (depth, height, width), and its cells are numbered in the order of memory.
struct Box {
  int depth;
  Divisor height;
  Divisor width;

  [[nodiscard]] CUSEAL_INLINE int lines() const { return depth * width; }
  [[nodiscard]] CUSEAL_INLINE int size() const { return lines() * height; }

  [[nodiscard]] __device__ Cell cell(int number) const {
    const int row = width.divide(number);
    const int slab = height.divide(row);
    return {slab, row - slab * height, number - row * width};
  }

  // How many boxes cover the inner axis, and how many the outer.
  [[nodiscard]] unsigned across(const array::Lines& all) const {
    return divide_up<std::int64_t>(all.inner, width);
  }
  [[nodiscard]] unsigned deep(const array::Lines& all) const {
    return divide_up<std::int64_t>(all.outer, depth);
  }
};

}  // namespace cuseal::cuda
