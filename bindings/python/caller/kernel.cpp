// kernel[grid, block]. In Python it would take a twentieth of a launch. plain.py has the rest.
#include "function.hpp"

namespace cuseal::caller {
namespace {

// It holds the function that launches it.
using KernelBox = Box<Object>;

PyObject* with_launch_shape(PyObject* self, PyObject* shape) {
  return for_python([&] {
    static constinit Once<Object> partial_type;
    PyObject* partial = partial_type.get([] { return attribute(import("_functools"), "partial"); });
    const Py_ssize_t count = PyTuple_CheckExact(shape) ? PyTuple_Size(shape) : 0;
    if (count != 2 && count != 3) return call(self);  // Which says how to launch it.
    return call(partial, KernelBox::of(self), PyTuple_GetItem(shape, 0), PyTuple_GetItem(shape, 1),
                count == 3 ? item(shape, 2) : integer(0));
  });
}

}  // namespace

Object make_kernel(const Object& launcher) {
  Object kernel = KernelBox::make(attribute(sibling("plain"), "Kernel"), launcher);
  call_method(kernel, "__init__", launcher);
  return kernel;
}

void add_kernels(PyObject* module) {
  KernelBox::add_to(module, "cuseal.Kernel",
                    {{Py_mp_subscript, reinterpret_cast<void*>(with_launch_shape)}});
}

}  // namespace cuseal::caller
