#include "cpu/plot/plot.hpp"

#include "core/os/memory.hpp"
#include "core/os/threads.hpp"
#include "cpu/chunks.hpp"
#include "cpu/plot/kernels.hpp"
#include "cpu/vectors.hpp"

#include <algorithm>

namespace cuseal::cpu {
namespace {

const PlotKernels& kernels_for(std::size_t items) {
  const int bits = vector_bits();
  if (items == 1) return scalar_plot_kernels;
  if constexpr (most_vector_bits > 128) {
    if (bits > 128) return bits == 512 ? avx512_plot_kernels : avx2_plot_kernels;
  }
  return baseline_plot_kernels;
}

Checkpoint checkpoint_of(const Stream& stream) {
  return {[](const void* flag) { static_cast<const Cancellation*>(flag)->throw_if_requested(); },
          &stream.cancellation};
}

}  // namespace

void shabal256(const Stream& stream, const shabal::Batch& batch) {
  const PlotKernels& kernels = kernels_for(batch.count);
  // About a millisecond of work, so that a task is worth starting a thread for.
  constexpr std::size_t rounds_per_task = 4096;
  const std::size_t task_size =
      kernels.lanes * divide_up(rounds_per_task, shabal::round_count(batch.full_blocks()));

  os::share_tasks(divide_up(batch.count, task_size), stream.threads(), [&](os::Tasks& tasks) {
    while (const auto task = tasks.take()) {
      stream.cancellation.throw_if_requested();
      const shabal::Batch part = batch.slice(*task * task_size, task_size);
      for (std::size_t first = 0; first < part.count; first += kernels.lanes) {
        kernels.shabal256(part.slice(first, kernels.lanes), checkpoint_of(stream));
      }
    }
  });
}

void nonces(const Stream& stream, const poc2::Range& range) {
  const PlotKernels& kernels = kernels_for(range.count);
  os::share_tasks(divide_up(range.count, kernels.lanes), stream.threads(), [&](os::Tasks& tasks) {
    const os::Memory scratch = os::allocate(kernels.lanes * poc2::nonce_bytes, "a thread's hashes");
    while (const auto task = tasks.take()) {
      kernels.nonces(range.slice(*task * kernels.lanes, kernels.lanes), scratch.get(),
                     checkpoint_of(stream));
    }
  });
}

void hits(const Stream& stream, const poc2::Hits& hits) {
  const PlotKernels& kernels = kernels_for(hits.count);
  const Chunks chunks(static_cast<std::int64_t>(hits.count), 1 << 13);
  chunks.run(stream, [&](std::int64_t /*chunk*/, std::size_t first, std::size_t end) {
    for (; first < end; first += kernels.lanes) kernels.hits(hits.slice(first, kernels.lanes));
  });
}

void rearrange(const Stream& stream, const poc2::Rearrangement& rearrangement) {
  using Half = poc2::Piece<std::array<std::uint8_t, poc2::scoop_bytes / 2>>;
  std::visit(
      [&](const auto& job) {
        const Chunks chunks(job.cells(), Chunks::usual_length / 16);
        chunks.run(stream, [job](std::int64_t /*chunk*/, std::int64_t first, std::int64_t end) {
          for (std::int64_t cell = first; cell < end; ++cell) {
            job(cell, Half{0});
            job(cell, Half{1});
          }
        });
      },
      rearrangement);
}

std::size_t nonces_per_vector() { return kernels_for(SIZE_MAX).lanes; }

std::vector<std::uint8_t> whole_nonce(std::uint64_t account, std::uint64_t nonce) {
  std::vector<std::uint8_t> scoops(poc2::nonce_bytes);
  nonces({1, {}}, {account, nonce, 1, scoops.data(), poc2::scoop_bytes});
  return scoops;
}

}  // namespace cuseal::cpu
