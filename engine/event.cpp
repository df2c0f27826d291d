#include "engine/event.hpp"

#include "cuda/runtime/streams.hpp"
#include "engine/backends.hpp"

#include <cuseal/kit/tensor.hpp>

namespace cuseal::engine {

Event::Event(Stream stream) : device_(stream.device()) {
  if (!stream.is_cpu()) on_gpu_ = in_context_of(stream, [&] { return cuda::record_event(stream); });
}

Event::~Event() {
  if constexpr (CUSEAL_WITH_CUDA) {
    if (on_gpu_ != nullptr) cuda::destroy_event(on_gpu_);
  }
}

void Event::hold_back(Stream stream) const {
  if (stream.is_cpu()) {
    synchronize();
  } else if (on_gpu_ != nullptr) {
    in_context_of(stream, [&] { cuda::wait_for(stream, on_gpu_); });
  }
}

void Event::synchronize() const {
  if (on_gpu_ != nullptr) with_cuda([&] { cuda::synchronize(on_gpu_); });
}

bool Event::has_happened() const {
  return on_gpu_ == nullptr || with_cuda([&] { return cuda::has_happened(on_gpu_); });
}

double Event::seconds_since(const Event& start) const {
  if (device_.device_type != start.device_.device_type ||
      device_.device_id != start.device_.device_id) {
    refuse("end", "is on ", describe(device_), ", but `start` is on ", describe(start.device_));
  }
  if (on_gpu_ == nullptr) return std::chrono::duration<double>(on_cpu_ - start.on_cpu_).count();
  return with_cuda([&] { return cuda::seconds_between(start.on_gpu_, on_gpu_); });
}

}  // namespace cuseal::engine
