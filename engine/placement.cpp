#include "engine/placement.hpp"

#include "cuda/runtime/memory.hpp"
#include "cuda/runtime/transfer.hpp"
#include "engine/backends.hpp"
#include "engine/streams.hpp"

#include <span>

namespace cuseal::engine {

Placement::Placement(Stream stream) : stream_(stream) {
  cancellation_of(stream).throw_if_requested();
}

Placement::~Placement() {
  if constexpr (CUSEAL_WITH_CUDA) {
    for (const StandIn& each : std::span(stand_ins_).first(count_))
      cuda::discard(stream_, each.on_device);
  }
}

void* Placement::place(const Tensor& tensor, void* data, bool is_output) {
  if (stream_.is_cpu() || !tensor.is_on_host() || tensor.size() == 0) return data;
  return with_cuda([&] {
    const std::string purpose = text("staging `", tensor.name(), "`");
    StandIn& stand_in = stand_ins_.at(count_);
    stand_in = {cuda::allocate(stream_, tensor.bytes(), purpose.c_str()),
                is_output ? data : nullptr, tensor.bytes()};
    ++count_;
    blocks_ = blocks_ || tensor.is_pageable();
    if (!is_output)
      cuda::upload(stream_, data, stand_in.on_device, tensor.bytes(), cancellation_of(stream_));
    return stand_in.on_device;
  });
}

void Placement::finish() {
  for (const StandIn& each : std::span(stand_ins_).first(count_)) {
    if (each.output == nullptr) continue;
    with_cuda([&] {
      cuda::download(stream_, each.on_device, {each.output, each.bytes}, cancellation_of(stream_));
    });
  }
  if (blocks_) synchronize(stream_);
}

}  // namespace cuseal::engine
