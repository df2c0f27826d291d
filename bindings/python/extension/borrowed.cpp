#include "borrowed.hpp"

#include "array.hpp"
#include "status.hpp"
#include "stream.hpp"

#include <algorithm>
#include <string_view>

namespace cuseal::python {

namespace py = pybind11;
using namespace py::literals;
using Protocol = Framework::Protocol;

namespace {

PyObject* interned(const char* name) { return PyUnicode_InternFromString(name); }

bool is_true(PyObject* new_reference) {
  if (new_reference == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(new_reference).ptr() == Py_True;
}

void require_rank_in_range(int rank) {
  if (rank < 0 || rank > CUSEAL_MAX_RANK) {
    throw Refusal{"must have at most 8 dimensions, not " + std::to_string(rank)};
  }
}

// `format` is in the notation of the struct module.
cuseal_dtype dtype_of_format(std::string_view format, Py_ssize_t bytes) {
  if (format.find_first_of(">!") == 0 && bytes > 1) {
    throw Refusal{"is byte-swapped: convert it to the native byte order first"};
  }
  format.remove_prefix(std::min(format.find_first_not_of("@=<>!"), format.size()));
  const auto is_one_of = [&](std::string_view codes) {
    return format.size() == 1 && codes.find(format[0]) != std::string_view::npos;
  };
  const auto with = [&](int code) {
    return cuseal_dtype{static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * bytes), 1};
  };
  if (is_one_of("efd")) return with(CUSEAL_FLOAT);
  if (is_one_of("bhilqn")) return with(CUSEAL_INT);
  if (is_one_of("BHILQNc")) return with(CUSEAL_UINT);
  if (format == "?") return with(CUSEAL_BOOL);
  if (format == "Zf" || format == "Zd") return with(CUSEAL_COMPLEX);
  throw Refusal{"must hold plain numbers, not items of format '" + std::string(format) + "'"};
}

bool has_adjacent_elements(const cuseal_tensor& tensor) {
  for (int axis = 0; axis < tensor.ndim && tensor.strides != nullptr; ++axis) {
    if (tensor.strides[axis] == 1 && tensor.shape[axis] > 1) return true;
  }
  return false;
}

[[noreturn]] void refuse_read_only() { throw Refusal{"is written, but the array is read-only"}; }

}  // namespace

Borrowed::Borrowed(PyObject* object, bool is_written)
    : object_(object), framework_(Framework::of(object)), is_written_(is_written) {
  if (framework_ == nullptr) {
    throw Refusal{std::string("must be an array, not ") + Py_TYPE(object)->tp_name, true};
  }
  if (is_written && framework_->is_immutable)
    throw Refusal{"is written, but the array is immutable"};

  switch (framework_->protocol) {
    case Protocol::exchange_table:
      take_from_table();
      break;
    case Protocol::own:
      tensor_ = py::handle(object).cast<const Array&>().tensor();
      break;
    case Protocol::buffer:
      take_buffer();
      break;
    case Protocol::dlpack:
      const py::tuple device = py::handle(object).attr("__dlpack_device__")();
      tensor_.device = {py::int_(device[0]), py::int_(device[1])};
  }
}

void Borrowed::prepare_for(cuseal_stream stream) {
  if (framework_->protocol == Protocol::dlpack) return take_capsule(stream);
  if (framework_->protocol == Protocol::exchange_table && is_on_gpu()) {
    const int device_id = tensor_.device.device_id;
    order({CUSEAL_CUDA, device_id, framework_->current_stream(device_id).value_or(nullptr)},
          stream);
  }
}

void Borrowed::hand_back(cuseal_stream stream) const {
  if (const auto own = framework_->current_stream(stream.device_id)) {
    order(stream, {CUSEAL_CUDA, stream.device_id, *own});
  }
}

void Borrowed::take_from_table() {
  if (framework_->table->borrow(object_, &tensor_) != 0) throw py::error_already_set();
  keep_extents();
  refuse_lazy_torch_state();
}

void Borrowed::take_buffer() {
  if (PyObject_GetBuffer(object_, &buffer_, PyBUF_RECORDS_RO) != 0) throw py::error_already_set();
  if (is_written_ && buffer_.readonly != 0) refuse_read_only();
  require_rank_in_range(buffer_.ndim);
  const cuseal_dtype dtype =
      dtype_of_format(buffer_.format == nullptr ? "B" : buffer_.format, buffer_.itemsize);
  tensor_ = {buffer_.buf, {CUSEAL_CPU, 0}, buffer_.ndim, dtype, buffer_.shape, buffer_.strides, 0};
  keep_extents();
  for (int axis = 0; axis < buffer_.ndim && tensor_.strides != nullptr; ++axis) {
    if (strides_[axis] % buffer_.itemsize != 0 && shape_[axis] > 1) {
      throw Refusal{"has a stride that is not a whole number of elements: copy it first"};
    }
    strides_[axis] /= buffer_.itemsize;
  }
}

void Borrowed::take_capsule(cuseal_stream stream) {
  py::object consumer = py::none();
  if (is_on_gpu() && stream.device_type == CUSEAL_CUDA) {
    consumer =
        py::int_(std::max<std::uintptr_t>(reinterpret_cast<std::uintptr_t>(stream.handle), 1));
  }
  py::object array = py::reinterpret_borrow<py::object>(object_);
  if (framework_->is_torch) {
    tensor_.dtype.code = CUSEAL_COMPLEX;  // Not known yet, so every check is made.
    refuse_lazy_torch_state();
    array = array.attr("detach")();
  }
  try {
    capsule_ =
        array.attr("__dlpack__")("stream"_a = consumer, "max_version"_a = py::make_tuple(1, 1));
  } catch (const py::error_already_set& error) {
    if (!error.matches(PyExc_TypeError)) throw;
    capsule_ = array.attr("__dlpack__")("stream"_a = consumer);
  }

  // The capsule keeps its name, so its own destructor releases the array.
  if (PyCapsule_IsValid(capsule_.ptr(), dlpack::Legacy::capsule_name) != 0) {
    tensor_ = py::capsule(capsule_).get_pointer<dlpack::Legacy>()->tensor;
  } else if (PyCapsule_IsValid(capsule_.ptr(), dlpack::Versioned::capsule_name) != 0) {
    const auto* managed = py::capsule(capsule_).get_pointer<dlpack::Versioned>();
    if (managed->version.major != 1) throw Refusal{"is in a later version of DLPack than 1"};
    if (is_written_ && (managed->flags & (dlpack::read_only | dlpack::is_copied)) != 0) {
      refuse_read_only();
    }
    tensor_ = managed->tensor;
  } else {
    throw Refusal{"gave no DLPack capsule from its __dlpack__", true};
  }
  keep_extents();
}

// What a tensor's memory does not show, and PyTorch's exchange table does not look at.
void Borrowed::refuse_lazy_torch_state() const {
  static PyObject* const is_conj = interned("is_conj");
  static PyObject* const is_neg = interned("is_neg");
  const int code = tensor_.dtype.code;
  if (code == CUSEAL_INT || code == CUSEAL_UINT || code == CUSEAL_BOOL) return;

  if (framework_->requires_gradients(object_) &&
      py::module_::import("torch").attr("is_grad_enabled")().cast<bool>()) {
    throw Refusal{
        "requires gradients, which this call would lose: pass its .detach(), or call it under "
        "torch.no_grad() or from a torch.library.custom_op"};
  }
  if (code == CUSEAL_COMPLEX && is_true(PyObject_CallMethodNoArgs(object_, is_conj))) {
    throw Refusal{"is a conjugated view: pass its .resolve_conj()"};
  }
  // Asking is slow. A negated view is the .imag of a conjugated one, so it skips every other
  // number.
  if (!has_adjacent_elements(tensor_) && is_true(PyObject_CallMethodNoArgs(object_, is_neg))) {
    throw Refusal{"is a negated view: pass its .resolve_neg()"};
  }
}

void Borrowed::keep_extents() {
  require_rank_in_range(tensor_.ndim);
  for (int axis = 0; axis < tensor_.ndim; ++axis) {
    shape_[axis] = tensor_.shape[axis];
    if (tensor_.strides != nullptr) strides_[axis] = tensor_.strides[axis];
  }
  tensor_.shape = shape_.data();
  if (tensor_.strides != nullptr) tensor_.strides = strides_.data();
}

}  // namespace cuseal::python
