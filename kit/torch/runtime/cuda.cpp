// Devices, streams and raw memory.
#include "tensors.hpp"

#include <ATen/cuda/CUDAContext.h>

#include <runtime.hpp>

namespace c10::cuda {

using namespace cuseal::pytorch;

namespace {

DeviceIndex or_current(DeviceIndex index) { return index < 0 ? current_device() : index; }

// What raw_alloc has handed out. It is never destroyed, since a static may free memory at exit.
struct RawBlocks {
  std::mutex lock;
  std::unordered_map<void*, at::Tensor> by_address;
};

RawBlocks& raw_blocks() {
  static auto& only = *new RawBlocks;
  return only;
}

}  // namespace

void throw_status(int status, const char* place) {
  cudaGetLastError();
  try {
    cuseal::detail::gpu_side::throw_status(status);
  } catch (const cuseal::Error& error) {
    if (*error.cause() != '\0') throw;
  }
  throw Error(
      str("CUDA error: ", cudaGetErrorString(static_cast<cudaError_t>(status)), " at ", place));
}

DeviceIndex device_count() noexcept {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess) cudaGetLastError();
  return static_cast<DeviceIndex>(count);
}

DeviceIndex current_device() {
  CUdevice device = 0;
  if (cuCtxGetDevice(&device) != CUDA_SUCCESS)
    device = cuseal::detail::gpu_side::device_of(nullptr);
  return static_cast<DeviceIndex>(device);
}

void set_device(DeviceIndex index) {
  if (index >= 0) C10_CUDA_CHECK(cudaSetDevice(index));
}

void device_synchronize() { C10_CUDA_CHECK(cudaDeviceSynchronize()); }

void CUDAStream::synchronize() const {
  cuseal::detail::gpu_side::synchronize(cuseal::Stream({CUSEAL_CUDA, index_, handle_}));
}

CUDAStream getCurrentCUDAStream(DeviceIndex index) {
  index = or_current(index);
  return {current_stream({kCUDA, index}), index};
}

CUDAStream getDefaultCUDAStream(DeviceIndex index) { return {nullptr, or_current(index)}; }

// Each GPU has a few, which are handed out in turn.
CUDAStream getStreamFromPool(bool /*is_high_priority*/, DeviceIndex index) {
  static std::array<cuseal::PerGpu<void*>, 8> pool;
  static std::atomic<unsigned> turn = 0;
  index = or_current(index);
  void* handle = pool[turn++ % pool.size()].get(
      index, [&] { return cuseal::detail::gpu_side::create_stream(index).handle; },
      [](void* spare) { cudaStreamDestroy(static_cast<cudaStream_t>(spare)); });
  return {static_cast<cudaStream_t>(handle), index};
}

void setCurrentCUDAStream(CUDAStream stream) {
  set_current_stream(cuseal::Stream({CUSEAL_CUDA, stream.device_index(), stream.stream()}));
}

void* CUDACachingAllocator::raw_alloc(std::size_t bytes) {
  const at::Tensor block = at::empty(static_cast<std::int64_t>(bytes), device(kCUDA).dtype(kByte));
  const std::scoped_lock locked(raw_blocks().lock);
  raw_blocks().by_address.emplace(block.data_ptr(), block);
  return block.data_ptr();
}

// The block is freed after the lock, since that may wait for the caller's own.
void CUDACachingAllocator::raw_delete(void* data) {
  std::unique_lock locked(raw_blocks().lock);
  const auto block = raw_blocks().by_address.extract(data);
  locked.unlock();
  TORCH_CHECK(data == nullptr || !block.empty(), "invalid device pointer: ", data);
}

}  // namespace c10::cuda

cudaDeviceProp* at::cuda::getDeviceProperties(c10::DeviceIndex index) {
  static cuseal::PerGpu<cudaDeviceProp*> known;
  if (index < 0) index = current_device();
  const auto ask_driver = [&] {
    cudaDeviceProp properties{};
    C10_CUDA_CHECK(cudaGetDeviceProperties(&properties, index));
    return new cudaDeviceProp(properties);
  };
  return known.get(index, ask_driver, std::default_delete<cudaDeviceProp>());
}

void c10::OptionalDeviceGuard::reset_device(Device device) {
  if (!device.is_cuda() || !device.has_index()) return;
  const DeviceIndex current = cuda::current_device();
  if (current == device.index()) return;
  cuda::set_device(device.index());
  if (original_ < 0) original_ = current;
}

void c10::OptionalDeviceGuard::reset() noexcept {
  if (original_ >= 0) cudaSetDevice(std::exchange(original_, -1));
}
