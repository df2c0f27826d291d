#include "array.hpp"

#include "dlpack_export.hpp"
#include "status.hpp"

#include <pybind11/stl.h>

#include <string>

namespace cuseal::python {

namespace py = pybind11;
using namespace py::literals;

Array::Memory::~Memory() {
  if (shared) cuseal_stream_synchronize_all(stream->raw());
  cuseal_buffer_release(stream->raw(), data);
  // The pool gives memory back to other users of the GPU only at a synchronisation.
  cuseal_stream_synchronize(stream->raw());
}

Array::Array(const std::shared_ptr<Stream>& stream, Shape shape)
    : memory_(std::make_shared<Memory>(stream)), shape_(std::move(shape)), strides_(shape_.size()) {
  std::int64_t size = 1;
  for (std::size_t axis = shape_.size(); axis-- > 0;) {
    strides_[axis] = size;
    if (__builtin_mul_overflow(size, shape_[axis], &size)) {
      throw Failure(CUSEAL_OUT_OF_MEMORY, "the size in bytes overflows 64 bits");
    }
  }
  check(cuseal_buffer_allocate(stream->raw(), size, &memory_->data));
}

std::int64_t Array::bytes() const { return shape_.empty() ? 1 : shape_[0] * strides_[0]; }

cuseal_tensor Array::tensor() const {
  return {static_cast<char*>(memory_->data) + offset_,
          stream().device(),
          static_cast<int>(shape_.size()),
          {CUSEAL_UINT, 8, 1},
          const_cast<std::int64_t*>(shape_.data()),
          const_cast<std::int64_t*>(strides_.data()),
          0};
}

Array Array::row(std::int64_t index) const {
  if (shape_.empty() || index < -shape_[0] || index >= shape_[0]) {
    throw py::index_error("index " + std::to_string(index) + " is out of range");
  }
  Array result = *this;
  result.offset_ += (index < 0 ? index + shape_[0] : index) * strides_[0];
  result.shape_.erase(result.shape_.begin());
  result.strides_.erase(result.strides_.begin());
  return result;
}

Array Array::copied_to(const std::shared_ptr<Stream>& destination) const {
  const py::gil_scoped_release unlocked;
  Array copy(destination, shape_);
  const cuseal_tensor from = tensor();
  cuseal_tensor to = copy.tensor();
  if (memory_->shared) check(cuseal_stream_synchronize_all(stream().raw()));
  check(cuseal_copy(stream().raw(), &from, &to));
  check(cuseal_stream_synchronize(stream().raw()));
  return copy;
}

namespace {

std::string device_name(const Array& array) {
  return array.stream().is_cpu() ? "cpu" : "cuda:" + std::to_string(array.stream().raw().device_id);
}

py::tuple shape_tuple(const Array& array) { return py::cast(array.shape()); }

py::buffer_info buffer_of(const Array& array) {
  if (!array.stream().is_cpu()) throw py::buffer_error("the array is on a GPU: call .numpy()");
  static std::uint8_t nothing = 0;  // The protocol wants an address even for no bytes.
  auto* data = static_cast<std::uint8_t*>(array.tensor().data);
  return {data == nullptr ? &nothing : data, array.shape(), array.strides()};
}

py::object to_numpy(const Array& array) {
  const Array on_host = array.stream().is_cpu() ? array : array.copied_to(Stream::on_cpu(0));
  return py::module_::import("numpy").attr("asarray")(py::cast(on_host));
}

}  // namespace

void bind_array(py::module_& module) {
  py::class_<Array>(module, "Array", py::buffer_protocol(),
                    "A result of uint8, on the host or on a GPU. Any framework's from_dlpack takes "
                    "it without a copy, and on the host it is also a bytes-like object.")
      .def_property_readonly("shape", &shape_tuple)
      .def_property_readonly("dtype", [](const Array&) { return "uint8"; })
      .def_property_readonly("device", &device_name, "'cpu', or such as 'cuda:0'.")
      .def_property_readonly("nbytes", &Array::bytes)
      .def("numpy", &to_numpy, "A NumPy array: of the same memory on the host, a copy from a GPU.")
      .def("__getitem__", &Array::row, "index"_a)
      .def("__len__",
           [](const Array& array) {
             if (array.shape().empty()) throw py::type_error("len() of a 0-d array");
             return array.shape()[0];
           })
      .def("__repr__",
           [](const Array& array) {
             return py::str("cuseal.Array(shape={}, dtype='uint8', device={!r})")
                 .format(shape_tuple(array), device_name(array));
           })
      .def_buffer(&buffer_of)
      // NumPy asks only when the buffer is refused, and would otherwise walk the rows one by one.
      .def("__array__",
           [](const Array& array, const py::args& arguments, const py::kwargs& keywords) {
             buffer_of(array);
             return to_numpy(array).attr("__array__")(*arguments, **keywords);
           })
      .def("__dlpack__", &export_dlpack, py::kw_only(), "stream"_a = py::none(),
           "max_version"_a = py::none(), "dl_device"_a = py::none(), "copy"_a = py::none())
      .def("__dlpack_device__",
           [](const Array& array) {
             const auto [type, id] = array.stream().device();
             return std::pair(type, id);
           })
      .attr("__module__") = "cuseal";

  module.def(
      "empty",
      [](const std::shared_ptr<Stream>& stream, Array::Shape shape) {
        return Array(stream, std::move(shape));
      },
      py::call_guard<py::gil_scoped_release>());
}

}  // namespace cuseal::python
