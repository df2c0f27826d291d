// Reductions over any axes of any layout.
#pragma once

#include "core/array/jobs.hpp"
#include "engine/operands.hpp"

namespace cuseal::engine {

// What the kernels are asked, for results of `dtype` from elements of another.
struct Folding {
  Folding(array::Operation asked, cuseal_dtype elements, cuseal_dtype dtype);

  array::Operation operation;
  cuseal_dtype in_dtype;  // The elements are converted to it first.
};

// An index counts through `axes` in their order. `out` has the other axes, and these too if their
// extent there is 1. `initial` has no dimensions, and may be NULL.
void reduce(Stream stream, array::Operation operation, const Tensor& input, const PerAxis& axes,
            const Tensor* initial, Output& out);

}  // namespace cuseal::engine
