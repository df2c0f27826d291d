// What the files that implement at::Tensor share.
#pragma once

#include <ATen/Functions.h>
#include <cuseal/host.h>
#include <cuseal/kit/stream.hpp>

#include <span>

namespace cuseal::pytorch {

using c10::Device;
using c10::IntArrayRef;
using c10::MemoryFormat;
using c10::Scalar;
using c10::ScalarType;
using c10::TensorOptions;
using Axes = std::vector<std::int64_t>;

struct ReleaseArray {
  void operator()(cuseal_array* array) const { array->release(array); }
};
using OwnedArray = std::unique_ptr<cuseal_array, ReleaseArray>;

struct Storage : Memory {
  Storage() = default;
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage() {
    if (deleter) deleter(data);
  }

  OwnedArray array;  // What was allocated, or what keeps an argument alive.
  at::Deleter deleter;
  std::int64_t bytes = 0;       // An argument may have more than this.
  std::int64_t argument = 0;    // The host's name for it.
  bool is_borrowed = false;     // It is an argument's, or from_blob's.
  bool is_hosts = false;        // `array` is the host's, which can make views of it.
  bool lacks_gradient = false;  // PyTorch would have recorded the work that wrote it.
};

inline Storage& storage_of(const at::Tensor& tensor) {
  TORCH_CHECK(tensor.defined(), "expected a tensor, but this one is undefined");
  return static_cast<Storage&>(*tensor.state().memory);
}

// layouts.cpp

// Also sets the count, and whether it is contiguous. With no strides it is.
void lay_out(TensorState& state, IntArrayRef sizes, IntArrayRef strides);
std::int64_t count_of(IntArrayRef sizes);
// In elements, from the first to just after the last.
std::int64_t span_of(IntArrayRef sizes, IntArrayRef strides);
Axes strides_for(IntArrayRef sizes, MemoryFormat format = MemoryFormat::Contiguous);
// Whether they are just those of strides_for, even where no step is taken.
bool are_row_major(IntArrayRef sizes, IntArrayRef strides);
// With no gaps, and the axes in the order that the operands have them in. These have the sizes.
Axes strides_like(IntArrayRef sizes, std::span<const at::Tensor> operands);
// Nothing if no view can have these sizes.
std::optional<Axes> strides_of_view(const at::Tensor& tensor, IntArrayRef sizes);
Axes broadcast(IntArrayRef first, IntArrayRef second);

// storage.cpp

at::Tensor tensor_over(std::shared_ptr<Storage> storage, ScalarType dtype, IntArrayRef sizes,
                       IntArrayRef strides);
// With the index of the current GPU, if it has none.
Device resolved(Device device);

// names.cpp

cuseal_dtype to_dlpack(ScalarType type);
// Undefined if PyTorch has no such type.
ScalarType from_dlpack(cuseal_dtype dtype);

inline cuseal_device to_dlpack(Device device) {
  return device.is_cuda() ? cuseal_device{CUSEAL_CUDA, device.index()}
                          : cuseal_device{CUSEAL_CPU, 0};
}

// frame.cpp

// The answer of the running call's host, or 0 if there is none.
std::int64_t ask(int question, std::int64_t subject = 0);
cuseal_host* running_host();
// Throws what the host has failed with, unless the status is success.
void check_host(cuseal_status status);
Stream current_stream(Device device);
void set_current_stream(Stream stream);
// NULL unless the caller's allocator serves the device's current stream.
OwnedArray allocate_from_host(const cuseal_tensor& like);
void warn_of_lost_gradient();

}  // namespace cuseal::pytorch
