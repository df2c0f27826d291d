#include "module.hpp"

#include "array.hpp"
#include "status.hpp"
#include "stream.hpp"

namespace py = pybind11;
using namespace cuseal::python;

PYBIND11_MODULE(_native, module) {
  // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 sets the signature.
  py::register_local_exception_translator([](std::exception_ptr exception) {
    try {
      if (exception) std::rethrow_exception(exception);
    } catch (const Failure& failure) {
      const py::object error =
          py::module_::import("cuseal._errors")
              .attr("from_status")(failure.status, py::bytes(failure.what()), failure.cause);
      py::set_error(py::type::of(error), error);
    }
  });
  bind_stream(module);
  bind_array(module);
  bind_machine(module);
  bind_plot(module);
}
