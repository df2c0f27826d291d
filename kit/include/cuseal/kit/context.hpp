// Runs work in the right context, and leaves the caller's current context as it was.
#pragma once

#include <cuseal/kit/driver.hpp>
#include <cuseal/kit/stream.hpp>

#include <array>
#include <atomic>

namespace cuseal {

inline constexpr int most_gpus = 256;

// One lazily made handle for each GPU. It takes no lock, which a fork could leave held.
template <class Handle>
class PerGpu {
 public:
  template <class Make, class Discard>
  Handle get(int device_id, const Make& make, const Discard& discard) {
    Handle existing = find(device_id);
    if (existing != nullptr) return existing;
    Handle made = make();
    if (handles_.at(device_id).compare_exchange_strong(existing, made)) return made;
    discard(made);
    return existing;
  }

  // NULL until get has made one.
  [[nodiscard]] Handle find(int device_id) const {
    return static_cast<std::size_t>(device_id) < handles_.size() ? handles_[device_id].load()
                                                                 : nullptr;
  }

  template <class Discard>
  void clear(const Discard& discard) {
    for (std::atomic<Handle>& slot : handles_) {
      if (Handle handle = slot.exchange(nullptr)) discard(handle);
    }
  }

 private:
  std::array<std::atomic<Handle>, most_gpus> handles_{};
};

inline CUcontext retain_primary_context(CUdevice device) {
  CUcontext context = nullptr;
  check(cuDevicePrimaryCtxRetain(&context, device), "creating a context");
  return context;
}

namespace detail {

// Kept for good: making it again would cost a quarter of a second.
inline CUcontext primary_context(int device_id) {
  static PerGpu<CUcontext> retained;
  return retained.get(
      device_id, [&] { return retain_primary_context(gpu("stream", device_id)); },
      [&](CUcontext) { cuDevicePrimaryCtxRelease(device_id); });
}

inline CUcontext current_context() {
  start_driver();
  CUcontext context = nullptr;
  check(cuCtxGetCurrent(&context), "asking for the current context");
  return context;
}

inline std::uint64_t current_context_id() {
  unsigned long long id = 0;
  check(cuCtxGetId(current_context(), &id), "identifying the context");
  return id;
}

// A destroyed context's work is over, and touching its events can crash. A later one may have its
// address, but not its id.
inline bool is_alive(CUcontext context, std::uint64_t id) {
  unsigned long long now = 0;
  return cuCtxGetId(context, &now) == CUDA_SUCCESS && now == id;
}

inline CUdevice current_device() {
  CUdevice device = 0;
  check(cuCtxGetDevice(&device), "asking for the context's device");
  return device;
}

inline bool is_default(CUstream handle) {
  return handle == nullptr || handle == CU_STREAM_LEGACY || handle == CU_STREAM_PER_THREAD;
}

inline CUcontext context_of(CUstream handle) {
  CUcontext context = nullptr;
  check(cuStreamGetCtx(handle, &context), "asking for the context of `stream`");
  return context;
}

}  // namespace detail

// Pushes and pops through the driver, because cudaSetDevice would replace a caller's own context.
class ContextGuard {
 public:
  explicit ContextGuard(CUcontext context) : ContextGuard(context, detail::current_context()) {}

  explicit ContextGuard(Stream stream) : ContextGuard(stream, detail::current_context()) {}

  ~ContextGuard() {
    CUcontext left = nullptr;
    if (was_current_ == nullptr) {
      cuCtxPopCurrent(&left);
    } else if (cuCtxGetCurrent(&left) == CUDA_SUCCESS && left != was_current_) {
      cuCtxSetCurrent(was_current_);
    }
  }

  ContextGuard(const ContextGuard&) = delete;
  ContextGuard& operator=(const ContextGuard&) = delete;

 private:
  ContextGuard(CUcontext context, CUcontext current)
      : was_current_(context == current ? current : nullptr) {
    if (was_current_ == nullptr) check(cuCtxPushCurrent(context), "entering the context");
  }

  ContextGuard(Stream stream, CUcontext current)
      : ContextGuard(context_for(stream, current), current) {
    if (!detail::is_default(stream) && detail::current_device() != stream.device_id()) {
      refuse("stream", "says cuda:", stream.device_id(),
             ", but its handle belongs to cuda:", detail::current_device());
    }
  }

  // The stream's own; for a default stream the current one if it is on the device, else the
  // primary.
  static CUcontext context_for(Stream stream, CUcontext current) {
    if (!detail::is_default(stream)) return detail::context_of(stream);
    const bool fits = current != nullptr && detail::current_device() == stream.device_id();
    return fits ? current : detail::primary_context(stream.device_id());
  }

  CUcontext was_current_;  // NULL if the context had to be pushed.
};

}  // namespace cuseal
