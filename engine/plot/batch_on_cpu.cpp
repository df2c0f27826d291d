#include "core/os/memory.hpp"
#include "cpu/plot/plot.hpp"
#include "engine/backends.hpp"
#include "engine/plot/batch.hpp"

namespace cuseal::engine {
namespace {

class BatchOnCpu final : public Batch {
 public:
  // `spare` more columns make the pitch of the rows equal the file's, but for whole pages.
  BatchOnCpu(const Plot& plot, int threads, std::uint64_t capacity, std::uint64_t spare)
      : Batch(capacity),
        plot_(plot),
        stream_{threads, {}},
        row_bytes_((capacity + spare) * poc2::scoop_bytes),
        memory_(os::allocate(row_bytes_ * poc2::scoop_count, "a batch within `memory`")) {}

  void generate(Indices indices, const Advance& advance) override {
    const poc2::Range range{plot_.account, plot_.start + indices.first, indices.count,
                            start_of(indices), row_bytes_};
    const std::size_t step = 4 * cpu::nonces_per_vector() * stream_.threads();
    for (std::size_t first = 0; first < range.count; first += step) {
      const poc2::Range part = range.slice(first, step);
      cpu::nonces(stream_, part);
      advance(static_cast<double>(part.count));
    }
  }

  std::span<const std::uint8_t> row(Indices indices, int scoop, int /*taker*/) override {
    return {start_of(indices) + scoop * row_bytes_, indices.count * poc2::scoop_bytes};
  }

  void cancel() override { stream_.cancellation.request(); }

 private:
  [[nodiscard]] std::uint8_t* start_of(Indices indices) const {
    return static_cast<std::uint8_t*>(memory_.get()) + lead_of(indices) * poc2::scoop_bytes;
  }

  Plot plot_;
  cpu::Stream stream_;
  std::size_t row_bytes_;
  os::Memory memory_;
};

}  // namespace

BatchPair batches_on_cpu(Stream stream, const Plot& plot, const BatchSizing& sizing) {
  const int threads = cpu_stream_of(stream).threads();
  const std::uint64_t lanes = cpu::nonces_per_vector();
  const std::uint64_t budget = sizing.host_bytes / poc2::nonce_bytes;
  // Each thread at work has a vector of nonces as scratch. A lone nonce needs no vector.
  const std::uint64_t busy = lanes * threads;
  const std::uint64_t fitting = budget >= 3 * busy
                                    ? (budget - busy) / 2
                                    : std::max<std::uint64_t>(budget / 3 / lanes * lanes, 1);
  const std::uint64_t spare = fitting >= 4 * page_nonces ? plot.count % page_nonces : 0;
  const std::uint64_t capacity =
      capacity_of(std::min(std::max(sizing.nonces, busy), sizing.most), fitting - spare);
  const auto make = [&] { return std::make_unique<BatchOnCpu>(plot, threads, capacity, spare); };
  return {make(), make()};
}

}  // namespace cuseal::engine
