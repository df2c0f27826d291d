// The constants of a plan, in the memory of its device.
#pragma once

#include "core/fft/jobs.hpp"
#include "engine/buffer.hpp"

#include <vector>

namespace cuseal::engine {

template <class Real>
class Tables {
 public:
  // On a GPU the stream's context must be current, until the tables are made.
  explicit Tables(Stream stream) : stream_(stream) {}

  [[nodiscard]] Stream stream() const { return stream_; }

  fft::Complex<Real>* reserve(std::size_t count);
  fft::Schedule<Real> schedule(int length, const fft::Capacity& capacity);
  // The first `count` powers.
  fft::Roots<Real> roots(std::int64_t whole, std::int64_t count);

 private:
  void* reserve_bytes(std::size_t bytes);
  template <class Item>
  const Item* keep(const std::vector<Item>& items);

  Stream stream_;
  std::vector<Buffer> buffers_;
};

}  // namespace cuseal::engine
