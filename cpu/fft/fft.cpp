#include "cpu/fft/fft.hpp"

#include "core/os/memory.hpp"
#include "cpu/chunks.hpp"
#include "cpu/vectors.hpp"

namespace cuseal::cpu {
namespace {

constexpr int widest_vector = 32;
constexpr std::int64_t points_per_task = 1 << 16;

}  // namespace

// A tile of the longest row takes 256 KiB, which suits the second level of the cache.
template <class Real>
fft::Capacity Fft<Real>::capacity() {
  return {4096, 4096, 1024, widest_vector / sizeof(Real) / 2, false};
}

template <class Real>
void Fft<Real>::run(const Stream& stream, const fft::Pass<Real>& pass) {
  const auto kernel =
      vector_bits() >= 256 ? transform_columns<Real, 32> : transform_columns<Real, 16>;
  constexpr std::int64_t lanes = widest_vector / sizeof(Real);
  const Chunks chunks(pass.columns(),
                      divide_up(points_per_task, lanes * pass.schedule.length) * lanes);
  chunks.run(stream, [&](std::int64_t, std::int64_t first, std::int64_t end) {
    const os::Memory tile = os::allocate(pass.schedule.footprint() * 2 * widest_vector, "a tile");
    kernel(pass, first, end, tile.get());
  });
}

template <class Real>
void Fft<Real>::run(const Stream& stream, const fft::Move<Real>& move) {
  Chunks(move.size()).run(stream, [move](std::int64_t, std::int64_t first, std::int64_t end) {
    const unsigned items = move.sink.items();
    unsigned inner = first % move.inner;
    unsigned item = first / move.inner % items;
    unsigned outer = first / move.inner / items;
    for (; first < end; ++first) {
      move(outer, item, inner);
      if (++inner < move.inner) continue;
      inner = 0;
      if (++item < items) continue;
      item = 0;
      ++outer;
    }
  });
}

template <class Real>
void Fft<Real>::run(const Stream& stream, const fft::Chirp<Real>& chirp) {
  Chunks(chirp.padded).run(stream, [&](std::int64_t, std::int64_t first, std::int64_t end) {
    for (; first < end; ++first) chirp(first);
  });
}

template struct Fft<float>;
template struct Fft<double>;

}  // namespace cuseal::cpu
