#include "module.hpp"

#include "status.hpp"

namespace py = pybind11;
using namespace cuseal::python;

PYBIND11_MODULE(_native, module, py::mod_gil_not_used()) {
  // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 sets the signature.
  py::register_local_exception_translator([](std::exception_ptr exception) {
    try {
      if (exception) std::rethrow_exception(exception);
    } catch (const Failure& failure) {
      raise_in_python(failure);
    }
  });
  bind_events(module);
  bind_machine(module);
  bind_fft(module);
  bind_interleave(module);
  bind_memory(module);
  bind_plot(module);
}
