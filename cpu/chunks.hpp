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
    const auto call = [](const void* erased, std::int64_t chunk, std::int64_t first,
                         std::int64_t end) {
      (*static_cast<const Body*>(erased))(chunk, first, end);
    };
    run(stream, call, &body);
  }

 private:
  // With the body's type erased, it is compiled once and not for each way to run it.
  using Call = void(const void* body, std::int64_t chunk, std::int64_t first, std::int64_t end);
  void run(const Stream& stream, Call* call, const void* body) const;

  std::int64_t size_;
  std::int64_t length_;
  int per_thread_;
};

}  // namespace cuseal::cpu
