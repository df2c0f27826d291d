// Another framework's array, for the length of one call.
#pragma once

#include "array.hpp"
#include "framework.hpp"

#include <array>
#include <optional>

namespace cuseal::caller {

class Borrowed {
 public:
  enum class Use : std::uint8_t {
    read,
    written,
    unchecked,  // By a PyTorch extension, which may write it and tells autograd nothing.
    fresh,      // We have just had it made, so it needs no checks.
  };

  // Learns where the array lives. Throws a Refusal, or what the framework raised.
  // With `may_be_flat`, only the number of its elements matters.
  Borrowed(PyObject* object, Use use, bool may_be_flat = false);
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;

  // Makes the tensor valid for work on `stream`, after what its framework has queued.
  // `owner_of_stream` is the framework whose current stream that is, or NULL.
  void prepare_for(cuseal_stream stream, const Framework* owner_of_stream);
  // For a cuseal.Array on a cuseal.Stream, where the order of the work is the user's to say.
  void prepare_for_queue();
  void mark_queued_on(const std::shared_ptr<Stream>& queue) const;
  // Learns its shape and dtype, without preparing it for any work.
  void look();
  // Makes the framework's later work wait for the call's.
  void hand_back(cuseal_stream stream) const;
  // Keeps the framework from reusing the memory before `stream` is done with it, if the array is
  // freed. `given` is the caller's object for that stream.
  void lend_to(cuseal_stream stream, PyObject* given) const;
  // Tells the framework that the call may have changed the array, if it is one that is written.
  void mark_written() const;

  [[nodiscard]] PyObject* object() const { return object_; }
  [[nodiscard]] const Framework& framework() const { return *framework_; }
  [[nodiscard]] const cuseal_tensor& tensor() const { return tensor_; }
  // NULL unless it is a cuseal.Array.
  [[nodiscard]] const Array* own() const {
    return framework_->protocol == Framework::Protocol::own ? &ArrayBox::of(object_) : nullptr;
  }
  [[nodiscard]] bool is_on_gpu() const {
    return tensor_.device.device_type == CUSEAL_CUDA ||
           tensor_.device.device_type == CUSEAL_MANAGED;
  }

 private:
  void take_by_protocol();
  void take_from_table();
  void take_ndarray();
  void take_buffer();
  void take_attributes();
  void ask_for_capsule(PyObject* consumer);
  void open_capsule();
  void keep_extents();
  [[nodiscard]] std::optional<cuseal_stream> stream_to_order_with(cuseal_stream stream) const;
  void count_strides_in_elements();

  PyObject* object_;
  const Framework* framework_;
  Use use_;
  bool is_written_;
  bool may_be_flat_;
  cuseal_tensor tensor_{};
  // Copies, because another thread may reshape the array once the GIL is released.
  std::array<std::int64_t, CUSEAL_MAX_RANK> shape_;
  std::array<std::int64_t, CUSEAL_MAX_RANK> strides_;
  Object capsule_;
  struct Buffer : Py_buffer {
    Buffer() { obj = nullptr; }
    ~Buffer() {
      if (obj != nullptr) PyBuffer_Release(this);
    }
  } buffer_;
};

}  // namespace cuseal::caller
