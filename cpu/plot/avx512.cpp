// The plot kernels in AVX-512, where a rotation and any logic of three inputs are one instruction.
#include "cpu/plot/lanes.hpp"
#include "cpu/plot/paired.hpp"

#include <immintrin.h>

namespace cuseal::cpu {
namespace {

using Vector512 = std::uint32_t __attribute__((vector_size(64)));

struct Avx512 {
  using Word = Vector512;

  template <int Table>
  static CUSEAL_INLINE Word logic(Word x, Word y, Word z) {
    return Word(_mm512_ternarylogic_epi32(__m512i(x), __m512i(y), __m512i(z), Table));
  }
};

}  // namespace

constinit const PlotKernels avx512_plot_kernels =
    LaneKernels<PairedOps<shabal::TernaryOps<Avx512>>>::table();

}  // namespace cuseal::cpu
