// Short cuts past PyTorch's Python, which takes longer than a launch. Each is used only if this
// PyTorch has its symbols, and those that take no Python object need no GIL.
#pragma once

#include "python.hpp"

#include <cuseal/types.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>
#include <vector>

namespace cuseal::caller {

class Libtorch {
 public:
  struct Tensor {
    void* handle = nullptr;
    void* data = nullptr;
  };

  // `core` is the module torch._C.
  explicit Libtorch(PyObject* core);

  // A trace or a dispatch mode adds keys to its thread's set. So while the set is one that was
  // found to have neither, there is no need to ask again.
  [[nodiscard]] bool is_known_to_be_plain() const;
  void remember_as_plain() const;

  // These four give nothing, or false, if Python must be asked. The first is for a tensor that is
  // of no subclass, and takes a third of the exchange table's time.
  bool describe(PyObject* tensor, cuseal_tensor& described) const;
  [[nodiscard]] std::optional<bool> requires_grad(PyObject* tensor) const;
  [[nodiscard]] std::optional<std::int64_t> storage_offset(PyObject* tensor) const;
  bool bump_version(PyObject* tensor) const;

  // From PyTorch's allocator, on its current stream. With no handle, ask torch.empty.
  [[nodiscard]] Tensor empty(const cuseal_tensor& like) const;
  [[nodiscard]] Object to_python(void* handle) const { return owned(wrap_(handle)); }
  // Another tensor over its memory, which is no view for autograd. NULL if Python must make it.
  [[nodiscard]] Object reinterpreted(void* handle, const cuseal_tensor& layout) const;
  void release(void* handle) const { delete_(handle); }

 private:
  [[nodiscard]] const std::uint64_t* included_keys() const;
  [[nodiscard]] void** handle_in(PyObject* tensor) const;

  void* library_;
  mutable std::atomic<std::uint64_t> plain_keys_ = 0;

  // Of its stable C interface, but for the last.
  std::int32_t (*empty_strided_)(std::int64_t rank, const std::int64_t* shape,
                                 const std::int64_t* strides, std::int32_t dtype,
                                 std::int32_t device_type, std::int32_t device_id,
                                 void** handle) = nullptr;
  std::int32_t (*data_of_)(void* handle, void** data) = nullptr;
  std::int32_t (*reinterpret_)(void* handle, std::int64_t rank, const std::int64_t* shape,
                               const std::int64_t* strides, std::int64_t offset,
                               void** made) = nullptr;
  std::int32_t (*delete_)(void* handle) = nullptr;
  PyObject* (*wrap_)(void* handle) = nullptr;

  // What the first word of a dense tensor's implementation points to, or NULL if one of these is
  // missing. For any other tensor they could fail, and would print why.
  const void* dense_methods_ = nullptr;
  std::int32_t (*rank_of_)(void* handle, std::int64_t* rank) = nullptr;
  std::int32_t (*shape_of_)(void* handle, std::int64_t** shape) = nullptr;
  std::int32_t (*strides_of_)(void* handle, std::int64_t** strides) = nullptr;
  std::int32_t (*dtype_of_)(void* handle, std::int32_t* dtype) = nullptr;
  std::int32_t (*device_type_of_)(void* handle, std::int32_t* type) = nullptr;
  std::int32_t (*device_index_of_)(void* handle, std::int32_t* index) = nullptr;

  bool (*requires_grad_)(void* implementation) = nullptr;
  std::int32_t (*storage_offset_)(void* handle, std::int64_t* offset) = nullptr;
  void* const* (*version_counter_)(void* handle) = nullptr;
  void (*bump_version_)(void* handle) = nullptr;
  // Which word of a Python tensor is its at::Tensor. Negative if those four cannot be used.
  static constexpr int not_yet_known = 0;  // That word counts references, or names a thread.
  mutable std::atomic<int> handle_word_ = not_yet_known;

  std::vector<std::pair<cuseal_dtype, std::int32_t>> dtypes_;  // Empty unless it has all of those.
  std::array<cuseal_dtype, 64> dtypes_by_number_{};
  std::int32_t cpu_ = 0;
  std::int32_t cuda_ = 0;
};

}  // namespace cuseal::caller
