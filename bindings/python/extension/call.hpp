// One call of a described function: its arguments from Python, its stream, and its status.
#pragma once

#include <description.hpp>

#include <pybind11/pybind11.h>

#include <span>

namespace cuseal::python {

struct Callee {
  bindings::Function description;
  void* address;
  const char* (*last_error)();
  const char* (*last_error_cause)();
  bool is_cancellable;
};

// An argument for each parameter. `stream` may be NULL.
void call(const Callee& callee, std::span<PyObject* const> arguments, PyObject* stream);

}  // namespace cuseal::python
