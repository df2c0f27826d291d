#include "cpu/fft/fft.hpp"

#include "core/os/memory.hpp"
#include "cpu/chunks.hpp"
#include "cpu/vectors.hpp"

namespace cuseal::cpu {
namespace {

constexpr int widest_vector = std::min(most_vector_bits / 8, 32);
constexpr std::int64_t points_per_task = 1 << 16;

}  // namespace

// A tile of the longest row takes 512 KiB, which suits the second level of the cache.
template <class Real>
fft::Capacity Fft<Real>::capacity() {
  return {.longest_row = 8192,
          .longest_column = 4096,
          .fewest_lines = widest_vector / sizeof(Real) / 2,
          .unrolled_primes = 0,
          .has_wide_radices = false,
          .roomy_row = 4096,
          .roomy_column = 255,
          .colliding_span = 32,
          .trip_cost = 90};
}

template <class Real>
void Fft<Real>::run(const Stream& stream, const fft::Pass<Real>& pass) {
  const auto kernel =
      vector_bits() >= 256 ? transform_columns<Real, widest_vector> : transform_columns<Real, 16>;
  constexpr std::int64_t lanes = widest_vector / sizeof(Real);
  const Chunks chunks(pass.columns(),
                      divide_up(points_per_task, lanes * pass.schedule.length) * lanes);
  chunks.run(stream, [&](std::int64_t, std::int64_t first, std::int64_t end) {
    const unsigned halves = pass.schedule.stages[pass.schedule.count - 1].has_matrix() ? 2 : 1;
    const os::Memory tile =
        os::allocate(halves * pass.schedule.footprint() * 2 * widest_vector, "a tile");
    kernel(pass, first, end, tile.get());
  });
}

template <class Real>
void Fft<Real>::run(const Stream& stream, const fft::SweepJob<Real>& any) {
  const auto sweep = [&](const auto& job) {
    Chunks(job.size()).run(stream, [job](std::int64_t, std::int64_t first, std::int64_t end) {
      unsigned inner = first % job.inner;
      unsigned item = first / job.inner % job.items;
      unsigned outer = first / job.inner / job.items;
      for (; first < end; ++first) {
        job(outer, item, inner);
        if (++inner < job.inner) continue;
        inner = 0;
        if (++item < job.items) continue;
        item = 0;
        ++outer;
      }
    });
  };
  std::visit(sweep, any);
}

template struct Fft<float>;
template struct Fft<double>;

}  // namespace cuseal::cpu
