#pragma once

#include <Python.h>
#include <pybind11/pybind11.h>
#include <torch/library.h>
#include <torch/types.h>

namespace py = pybind11;

namespace torch {

// Every function's exceptions are translated already.
template <class Function>
Function wrap_pybind_function(Function function) {
  return function;
}

}  // namespace torch
