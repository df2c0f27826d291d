// The work of a transform on the CPU.
#pragma once

#include "core/fft/jobs.hpp"
#include "core/fft/planner.hpp"
#include "cpu/stream.hpp"

namespace cuseal::cpu {

template <class Real>
struct Fft {
  static fft::Capacity capacity();
  static void run(const Stream& stream, const fft::Pass<Real>& pass);
  static void run(const Stream& stream, const fft::SweepJob<Real>& any);
};

// Transforms the columns from `first` to `end`. `tile` holds the footprint in vectors of complexes,
// and for a matrix twice.
template <class Real, int VectorBytes>
void transform_columns(const fft::Pass<Real>& pass, unsigned first, unsigned end, void* tile);

}  // namespace cuseal::cpu
