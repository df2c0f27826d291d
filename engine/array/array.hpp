// The array primitives on either back end, inside an exported function.
#pragma once

#include "cpu/array/array.hpp"
#include "cuda/array/array.hpp"
#include "engine/backends.hpp"
#include "engine/placement.hpp"

namespace cuseal::engine {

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
