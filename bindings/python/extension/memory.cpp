// Host memory that a GPU can reach: what is pinned in place, and named segments.
#include "module.hpp"
#include "status.hpp"
#include "stream.hpp"

#include <memory>
#include <optional>
#include <string>

namespace cuseal::python {

namespace py = pybind11;

namespace {

// It holds the buffer, so the memory can neither move nor go while it is pinned.
class Pin {
 public:
  Pin(Stream stream, const py::buffer& bytes) : stream_(stream), buffer_(bytes.request(true)) {
    const py::gil_scoped_release unlocked;
    check(cuseal_pin(stream_.raw, buffer_->ptr, buffer_->size));
  }
  ~Pin() { close(); }
  Pin(const Pin&) = delete;
  Pin& operator=(const Pin&) = delete;

  void close() {
    if (buffer_) cuseal_unpin(stream_.raw, buffer_->ptr);
    buffer_.reset();
  }

 private:
  Stream stream_;
  std::optional<py::buffer_info> buffer_;
};

struct Segment {
  using Handle = std::unique_ptr<cuseal_shared_memory, decltype(&cuseal_shared_memory_release)>;

  Segment(Stream stream, const std::string& name, std::uint64_t bytes, bool is_new) {
    const py::gil_scoped_release unlocked;
    cuseal_shared_memory* made = nullptr;
    const auto make = is_new ? cuseal_shared_memory_create : cuseal_shared_memory_open;
    check(make(stream.raw, name.c_str(), bytes, &made));
    handle.reset(made);
  }

  Handle handle{nullptr, cuseal_shared_memory_release};
};

}  // namespace

void bind_memory(py::module_& module) {
  py::class_<Pin>(module, "Pin")
      .def(py::init<Stream, const py::buffer&>(), py::keep_alive<1, 2>())
      .def("close", &Pin::close);
  py::class_<Segment>(module, "Segment", py::buffer_protocol())
      .def(py::init<Stream, const std::string&, std::uint64_t, bool>())
      .def_buffer([](const Segment& segment) {
        return py::buffer_info(
            static_cast<std::uint8_t*>(cuseal_shared_memory_data(segment.handle.get())),
            static_cast<py::ssize_t>(cuseal_shared_memory_size(segment.handle.get())));
      });
  module.def("unlink_segment",
             [](const std::string& name) { check(cuseal_shared_memory_unlink(name.c_str())); });
  module.def("trim_memory", [](int device_id) { check(cuseal_trim_memory(device_id)); });
}

}  // namespace cuseal::python
