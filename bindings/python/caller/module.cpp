#include "module.hpp"

#include <array>
#include <atomic>

namespace cuseal::caller {
namespace {

PyObject* package = nullptr;
std::atomic<const cuseal_runtime*> first_runtime = nullptr;

int fill(PyObject* module) {
  const Object result = Object::steal(for_python([&] {
    package = attribute(module, "__package__").release();
    for (auto* add : {add_arrays, add_functions, add_kernels, add_libraries, add_objects,
                      add_operands, add_streams})
      add(module);
    return Py_None;
  }));
  return result == nullptr ? -1 : 0;
}

}  // namespace

Object sibling(const char* name) { return import(to_string(package) + "." + name); }

const cuseal_runtime& runtime() {
  if (first_runtime == nullptr) {
    throw Failure(CUSEAL_UNSUPPORTED,
                  "no library that is loaded has streams and memory to offer: seal this one again");
  }
  return *first_runtime;
}

const cuseal_runtime& known_runtime() noexcept { return *first_runtime; }

void offer_runtime(const cuseal_runtime& offered) {
  const cuseal_runtime* none = nullptr;
  first_runtime.compare_exchange_strong(none, &offered);
}

}  // namespace cuseal::caller

PyMODINIT_FUNC PyInit_extension() {  // NOLINT(readability-identifier-naming)
  static std::array slots{
      PyModuleDef_Slot{Py_mod_exec, reinterpret_cast<void*>(cuseal::caller::fill)},
#ifdef Py_GIL_DISABLED
      PyModuleDef_Slot{Py_mod_gil, Py_MOD_GIL_NOT_USED},
#endif
      PyModuleDef_Slot{}};
  static PyModuleDef definition{PyModuleDef_HEAD_INIT, "extension", nullptr, 0,      nullptr,
                                slots.data(),          nullptr,     nullptr, nullptr};
  return PyModuleDef_Init(&definition);
}
