// Bytes on the current GPU, from the allocator that tensors come from.
#pragma once

#include <ATen/Functions.h>
#include <c10/cuda/CUDAStream.h>

namespace c10 {

class DataPtr {
 public:
  DataPtr() = default;
  explicit DataPtr(at::Tensor bytes) : bytes_(std::move(bytes)) {}

  [[nodiscard]] void* get() const { return bytes_.defined() ? bytes_.data_ptr() : nullptr; }
  [[nodiscard]] void* mutable_get() const { return get(); }
  void clear() { bytes_.reset(); }

 private:
  at::Tensor bytes_;
};

namespace cuda::CUDACachingAllocator {

void* raw_alloc(std::size_t bytes);
void raw_delete(void* data);

}  // namespace cuda::CUDACachingAllocator

struct Allocator {
  static DataPtr allocate(std::size_t bytes) {
    return DataPtr(at::empty(static_cast<std::int64_t>(bytes), device(kCUDA).dtype(kByte)));
  }
  static void* raw_allocate(std::size_t bytes) {
    return cuda::CUDACachingAllocator::raw_alloc(bytes);
  }
  static void raw_deallocate(void* data) { cuda::CUDACachingAllocator::raw_delete(data); }
};

namespace cuda::CUDACachingAllocator {

inline Allocator* get() {
  static Allocator allocator;
  return &allocator;
}

}  // namespace cuda::CUDACachingAllocator
}  // namespace c10
