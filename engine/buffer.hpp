// Memory on a stream's device, which is freed in that stream's order.
#pragma once

#include "engine/memory.hpp"

#include <cuseal/kit/stream.hpp>

#include <cstddef>
#include <memory>

namespace cuseal::engine {

struct ReleaseOn {
  Stream stream;

  void operator()(void* memory) const noexcept {
    try {
      release(stream, memory);
    } catch (...) {  // NOLINT(bugprone-empty-catch)
      // The memory has gone with its context, or this is a forked child.
    }
  }
};

using Buffer = std::unique_ptr<void, ReleaseOn>;

inline Buffer make_buffer(Stream stream, std::size_t bytes, const char* purpose) {
  return {allocate(stream, bytes, purpose), ReleaseOn{stream}};
}

}  // namespace cuseal::engine
