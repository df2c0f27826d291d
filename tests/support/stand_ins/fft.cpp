// Runs the GPU's own tiles on the host, one thread after another between the kernel's barriers.
#include "cuda/fft/dispatch.hpp"
#include "cuda/fft/stages.hpp"
#include "cuda/fft/staging.hpp"
#include "launch.hpp"

#include <limits>
#include <vector>

namespace cuseal::cuda {
namespace {

// It mirrors transform_tiles. Each call of `each_thread` ends at a barrier.
template <class Real, bool IsWide, bool Filters>
void run_block(const Tiling<Real>& tiling, unsigned block) {
  constexpr Real garbage = std::numeric_limits<Real>::quiet_NaN();
  std::vector<fft::Complex<Real>> shared(tiling.shared_bytes / sizeof(fft::Complex<Real>),
                                         {garbage, garbage});
  const Tile<Real>& tile = tiling.tile;
  const auto each_thread = [&](const auto& act) {
    for (unsigned turn = 0; turn < tiling.threads; ++turn) {
      // Threads that need each other between two barriers fail in one of these orders.
      const unsigned thread = block % 2 == 0 ? tiling.threads - 1 - turn : turn;
      act(TileThread<Real>{tile, shared.data(), block * tile.columns, thread, tiling.threads});
    }
  };

  if (tile.loads_first())
    each_thread([](const auto& own) { TileStager<Real, Filters>{own}.load(); });
  for (int step = 0; step < tile.step_count; ++step) {
    each_thread(
        [&](const auto& own) { StageRunner<Real, IsWide, Filters>{own}.run(tile.steps[step]); });
  }
  if (tile.stores_last())
    each_thread([](const auto& own) { TileStager<Real, Filters>{own}.store(); });

  // A read stands for each prefetch, so that one outside the source is seen.
  each_thread([&](const auto& own) {
    own.for_each_prefetch([](const void* line) { (void)*static_cast<const volatile char*>(line); });
  });
}

}  // namespace

template <class Real, bool IsWide, bool Filters>
void launch_tiles(Stream stream, const Tiling<Real>& tiling) {
  const bool fits = tiling.blocks > 0 && tiling.threads <= most_tile_threads<Real>(IsWide) &&
                    tiling.shared_bytes <= most_shared_bytes(stream.device_id());
  check(fits ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE, "launching a kernel");
  launch_on_host(stream, [tiling] {
    for (unsigned block = 0; block < tiling.blocks; ++block)
      run_block<Real, IsWide, Filters>(tiling, block);
  });
}

template <class Step>
void for_each_index(Stream stream, std::int64_t count, const Step& step) {
  launch_on_host(stream, [count, step] {
    for (std::int64_t index = 0; index < count; ++index) step(index);
  });
}

template struct Fft<float>;
template struct Fft<double>;

}  // namespace cuseal::cuda
