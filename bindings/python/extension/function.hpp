// The one generic caller: any described function of a sealed library, as a Python function.
#pragma once

#include <description.hpp>

#include <pybind11/pybind11.h>

#include <vector>

namespace cuseal::python {

// `library` is a handle from dlopen that is never closed. Only libcuseal's own functions know the
// streams by which Ctrl-C cancels a call.
pybind11::dict functions_of(void* library, const std::vector<bindings::Function>& descriptions,
                            const pybind11::str& module_name, bool is_libcuseal);

}  // namespace cuseal::python
