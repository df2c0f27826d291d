// Taking host memory through a GPU. The stream's context must be current.
#pragma once

#include "cuda/runtime/memory.hpp"
#include "cuda/runtime/streams.hpp"
#include "engine/streams.hpp"

#include <cuseal/kit/stream.hpp>

#include <algorithm>
#include <cstddef>

namespace cuseal::engine {

// Called between the steps of a CUDA call. A call that has to block anyway waits for each step,
// so that a cancellation finds little already queued.
class Pace {
 public:
  Pace(Stream stream, bool blocks)
      : stream_(stream), cancellation_(&cancellation_of(stream)), blocks_(blocks) {
    cancellation_->throw_if_requested();
  }

  void operator()() const {
    if (blocks_) cuda::synchronize(stream_);
    cancellation_->throw_if_requested();
  }

 private:
  Stream stream_;
  const Cancellation* cancellation_;
  bool blocks_;
};

// How many of `wanted` items to stage at once. Never none: then the allocation reports the lack.
inline std::size_t items_that_fit(Stream stream, std::size_t wanted, std::size_t item_bytes) {
  if (item_bytes == 0) return wanted;
  return std::clamp<std::size_t>(cuda::staging_budget(stream) / item_bytes, 1, wanted);
}

}  // namespace cuseal::engine
