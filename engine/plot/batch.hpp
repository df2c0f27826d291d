// Memory that nonces are generated into, and then taken from a scoop's row at a time.
#pragma once

#include "core/cancellation.hpp"
#include "engine/plot/file.hpp"

#include <cuseal/kit/stream.hpp>

#include <functional>
#include <memory>

namespace cuseal::engine {

// Nonces by their index in a plot.
struct Indices {
  std::uint64_t first;
  std::uint64_t count;

  [[nodiscard]] std::uint64_t end() const { return first + count; }
};

// So many threads take rows at once, which keeps a disk's queue filled.
inline constexpr int row_takers = 8;

class Batch {
 public:
  // Told how many more nonces' worth of work is done.
  using Advance = std::function<void(double)>;

  explicit Batch(std::uint64_t capacity) : capacity_(capacity) {}
  virtual ~Batch() = default;
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;

  // As many from the front of `wanted` as it holds. The next part starts on a page, if it can.
  [[nodiscard]] Indices part_of(Indices wanted) const {
    return {wanted.first, std::min(wanted.count, capacity_ - lead_of(wanted))};
  }

  virtual void generate(Indices indices, const Advance& advance) = 0;
  // Valid until the next call by this one of the `row_takers`. Where memory allows, it lies on its
  // pages as it will on the file's.
  virtual std::span<const std::uint8_t> row(Indices indices, int scoop, int taker) = 0;
  virtual void cancel() = 0;

 protected:
  [[nodiscard]] std::uint64_t lead_of(Indices indices) const {
    return capacity_ % page_nonces == 0 ? indices.first % page_nonces : 0;
  }

 private:
  std::uint64_t capacity_;
};

// While one of a device's batches is generated, the other is taken.
using BatchPair = std::array<std::unique_ptr<Batch>, 2>;

struct BatchSizing {
  std::uint64_t host_bytes;  // For the pair.
  std::uint64_t nonces;      // No more are useful in one batch, if fewer keep the device busy.
  std::uint64_t most;        // No more are ever asked for.
};

// Whole pages: rounded up from `wanted`, or else down from `fitting`.
inline std::uint64_t capacity_of(std::uint64_t wanted, std::uint64_t fitting) {
  return in_whole_pages(
      std::min(wanted < page_nonces ? wanted : wanted + page_nonces - 1, fitting));
}

BatchPair batches_on_cpu(Stream stream, const Plot& plot, const BatchSizing& sizing);
// The stream's context must be current.
BatchPair batches_on_gpu(Stream stream, const Plot& plot, const BatchSizing& sizing);

}  // namespace cuseal::engine
