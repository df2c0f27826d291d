// The work of a transform on a GPU. It only enqueues, and the stream's context must be current.
#pragma once

#include "core/fft/jobs.hpp"
#include "core/fft/planner.hpp"

#include <cuseal/kit/stream.hpp>

#include <cstddef>

namespace cuseal::cuda {

template <class Real>
struct Fft {
  static fft::Capacity capacity(int device_id);
  static void run(Stream stream, const fft::Pass<Real>& pass);
  static void run(Stream stream, const fft::SweepJob<Real>& any);
};

}  // namespace cuseal::cuda
