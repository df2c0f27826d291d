#include "framework.hpp"

#include "array.hpp"

namespace cuseal::caller {
namespace {

const dlpack::ExchangeTable* exchange_table_of(PyObject* type) {
  const auto* table =
      dlpack::inside<dlpack::ExchangeTable>(attribute_or_none(type, "__dlpack_c_exchange_api__"));
  return table != nullptr && table->major == 1 && table->borrow != nullptr ? table : nullptr;
}

bool is_ndarray(PyObject* type) {
  const Object numpy = import("numpy");
  const std::string version = to_string(attribute(numpy, "__version__"));
  const bool has_known_struct = version.starts_with("1.") || version.starts_with("2.");
  return has_known_struct && checked(PyObject_IsSubclass(type, attribute(numpy, "ndarray"))) != 0;
}

bool is_tensor_or_parameter(PyObject* type) {
  return type == attribute(import("torch"), "Tensor") ||
         type == attribute(import("torch.nn"), "Parameter");
}

std::optional<Framework> examine(PyObject* object) {
  using enum Framework::Protocol;
  PyObject* type = type_of(object);
  const Object known = call_method(sibling("frameworks"), "framework_of", type);
  const std::string name = to_string(attribute(known, "name"));
  // The table cannot say that an array is read-only, so it serves only where none is.
  const auto* table = name == "torch" ? exchange_table_of(type) : nullptr;
  Framework found{exchange_table,
                  table,
                  is_true(attribute(known, "is_immutable")),
                  name == "torch",
                  name == "torch" && is_tensor_or_parameter(type),
                  is_true(attribute(known, "allocates_on_host")),
                  attribute(known, "current_stream"),
                  known};
  if (table != nullptr) return found;

  if (found.is_torch) {
    found.protocol = torch_capsule;
  } else if (ArrayBox::is(object)) {
    found.protocol = own;
  } else if (name == "cupy" && has(type, "__cuda_array_interface__") &&
             has(type, "_c_contiguous")) {
    found.protocol = attributes;
  } else if (name == "numpy" && is_ndarray(type)) {
    found.protocol = ndarray;
  } else if (name != "numpy" && has(type, "__dlpack__")) {
    found.protocol = dlpack;
    found.is_tracer = name == "jax" && !has(type, "__dlpack_device__");
  } else if (PyObject_CheckBuffer(object) != 0) {
    found.protocol = buffer;
  } else {
    return std::nullopt;
  }
  return found;
}

}  // namespace

const Framework* Framework::of(PyObject* object) {
  static constinit Registry<Framework, PyObject*> by_type;
  if (const Framework* known = by_type.find(type_of(object))) return known;
  std::optional<Framework> framework = examine(object);
  if (!framework) return nullptr;
  Py_INCREF(type_of(object));  // For good, so that no other type can get the address.
  return &by_type.add(type_of(object), *std::move(framework));
}

std::optional<void*> Framework::current_stream(int device_id) const {
  void* stream = nullptr;
  if (table != nullptr) {
    if (table->current_stream(CUSEAL_CUDA, device_id, &stream) != 0) throw Raised();
    return stream;
  }
  if (!has_current_stream()) return std::nullopt;
  static constinit Getter ptr("ptr");
  const Object current = call(current_stream_getter, integer(device_id));
  return to_address(PyLong_CheckExact(current.get()) ? current : ptr(current));
}

}  // namespace cuseal::caller
