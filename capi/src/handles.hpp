// Handles that hold memory on one device.
#pragma once

#include <cuseal/kit/tensor.hpp>

namespace cuseal::capi {

inline void require_device(const char* handle, cuseal_device device, Stream stream) {
  if (device.device_type != stream.device().device_type || device.device_id != stream.device_id()) {
    refuse(handle, "is for ", describe(device), ", but the stream runs on ",
           describe(stream.device()));
  }
}

}  // namespace cuseal::capi
