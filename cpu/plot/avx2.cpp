// The plot kernels in AVX2.
#include "cpu/plot/lanes.hpp"
#include "cpu/plot/paired.hpp"

namespace cuseal::cpu {

using Vector256 = std::uint32_t __attribute__((vector_size(32)));

constinit const PlotKernels avx2_plot_kernels =
    LaneKernels<PairedOps<shabal::PlainOps<Vector256>>>::table();

}  // namespace cuseal::cpu
