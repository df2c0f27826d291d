// Streams. The current one is the caller's, until the extension sets another.
#pragma once

#include <c10/core/DeviceGuard.h>
#include <c10/cuda/CUDAException.h>

namespace c10::cuda {

class CUDAStream {
 public:
  CUDAStream(cudaStream_t handle, DeviceIndex index) : handle_(handle), index_(index) {}

  [[nodiscard]] cudaStream_t stream() const { return handle_; }
  operator cudaStream_t() const { return handle_; }
  [[nodiscard]] DeviceIndex device_index() const { return index_; }
  [[nodiscard]] Device device() const { return {kCUDA, index_}; }
  [[nodiscard]] std::int64_t id() const { return reinterpret_cast<std::intptr_t>(handle_); }
  void synchronize() const;

  friend bool operator==(CUDAStream a, CUDAStream b) {
    return a.handle_ == b.handle_ && a.index_ == b.index_;
  }
  friend bool operator!=(CUDAStream a, CUDAStream b) { return !(a == b); }

 private:
  cudaStream_t handle_;
  DeviceIndex index_;
};

// In each of these, -1 is the current device.
CUDAStream getCurrentCUDAStream(DeviceIndex index = -1);
CUDAStream getDefaultCUDAStream(DeviceIndex index = -1);
CUDAStream getStreamFromPool(bool is_high_priority = false, DeviceIndex index = -1);
inline CUDAStream getStreamFromExternal(cudaStream_t handle, DeviceIndex index) {
  return {handle, index};
}
// Until the call returns. The caller's own current stream stays as it was.
void setCurrentCUDAStream(CUDAStream stream);

inline void stream_synchronize(cudaStream_t stream) {
  C10_CUDA_CHECK(cudaStreamSynchronize(stream));
}

}  // namespace c10::cuda

namespace at::cuda {
using namespace c10::cuda;
}
