// What transforms and convolutions share in handing their passes to a back end.
#pragma once

#include "core/fft/jobs.hpp"
#include "core/fft/planner.hpp"
#include "cpu/fft/fft.hpp"
#include "cuda/fft/fft.hpp"
#include "engine/backends.hpp"
#include "engine/buffer.hpp"

#include <algorithm>
#include <memory>

namespace cuseal::engine {

template <class Real>
struct LineBatch {
  fft::Source<Real> source;
  fft::Sink<Real> sink;
  std::int64_t outer;
  unsigned inner;

  [[nodiscard]] fft::Pass<Real> pass(const fft::Schedule<Real>& schedule, unsigned rest = 1) const {
    return {schedule, source, sink, static_cast<unsigned>(outer), inner, rest};
  }

  // Calls `body` with parts that have at most `points`, unless one index of the outer axis has
  // more.
  template <class Body>
  void for_each_slab(unsigned length, std::int64_t points, const Body& body) const {
    const std::int64_t most = std::max<std::int64_t>(points / length / inner, 1);
    LineBatch slab = *this;
    for (std::int64_t left = outer; left > 0; left -= most) {
      slab.outer = std::min(most, left);
      body(slab);
      slab.source.skip(slab.outer);
      slab.sink.skip(slab.outer);
    }
  }
};

inline constexpr std::int64_t points_on_chip_at_once = 1 << 30;
inline std::int64_t points_in_work_at_once(Stream stream) {
  return stream.is_cpu() ? 1 << 18 : 1 << 26;
}

// Plain lines between two passes.
template <class Real>
class Work {
 public:
  Work(Stream stream, const LineBatch<Real>& batch, unsigned length)
      : memory_(make_buffer(stream, batch.outer * length * batch.inner * sizeof(fft::Complex<Real>),
                            "a transform's work")),
        lines_{memory_.get(), std::int64_t{length} * batch.inner, length, length} {}

  [[nodiscard]] const fft::Lines<Real>& lines() const { return lines_; }

 private:
  Buffer memory_;
  fft::Lines<Real> lines_;
};

// A Pass or a SweepJob.
template <class Real, class Job>
void submit(Stream stream, const Job& job) {
  if (stream.is_cpu()) return cpu::Fft<Real>::run(cpu_stream_of(stream), job);
  with_cuda([&] { cuda::Fft<Real>::run(stream, job); });
}

// One for each device, which is never destroyed. It takes no lock, which a fork could leave held.
template <class Real>
const fft::Planner& planner_of(Stream stream) {
  static std::array<std::atomic<const fft::Planner*>, 257> planners;
  std::atomic<const fft::Planner*>& slot =
      planners.at(stream.is_cpu() ? 0 : stream.device_id() + 1);
  const fft::Planner* known = slot;
  if (known != nullptr) return *known;
  auto made = std::make_unique<const fft::Planner>(
      stream.is_cpu() ? cpu::Fft<Real>::capacity()
                      : with_cuda([&] { return cuda::Fft<Real>::capacity(stream.device_id()); }));
  return slot.compare_exchange_strong(known, made.get()) ? *made.release() : *known;
}

// A schedule that fits on chip as a row, and perhaps as a column.
template <class Real>
struct OnChip {
  fft::Schedule<Real> schedule{};  // Of length 0 if there is none.
  bool takes_columns = false;
  int fewest_lines = 1;

  [[nodiscard]] bool suits(const LineBatch<Real>& batch) const {
    return schedule.length > 0 && (batch.inner == 1 || takes_columns) &&
           batch.outer * batch.inner >= fewest_lines;
  }
};

}  // namespace cuseal::engine
