// Results whose length only the kernel knows.
#pragma once

#include "engine/operands.hpp"

namespace cuseal::engine {

// Where a kernel leaves a length. It is pageable, so the call blocks.
struct Count {
  StagedView<std::int64_t> view() {
    return StagedView<std::int64_t>(
        tensor_of("count", &value, {CUSEAL_CPU, 0}, dtype_of<std::int64_t>(), {}));
  }

  std::int64_t value = 0;
};

// If they are a small part of the array, a copy, so that the rest can be freed.
Array<void> first_of(Stream stream, Array<void> array, std::int64_t count);

// The slices of `a` that a mask of bytes chooses.
Array<void> compress_along(Stream stream, const StagedView<const void>& a, int axis,
                           const StagedView<const void>& mask);

}  // namespace cuseal::engine
