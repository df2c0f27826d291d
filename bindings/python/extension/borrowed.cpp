#include "borrowed.hpp"

#include "array.hpp"
#include "dtype.hpp"
#include "status.hpp"
#include "stream.hpp"

#include <algorithm>
#include <bit>
#include <map>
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

py::object get_attribute(py::handle object, PyObject* name) {
  PyObject* value = PyObject_GetAttr(object.ptr(), name);
  if (value == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(value);
}

[[noreturn]] void refuse_swapped() {
  throw Refusal{"is byte-swapped: convert it to the native byte order first"};
}

cuseal_dtype dtype_of_buffer(const Py_buffer& buffer) {
  std::string_view format = buffer.format == nullptr ? "B" : buffer.format;
  if (format.find_first_of(">!") == 0 && buffer.itemsize > 1) refuse_swapped();
  format.remove_prefix(std::min(format.find_first_not_of("@=<>!"), format.size()));
  if (const auto dtype = dtype_of_format(format, buffer.itemsize)) return *dtype;
  throw Refusal{"must hold plain numbers, not items of format '" + std::string(format) + "'"};
}

cuseal_dtype dtype_of_object(py::handle object) {
  static auto& known = *new std::map<PyObject*, cuseal_dtype>;  // It keeps the objects alive.
  if (const auto found = known.find(object.ptr()); found != known.end()) return found->second;
  if (!object.attr("isnative").cast<bool>()) refuse_swapped();
  const auto name = object.attr("name").cast<std::string>();
  const auto dtype = dtype_named(name);
  if (!dtype) throw Refusal{"must hold plain numbers, not " + name};
  if (object.attr("isbuiltin").cast<int>() != 0) known.emplace(object.inc_ref().ptr(), *dtype);
  return *dtype;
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
    case Protocol::attributes:
      take_attributes();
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

void Borrowed::prepare_for(cuseal_stream stream, const Framework* owner_of_stream) {
  if (framework_->protocol == Protocol::dlpack) return take_capsule(stream);
  if (!is_on_gpu() || framework_ == owner_of_stream) return;
  const int device_id = tensor_.device.device_id;
  if (const auto own = framework_->current_stream(device_id)) {
    order({CUSEAL_CUDA, device_id, *own}, stream);
  }
}

void Borrowed::look() {
  if (framework_->protocol == Protocol::dlpack) take_capsule({CUSEAL_CUDA, 0, nullptr});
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
  const cuseal_dtype dtype = dtype_of_buffer(buffer_);
  tensor_ = {buffer_.buf, {CUSEAL_CPU, 0}, buffer_.ndim, dtype, buffer_.shape, buffer_.strides, 0};
  keep_extents();
  count_strides_in_elements();
}

// CuPy's __dlpack__ takes five times as long, and garbles a negative stride.
void Borrowed::take_attributes() {
  static const std::array names{interned("data"),  interned("ptr"),     interned("device_id"),
                                interned("shape"), interned("strides"), interned("dtype")};
  const auto& [data, ptr, device_id, shape, strides, dtype] = names;
  const py::object memory = get_attribute(object_, data);
  const py::tuple extents = get_attribute(object_, shape);
  const py::tuple steps = get_attribute(object_, strides);
  const int rank = static_cast<int>(extents.size());
  require_rank_in_range(rank);
  for (int axis = 0; axis < rank; ++axis) {
    shape_[axis] = PyLong_AsLongLong(PyTuple_GET_ITEM(extents.ptr(), axis));
    strides_[axis] = PyLong_AsLongLong(PyTuple_GET_ITEM(steps.ptr(), axis));
  }
  tensor_ = {PyLong_AsVoidPtr(get_attribute(memory, ptr).ptr()),
             {CUSEAL_CUDA, get_attribute(memory, device_id).cast<int>()},
             rank,
             dtype_of_object(get_attribute(object_, dtype)),
             shape_.data(),
             strides_.data(),
             0};
  count_strides_in_elements();
}

void Borrowed::count_strides_in_elements() {
  // Every size of element is a power of two.
  const int shift = std::countr_zero(tensor_.dtype.bits / 8U);
  for (int axis = 0; axis < tensor_.ndim && tensor_.strides != nullptr; ++axis) {
    if ((strides_[axis] & ((1 << shift) - 1)) != 0 && shape_[axis] > 1) {
      throw Refusal{"has a stride that is not a whole number of elements: copy it first"};
    }
    strides_[axis] >>= shift;
  }
}

void Borrowed::take_capsule(cuseal_stream stream) {
  py::object consumer = py::none();
  if (is_on_gpu() && stream.device_type == CUSEAL_CUDA) {
    consumer =
        py::int_(std::max<std::uintptr_t>(reinterpret_cast<std::uintptr_t>(stream.handle), 1));
  }
  auto array = py::reinterpret_borrow<py::object>(object_);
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
