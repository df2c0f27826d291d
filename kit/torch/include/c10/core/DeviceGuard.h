// Makes a GPU the current one for the length of a scope.
#pragma once

#include <c10/core/Device.h>

#include <optional>

namespace c10 {
namespace cuda {

DeviceIndex device_count() noexcept;
DeviceIndex current_device();
void set_device(DeviceIndex index);
void device_synchronize();

}  // namespace cuda

// With no device, or the CPU, it does nothing.
class OptionalDeviceGuard {
 public:
  OptionalDeviceGuard() = default;
  explicit OptionalDeviceGuard(std::optional<Device> device) {
    if (device) reset_device(*device);
  }
  OptionalDeviceGuard(const OptionalDeviceGuard&) = delete;
  OptionalDeviceGuard& operator=(const OptionalDeviceGuard&) = delete;
  ~OptionalDeviceGuard() { reset(); }

  void reset_device(Device device);
  void reset() noexcept;

 private:
  DeviceIndex original_ = -1;  // Until it has had to change the device.
};

struct DeviceGuard : OptionalDeviceGuard {
  explicit DeviceGuard(Device device) : OptionalDeviceGuard(device) {}
};

}  // namespace c10
