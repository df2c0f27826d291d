// The parts of cuseal._native that have no header of their own.
#pragma once

#include <pybind11/pybind11.h>

namespace cuseal::python {

void bind_machine(pybind11::module_& module);
void bind_fft(pybind11::module_& module);
void bind_interleave(pybind11::module_& module);
void bind_memory(pybind11::module_& module);
void bind_plot(pybind11::module_& module);
void bind_operands(pybind11::module_& module);
void bind_libraries(pybind11::module_& module);

}  // namespace cuseal::python
