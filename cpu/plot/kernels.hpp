// The plot kernels of one instruction set. Each call takes at most `lanes` items.
#pragma once

#include "core/plot/mining.hpp"
#include "core/plot/shabal.hpp"

#include <cstddef>

namespace cuseal::cpu {

// Called every few milliseconds; throws to stop the kernel. Being a pointer, it keeps shared inline
// code out of the files that are compiled for instructions which a processor may lack.
struct Checkpoint {
  void (*call)(const void* context);
  const void* context;
};

struct PlotKernels {
  std::size_t lanes;
  void (*shabal256)(const shabal::Batch& batch, Checkpoint checkpoint);
  // `scratch` holds `lanes` nonces, and is aligned for a vector.
  void (*nonces)(const poc2::Range& range, void* scratch, Checkpoint checkpoint);
  void (*hits)(const poc2::Hits& hits);
};

extern const PlotKernels scalar_plot_kernels;
extern const PlotKernels baseline_plot_kernels;
extern const PlotKernels avx2_plot_kernels;
extern const PlotKernels avx512_plot_kernels;

}  // namespace cuseal::cpu
