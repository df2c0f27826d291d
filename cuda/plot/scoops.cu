// The kernels that take a scoop at a time: hits, and the rearrangements.
#include "cuda/plot/ops.cuh"
#include "cuda/plot/plot.hpp"
#include "cuda/runtime/launch.cuh"

#include <cuseal/kit/driver.hpp>

namespace cuseal::cuda {
namespace {

// Aligned, so that it is loaded and stored 16 bytes at a time.
template <class Words>
struct alignas(plot_alignment) Aligned : Words {};

struct HitStep {
  poc2::Hits hits;

  __device__ void operator()(std::int64_t index) const {
    const auto gensig = *reinterpret_cast<const Aligned<Digest>*>(hits.gensig);
    const auto scoop = reinterpret_cast<const Aligned<Block>*>(hits.scoops)[index];
    const auto [low, high] = poc2::hit_of<ShabalOps>(gensig, scoop);
    hits.out[index] = std::uint64_t{high} << 32 | low;
  }
};

using Piece = poc2::Piece<Aligned<std::array<std::uint32_t, 4>>>;

template <class Job>
struct PieceStep {
  Job job;

  __device__ void operator()(std::int64_t index) const {
    job(index / Piece::per_scoop, Piece{static_cast<int>(index % Piece::per_scoop)});
  }
};

}  // namespace

void hits(Stream stream, const poc2::Hits& hits) {
  for_each_index(stream, static_cast<std::int64_t>(hits.count), HitStep{hits});
  check(cudaGetLastError(), "launching a kernel");
}

void rearrange(Stream stream, const poc2::Rearrangement& rearrangement) {
  std::visit(
      [&]<class Job>(const Job& job) {
        for_each_index(stream, job.cells() * Piece::per_scoop, PieceStep<Job>{job});
      },
      rearrangement);
}

}  // namespace cuseal::cuda
