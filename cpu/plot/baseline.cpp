// The plot kernels for every processor, in SSE2 or NEON.
#include "cpu/plot/lanes.hpp"
#include "cpu/plot/paired.hpp"

namespace cuseal::cpu {

using Vector128 = std::uint32_t __attribute__((vector_size(16)));

constinit const PlotKernels scalar_plot_kernels =
    LaneKernels<shabal::PlainOps<std::uint32_t>>::table();
constinit const PlotKernels baseline_plot_kernels =
    LaneKernels<PairedOps<shabal::PlainOps<Vector128>>>::table();

}  // namespace cuseal::cpu
