// The memory of one custom call. XLA has made the results, so they are what the allocator gives.
#pragma once

#include "library.hpp"
#include "xla_ffi.hpp"

#include <memory_resource>
#include <vector>

namespace cuseal::caller {

class XlaBuffers {
 public:
  XlaBuffers(const xla::CallFrame& frame, cuseal_stream stream, const Callee& callee,
             std::pmr::memory_resource& memory);
  XlaBuffers(const XlaBuffers&) = delete;
  XlaBuffers& operator=(const XlaBuffers&) = delete;

  // The operands, and then the results.
  cuseal_tensor& tensor(std::size_t index) { return buffers_.at(index).tensor; }
  // Those from this one on are for the arrays that the function returns.
  void offer_from(std::size_t index) { first_offered_ = std::min(index, buffers_.size()); }
  cuseal_context context() { return {sizeof(cuseal_context), stream_, allocate, this, nullptr}; }
  // Copies the arrays of a result that are not in their places.
  void deliver(const cuseal_value& result);

 private:
  struct Buffer {
    cuseal_tensor tensor;
    bool is_taken;
  };

  static cuseal_status allocate(void* self, const cuseal_tensor* like,
                                cuseal_array** array) noexcept;
  [[nodiscard]] bool fits(const cuseal_tensor& array, const cuseal_tensor& buffer) const;

  cuseal_stream stream_;
  const Callee& callee_;
  std::pmr::vector<Buffer> buffers_;
  std::size_t first_offered_ = 0;
};

}  // namespace cuseal::caller
