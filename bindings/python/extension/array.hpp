// cuseal.Array: a finished, contiguous result, on the host or on a GPU.
#pragma once

#include "stream.hpp"

#include <cuseal/cuseal.h>

#include <pybind11/pybind11.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

namespace cuseal::python {

class Array {
 public:
  using Shape = std::vector<std::int64_t>;

  // Uninitialised bytes on the stream's device.
  Array(const std::shared_ptr<Stream>& stream, Shape shape);

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] const Shape& strides() const { return strides_; }
  [[nodiscard]] std::int64_t bytes() const;
  [[nodiscard]] const Stream& stream() const { return *memory_->stream; }

  // Points into this object.
  [[nodiscard]] cuseal_tensor tensor() const;

  // One index of the first axis, in the same memory.
  [[nodiscard]] Array row(std::int64_t index) const;
  [[nodiscard]] Array copied_to(const std::shared_ptr<Stream>& destination) const;
  [[nodiscard]] Array copied() const { return copied_to(memory_->stream); }

  // From now on, streams that we know nothing of may be using the memory.
  void mark_shared() const { memory_->shared = true; }

 private:
  struct Memory {
    std::shared_ptr<Stream> stream;
    void* data = nullptr;
    std::atomic<bool> shared = false;
    ~Memory();
  };

  std::shared_ptr<Memory> memory_;
  std::int64_t offset_ = 0;
  Shape shape_;
  Shape strides_;
};

void bind_array(pybind11::module_& module);

}  // namespace cuseal::python
