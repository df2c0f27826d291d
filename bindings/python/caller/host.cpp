#include "host.hpp"

#include "borrowed.hpp"
#include "lent.hpp"
#include "torch.hpp"

#include <cuseal/kit/dtype.hpp>

#include <algorithm>

namespace cuseal::caller {
namespace {

// An argument is named by its address.
PyObject* argument_named(std::int64_t name) {
  return reinterpret_cast<PyObject*>(name);  // NOLINT(performance-no-int-to-ptr)
}

Object numbers_of(const std::int64_t* numbers, int count) {
  return tuple_of(count, [&](std::size_t axis) { return integer(numbers[axis]); });
}

cuseal_device device_numbered(std::int64_t gpu) {
  return gpu < 0 ? cuseal_device{CUSEAL_CPU, 0} : cuseal_device{CUSEAL_CUDA, static_cast<int>(gpu)};
}

PyObject* views_module() {
  static constinit Once<Object> module;
  return module.get([] { return sibling("views"); });
}

Object builtin_named(const std::string& name) {
  return attribute(import("builtins"), name.c_str());
}

void* address_now(const cuseal_array& array, const cuseal_tensor& known, std::int64_t bytes) {
  const Lent* lent = Lent::behind(array);
  if (lent == nullptr || !lent->framework->is_torch) return known.data;
  const Object tensor = lent->to_python();
  const cuseal_tensor now = Borrowed(tensor, Borrowed::Use::fresh).tensor();
  if (static_cast<char*>(now.data) + now.byte_offset == known.data) return known.data;
  const Object gpu = integer(known.device.device_type == CUSEAL_CUDA ? known.device.device_id : -1);
  return to_address(call_method(views_module(), "address_of", tensor, integer(bytes), gpu));
}

// It releases the array.
Object capsule_owning(cuseal_value& result) {
  const auto release = [](PyObject* capsule) {
    auto* array = static_cast<cuseal_array*>(PyCapsule_GetPointer(capsule, nullptr));
    array->release(array);
  };
  Object capsule = owned(PyCapsule_New(result.pointer, nullptr, release));
  result.pointer = nullptr;
  return capsule;
}

}  // namespace

template <class Result, class Step>
Result Host::serve(cuseal_host* host, Result failed, const Step& step) noexcept {
  auto& self = *static_cast<Host*>(host);
  const WithGil locked;
  try {
    return step(self);
  } catch (...) {
    raise_current();
    self.raised_.emplace();
    return failed;
  }
}

Host::Host(const Framework* framework, cuseal_stream stream, std::shared_ptr<Stream> own,
           PyObject* given)
    : Allocator(framework, stream, std::move(own), given), cuseal_host() {
  size = sizeof(cuseal_host);
  ask = [](cuseal_host* host, std::int32_t question, std::int64_t subject) -> std::int64_t {
    // Each allocation asks this, and may not have the GIL.
    if (const auto* self = static_cast<Host*>(host);
        question == CUSEAL_ASK_HOLDS_ARRAYS && self->framework_ != nullptr)
      return self->is_frameworks(device_numbered(subject)) ? 1 : 0;
    return serve(host, std::int64_t{0}, [&](Host& self) { return self.answer(question, subject); });
  };
  keep = [](cuseal_host* host, std::int64_t argument) {
    return serve<cuseal_array*>(host, nullptr, [&](Host&) {
      return Lent::lend(Framework::of(argument_named(argument)), {}, nullptr,
                        argument_named(argument), nullptr);
    });
  };
  rearrange = [](cuseal_host* host, std::int64_t argument, cuseal_tensor* tensor) {
    return serve(host, CUSEAL_INVALID_ARGUMENT, [&](Host&) {
      tensor->data = to_address(call_method(views_module(), "rearrange", argument_named(argument),
                                            numbers_of(tensor->shape, tensor->ndim),
                                            tensor->strides == nullptr
                                                ? Object(Py_None)
                                                : numbers_of(tensor->strides, tensor->ndim)));
      return CUSEAL_OK;
    });
  };
  locate = [](cuseal_host* host, const cuseal_array* array, const cuseal_tensor* tensor,
              std::int64_t bytes) {
    return serve<void*>(host, nullptr, [&](Host&) { return address_now(*array, *tensor, bytes); });
  };
  mark_written = [](cuseal_host* host, std::int64_t argument) {
    serve(host, false, [&](Host&) {
      if (Framework::of(argument_named(argument))->is_torch)
        Torch::get().mark_written(argument_named(argument));
      return true;
    });
  };
  report = [](cuseal_host* host, const char* kind, const char* message) {
    auto& self = *static_cast<Host*>(host);
    (std::string_view(kind).ends_with("Warning") ? self.warnings_.emplace_back()
                                                 : self.failure_.emplace()) = {kind, message};
  };
  allow_threads = [](cuseal_host* host, std::int32_t are_allowed) -> std::int32_t {
    PyThreadState*& paused = static_cast<Host*>(host)->paused_;
    const bool were_allowed = paused != nullptr;
    if (are_allowed != 0 && !were_allowed) paused = PyEval_SaveThread();
    if (are_allowed == 0 && were_allowed) PyEval_RestoreThread(std::exchange(paused, nullptr));
    return were_allowed ? 1 : 0;
  };
}

cuseal_context Host::context() {
  cuseal_context made = Allocator::context();
  made.host = this;
  return made;
}

std::int64_t Host::answer(int question, std::int64_t subject) {
  if (question <= CUSEAL_ASK_CURRENT_STREAM) {
    // A call with no arrays has not shown which kind it wants.
    if (framework_ == nullptr)
      framework_ = Framework::of(call_method(views_module(), "usual_array"));
    if (!is_frameworks(device_numbered(subject))) return 0;
    return question == CUSEAL_ASK_HOLDS_ARRAYS
               ? 1
               : reinterpret_cast<std::intptr_t>(
                     framework_->current_stream(static_cast<int>(subject)).value_or(nullptr));
  }
  if (question >= CUSEAL_ASK_RECORDS_GRADIENTS) {
    constexpr std::array functions{"records_gradients", "determinism", "default_dtype"};
    return to_integer(
        call_method(views_module(), functions.at(question - CUSEAL_ASK_RECORDS_GRADIENTS)));
  }

  PyObject* array = argument_named(subject);
  const Framework& owner = *Framework::of(array);
  if (question == CUSEAL_ASK_TAKES_VIEWS)
    return owner.allocates_on_host || owner.has_current_stream() ? 1 : 0;
  if (!owner.is_torch) return 0;
  if (question == CUSEAL_ASK_REQUIRES_GRAD) {
    const std::optional<bool> known = Torch::get().libtorch().requires_grad(array);
    return (known ? *known : is_true(attribute(array, "requires_grad"))) ? 1 : 0;
  }
  if (question == CUSEAL_ASK_STORAGE_BYTES)
    return to_integer(call_method(call_method(array, "untyped_storage"), "nbytes"));
  return to_integer(call_method(array, "storage_offset")) *
         to_integer(call_method(array, "element_size"));
}

void Host::issue_warnings() {
  for (const auto& [kind, message] : std::exchange(warnings_, {}))
    checked(PyErr_WarnFormat(builtin_named(kind), 1, "%s", message.c_str()));
}

// What the extension and the framework raise is raised as it is, as under PyTorch's build.
void Host::rethrow_failure(const std::string& function) {
  issue_warnings();
  if (raised_) throw Raised(*raised_);
  Allocator::rethrow_failure(function);
  if (!failure_) return;
  PyErr_SetObject(builtin_named(failure_->kind), string(failure_->message));
  throw Raised();
}

Object Host::take_array(cuseal_value& result) {
  if (result.integer == 0) return Allocator::take_array(result);
  const auto& view = *static_cast<const cuseal_strided_array*>(result.pointer);
  const Lent* base = view.base == nullptr ? nullptr : Lent::behind(*view.base);
  if (base != nullptr && view.relation == CUSEAL_RELATION_BASE && view.requires_grad == 0)
    return base->to_python();
  const auto same = std::ranges::find(views_, view.identity, &decltype(views_)::value_type::first);
  return same != views_.end() ? same->second
                              : views_.emplace_back(view.identity, to_view(result)).second;
}

Object Host::to_view(cuseal_value& result) {
  const auto& view = *static_cast<const cuseal_strided_array*>(result.pointer);
  const cuseal_tensor& tensor = view.array.tensor;
  const Lent* lent = view.base == nullptr ? nullptr : Lent::behind(*view.base);
  if (lent != nullptr && lent->torch_handle != nullptr && view.relation == CUSEAL_RELATION_ALONE &&
      view.requires_grad == 0 && tensor.dtype == lent->array.tensor.dtype) {
    if (Object made = Torch::get().libtorch().reinterpreted(lent->torch_handle, tensor);
        made != nullptr)
      return made;
  }
  const Object name =
      attribute((lent == nullptr ? framework_ : lent->framework)->in_python, "name");
  const Object gpu =
      tensor.device.device_type == CUSEAL_CUDA ? integer(tensor.device.device_id) : Object(Py_None);
  const Object owner = lent == nullptr ? capsule_owning(result) : Object();
  Object made = lent != nullptr
                    ? lent->to_python()
                    : call_method(views_module(), "bytes_at", name, address(tensor.data),
                                  integer(static_cast<std::int64_t>(view.bytes)), gpu, owner);
  if (lent == nullptr || view.relation != CUSEAL_RELATION_BASE) {
    made =
        call_method(views_module(), "view_of", name, made, string(describe(tensor.dtype)),
                    numbers_of(tensor.shape, tensor.ndim), numbers_of(tensor.strides, tensor.ndim),
                    integer(static_cast<std::int64_t>(tensor.byte_offset)),
                    boolean(view.relation == CUSEAL_RELATION_VIEW));
  }
  return view.requires_grad != 0 && has(made, "requires_grad_")
             ? call_method(made, "requires_grad_")
             : made;
}

}  // namespace cuseal::caller
