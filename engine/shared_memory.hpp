// A named segment, which is pinned for as long as it is mapped if the stream is a GPU's.
#pragma once

#include "core/os/shared_memory.hpp"
#include "engine/memory.hpp"

#include <cuseal/kit/stream.hpp>

namespace cuseal::engine {

class SharedMemory {
 public:
  SharedMemory(Stream stream, os::Mapping mapping)
      : device_(stream.device()), mapping_(std::move(mapping)) {
    pin(stream, data(), size());
  }

  ~SharedMemory() {
    try {
      unpin(Stream({device_.device_type, device_.device_id, nullptr}), data());
    } catch (...) {  // NOLINT(bugprone-empty-catch)
      // Nothing is left to undo: the context is gone, or this is a forked child.
    }
  }
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;

  [[nodiscard]] void* data() const { return mapping_.get(); }
  [[nodiscard]] std::size_t size() const { return mapping_.get_deleter().bytes; }

 private:
  cuseal_device device_;
  os::Mapping mapping_;
};

}  // namespace cuseal::engine
