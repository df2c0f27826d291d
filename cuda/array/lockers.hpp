// Gives a stream that calls often some memory of its own for messages between blocks. Allocating
// and clearing that memory for each launch would double the time of a small call.
#pragma once

#include <cuseal/kit/stream.hpp>

#include <cstdint>
#include <optional>

namespace cuseal::cuda {

inline constexpr int locker_count = 8;

struct Locker {
  int number;
  std::uint32_t stamp;  // No other launch has had it in this locker, and it is not 0.
};

// For one launch. There is none while the stream is captured, since a graph may be replayed
// anywhere, or once all have their streams: nothing tells us when one is destroyed.
std::optional<Locker> locker_of(Stream stream);

}  // namespace cuseal::cuda
