// A range of indices, cut into chunks for a stream's threads.
#pragma once

#include "cpu/stream.hpp"

#include <cuseal/kit/portable.hpp>

#include <algorithm>
#include <cstdint>

namespace cuseal::cpu {

// The cuts do not depend on the number of threads, so neither does the rounding of a result.
class Chunks {
 public:
  // About a third of a millisecond of the simplest work, which is worth starting a thread for.
  static constexpr std::int64_t usual_length = 1 << 18;

  // No thread is started for fewer than `per_thread` chunks.
  explicit Chunks(std::int64_t size, std::int64_t length = usual_length, int per_thread = 1)
      : size_(size), length_(std::max<std::int64_t>(length, 1)), per_thread_(per_thread) {}

  [[nodiscard]] std::size_t count() const { return divide_up(size_, length_); }

  // body(chunk, first, end)
  template <class Body>
  void run(const Stream& stream, const Body& body) const {
    const auto run_chunk = [&](std::int64_t chunk) {
      stream.cancellation.throw_if_requested();
      body(chunk, chunk * length_, std::min((chunk + 1) * length_, size_));
    };
    if (size_ == 0) return;
    if (size_ <= length_) return run_chunk(0);
    const std::size_t useful = count() / per_thread_;
    const int threads = useful < 2 ? 1 : std::min<std::size_t>(stream.threads(), useful);
    os::share_tasks(count(), threads, [&](os::Tasks& tasks) {
      while (const auto task = tasks.take()) run_chunk(static_cast<std::int64_t>(*task));
    });
  }

 private:
  std::int64_t size_;
  std::int64_t length_;
  int per_thread_;
};

}  // namespace cuseal::cpu
