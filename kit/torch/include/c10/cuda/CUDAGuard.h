// Guards of the current GPU and the current stream.
#pragma once

#include <c10/cuda/CUDAStream.h>

namespace c10::cuda {

class OptionalCUDAGuard {
 public:
  OptionalCUDAGuard() = default;
  explicit OptionalCUDAGuard(std::optional<Device> device) {
    if (device) set_device(*device);
  }
  explicit OptionalCUDAGuard(std::optional<DeviceIndex> index) {
    if (index) set_index(*index);
  }

  void set_device(Device device) {
    TORCH_CHECK(device.is_cuda(), "a CUDA guard needs a CUDA device, not ", device);
    guard_.reset_device(device);
  }
  void reset_device(Device device) { set_device(device); }
  void set_index(DeviceIndex index) { set_device({kCUDA, index}); }
  void reset() { guard_.reset(); }

 private:
  OptionalDeviceGuard guard_;
};

struct CUDAGuard : OptionalCUDAGuard {
  explicit CUDAGuard(Device device) { set_device(device); }
  explicit CUDAGuard(DeviceIndex index) { set_index(index); }
};

class CUDAStreamGuard {
 public:
  explicit CUDAStreamGuard(CUDAStream stream)
      : device_(stream.device()), original_(getCurrentCUDAStream(stream.device_index())) {
    setCurrentCUDAStream(stream);
  }
  CUDAStreamGuard(const CUDAStreamGuard&) = delete;
  CUDAStreamGuard& operator=(const CUDAStreamGuard&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): the constructor would have thrown.
  ~CUDAStreamGuard() { setCurrentCUDAStream(original_); }

 private:
  DeviceGuard device_;
  CUDAStream original_;
};

}  // namespace c10::cuda
