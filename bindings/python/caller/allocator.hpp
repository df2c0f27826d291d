// Where the arrays of one call come from: the caller's framework, or else the runtime.
#pragma once

#include "framework.hpp"
#include "stream.hpp"

#include <cuseal/entry.h>

#include <memory>
#include <optional>
#include <vector>

namespace cuseal::caller {

class Allocator {
 public:
  // `framework` is that of the first array, or NULL. `own` is the stream, if it is one of ours.
  // `given` is the caller's object for it, or NULL if it is the framework's current one.
  Allocator(const Framework* framework, cuseal_stream stream, std::shared_ptr<Stream> own,
            PyObject* given)
      : framework_(framework), stream_(stream), home_(std::move(own)), given_(given) {}
  Allocator(const Allocator&) = delete;
  Allocator& operator=(const Allocator&) = delete;
  virtual ~Allocator();

  virtual cuseal_context context() {
    return {sizeof(cuseal_context), stream_, allocate_for, this, nullptr};
  }

  // For a call after which the framework's current stream waits for this one.
  void keep_to_current_stream() { keeps_to_current_ = true; }

  // After a call that failed: throws what made the allocator fail, if it did.
  virtual void rethrow_failure(const std::string& function);

  // One of the result's arrays, as the caller's kind.
  virtual Object take_array(cuseal_value& result) {
    return to_python(*static_cast<const cuseal_array*>(result.pointer));
  }

 protected:
  [[nodiscard]] bool is_frameworks(cuseal_device device) const {
    return framework_ != nullptr && framework_->can_allocate_on(device);
  }

  const Framework* framework_;
  std::optional<Raised> raised_;

 private:
  static cuseal_status allocate_for(void* self, const cuseal_tensor* like,
                                    cuseal_array** array) noexcept;

  Object to_python(const cuseal_array& array);
  cuseal_array* allocate(const cuseal_tensor& like);
  cuseal_array* from_framework(const cuseal_tensor& like);
  Object copied(const cuseal_tensor& source);

  cuseal_stream stream_;
  std::shared_ptr<Stream> home_;  // In whose order the runtime's memory is freed.
  bool has_borrowed_stream_ = false;
  PyObject* given_;
  bool keeps_to_current_ = false;
  std::vector<Object> kept_;  // Until that wait, the current stream must not reuse them.
  std::optional<Failure> own_failure_;
};

}  // namespace cuseal::caller
