// An event, which is made when it is first recorded.
#pragma once

#include <ATen/cuda/CUDAContext.h>

namespace at::cuda {

class CUDAEvent {
 public:
  CUDAEvent(unsigned flags = cudaEventDisableTiming) : flags_(flags) {}

  [[nodiscard]] cudaEvent_t event() const { return event_.get(); }
  operator cudaEvent_t() const { return event(); }
  [[nodiscard]] bool isCreated() const { return event_ != nullptr; }
  [[nodiscard]] bool query() const {
    return !isCreated() || cudaEventQuery(event()) == cudaSuccess;
  }

  void record(CUDAStream stream = getCurrentCUDAStream()) {
    const DeviceGuard guard(stream.device());
    if (cudaEvent_t made = nullptr; !isCreated()) {
      C10_CUDA_CHECK(cudaEventCreateWithFlags(&made, flags_));
      event_.reset(made);
    }
    C10_CUDA_CHECK(cudaEventRecord(event(), stream));
  }
  void block(CUDAStream stream) const {
    if (isCreated()) C10_CUDA_CHECK(cudaStreamWaitEvent(stream, event()));
  }
  void synchronize() const {
    if (isCreated()) C10_CUDA_CHECK(cudaEventSynchronize(event()));
  }
  [[nodiscard]] float elapsed_time(const CUDAEvent& end) const {
    float milliseconds = 0;
    C10_CUDA_CHECK(cudaEventElapsedTime(&milliseconds, event(), end));
    return milliseconds;
  }

 private:
  unsigned flags_;
  std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)> event_{nullptr, cudaEventDestroy};
};

}  // namespace at::cuda
