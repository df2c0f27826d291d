// Copies between the host and the device at the speed of the link. The context must be current.
#pragma once

#include "core/cancellation.hpp"

#include <cuseal/kit/stream.hpp>

#include <cstddef>

namespace cuseal::cuda {

// Host memory for what is compact on the device.
struct HostRows {
  void* data;
  std::size_t row_bytes;
  std::size_t count = 1;
  std::size_t pitch = 0;
};

// These only enqueue if the host memory is pinned. Otherwise they may block.
void upload(Stream stream, const void* source, void* destination, std::size_t bytes,
            const Cancellation& cancellation);
void upload(Stream stream, const HostRows& source, void* destination,
            const Cancellation& cancellation);
void download(Stream stream, const void* source, const HostRows& destination,
              const Cancellation& cancellation);

}  // namespace cuseal::cuda
