// The array primitives on either back end, inside an exported function.
#pragma once

#include "cpu/array/array.hpp"
#include "cuda/array/array.hpp"
#include "engine/backends.hpp"
#include "engine/placement.hpp"

namespace cuseal::engine {

// The axes from `first` to `end` are taken as one.
inline array::Lines lines_along(Extents shape, std::size_t first, std::size_t end) {
  array::Lines lines{1, 1, 1};
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    (axis < first ? lines.outer : axis < end ? lines.length : lines.inner) *= shape[axis];
  // Lines of one element are rows, wherever they lie.
  return lines.length == 1 ? array::Lines{lines.count(), 1, 1} : lines;
}

// `make_job` is given the Placement, for the addresses of its tensors.
template <class MakeJob>
void run_array_job(Stream stream, const MakeJob& make_job) {
  Placement place(stream);
  const auto job = make_job(place);
  if (stream.is_cpu()) return cpu::run(cpu_stream_of(stream), job);
  with_cuda([&] { cuda::run(stream, job); });
  place.finish();
}

}  // namespace cuseal::engine
