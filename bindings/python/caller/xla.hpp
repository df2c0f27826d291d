// One handler of XLA's FFI, for every function. It runs on XLA's threads, and never takes the GIL.
#pragma once

#include "library.hpp"

namespace cuseal::caller {

// The attributes of a custom call: the name by which the handler finds the function, and the bytes
// of its arguments. `arguments` is a dict, with an Ellipsis for each array. `buffers` numbers those
// in order, among XLA's operands and then its results, and ends with the number of the first
// result that the function returns. The callee must never be destroyed.
Object xla_attributes(const Callee& callee, PyObject* arguments, PyObject* buffers);

// Capsules, for the CPU and for CUDA.
Object xla_handlers();

}  // namespace cuseal::caller
