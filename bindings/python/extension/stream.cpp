#include "stream.hpp"

#include "status.hpp"

#include <pybind11/stl.h>

#include <chrono>
#include <future>
#include <optional>

namespace cuseal::python {

namespace py = pybind11;

std::shared_ptr<Stream> Stream::on_cpu(int threads) {
  cuseal_stream raw{};
  check(cuseal_stream_create_cpu(threads, &raw));
  return std::make_shared<Stream>(raw);
}

std::shared_ptr<Stream> Stream::on_gpu(int device_id) {
  cuseal_stream raw{};
  check(cuseal_stream_create_cuda(device_id, &raw));
  return std::make_shared<Stream>(raw);
}

void Stream::run_interruptibly(const std::function<void()>& call) const {
  // Python runs its signal handlers on the main thread alone, so the work goes to another.
  std::future<void> work = std::async(std::launch::async, [&] {
    call();
    check(cuseal_stream_synchronize(raw_));
  });
  const auto ends_within = [&](auto time) {
    const py::gil_scoped_release unlocked;
    return work.wait_for(time) == std::future_status::ready;
  };
  while (!ends_within(std::chrono::milliseconds(50))) {
    if (PyErr_CheckSignals() != 0) {
      cuseal_stream_cancel(raw_);
      ends_within(std::chrono::hours(1));
      throw py::error_already_set();
    }
  }
  work.get();
}

void order(cuseal_stream first, cuseal_stream second) {
  if (first.handle == second.handle && first.device_id == second.device_id) return;
  cuseal_event* event = nullptr;
  check(cuseal_event_record(first, &event));
  const cuseal_status status = cuseal_stream_wait(second, event);
  cuseal_event_release(event);
  check(status);
}

void bind_stream(py::module_& module) {
  py::class_<Stream, std::shared_ptr<Stream>>(module, "Stream")
      .def_property_readonly("gpu",
                             [](const Stream& stream) {
                               return stream.is_cpu() ? std::nullopt
                                                      : std::optional(stream.raw().device_id);
                             })
      .def_static("on_cpu", &Stream::on_cpu)
      .def_static("on_gpu", &Stream::on_gpu, py::call_guard<py::gil_scoped_release>());
}

}  // namespace cuseal::python
