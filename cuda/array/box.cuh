// The part of an (outer, length, inner) array that one block takes.
#pragma once

#include "core/array/jobs.hpp"
#include "cuda/runtime/divisor.hpp"

#include <cstdint>

namespace cuseal::cuda {

struct Cell {
  int slab;
  int row;
  int column;
};

// Its shape is (depth, height, width), and its cells are numbered in the order of memory.
struct Box {
  int depth;
  SmallDivisor height;
  SmallDivisor width;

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
