// In place of cuda.cpp, for an extension that is built without CUDA.
#include <c10/core/DeviceGuard.h>

#include <runtime.hpp>

namespace c10 {

DeviceIndex cuda::device_count() noexcept { return 0; }
DeviceIndex cuda::current_device() {
  return static_cast<DeviceIndex>(cuseal::detail::gpu_side::device_of(nullptr));
}
void cuda::set_device(DeviceIndex /*index*/) { current_device(); }
void cuda::device_synchronize() { current_device(); }

void OptionalDeviceGuard::reset_device(Device device) {
  if (device.is_cuda()) cuda::set_device(device.index());
}
void OptionalDeviceGuard::reset() noexcept { original_ = -1; }

}  // namespace c10
