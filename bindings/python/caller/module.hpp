// What the parts of the extension share. Each copy of it in a process has its own of all this.
#pragma once

#include "errors.hpp"
#include "python.hpp"

#include <cuseal/entry.h>

#include <memory>
#include <vector>

namespace cuseal::caller {

// A Python file of the same package.
Object sibling(const char* name);

// Streams and memory come from the first library that was loaded with a runtime.
const cuseal_runtime& runtime();
// For what the runtime has made, and which so shows that there is one.
const cuseal_runtime& known_runtime() noexcept;
void offer_runtime(const cuseal_runtime& offered);

inline void check(cuseal_status status) {
  if (status != CUSEAL_OK)
    throw Failure(status, runtime().last_error(), runtime().last_error_cause());
}

// A Python object around a T. Python's classes may derive from it.
template <class T>
struct Box {
  PyObject head;
  T value;

  static inline PyObject* type = nullptr;

  static T& of(PyObject* object) { return reinterpret_cast<Box*>(object)->value; }
  static bool is(PyObject* object) {
    return PyObject_TypeCheck(object, reinterpret_cast<PyTypeObject*>(type));
  }

  static Object make(PyObject* subtype, T value) {
    Object object = owned(PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(subtype), 0));
    std::construct_at(&of(object), std::move(value));
    return object;
  }

  static void destroy(PyObject* object) {
    PyTypeObject* subtype = Py_TYPE(object);
    std::destroy_at(&of(object));
    reinterpret_cast<freefunc>(PyType_GetSlot(subtype, Py_tp_free))(object);
    Py_DECREF(subtype);
  }

  // Python cannot make one itself.
  static void add_to(PyObject* module, const char* name, std::vector<PyType_Slot> slots) {
    slots.push_back({Py_tp_dealloc, reinterpret_cast<void*>(destroy)});
    slots.push_back({});
    PyType_Spec spec{name, sizeof(Box), 0, Py_TPFLAGS_BASETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                     slots.data()};
    type = owned(PyType_FromSpec(&spec)).release();
    checked(PyModule_AddType(module, reinterpret_cast<PyTypeObject*>(type)));
  }
};

template <class... Arguments>
constexpr std::size_t arity_of(Object (* /*function*/)(Arguments...)) {
  return sizeof...(Arguments);
}

// Describes a function of objects. The first is the module, or the instance.
template <auto Function>
PyMethodDef method(const char* name) {
  constexpr std::size_t arity = arity_of(Function) - 1;
  const auto enter = [](PyObject* self, PyObject* const* values, Py_ssize_t count) {
    return for_python([&] {
      if (count != arity) throw Misuse(PyExc_TypeError, "the number of arguments is wrong");
      return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
        return Function(self, values[Index]...);
      }(std::make_index_sequence<arity>());
    });
  };
  return {name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(+enter)), METH_FASTCALL,
          nullptr};
}

template <auto Function>
PyGetSetDef property(const char* name) {
  const auto get = [](PyObject* self, void*) { return for_python([&] { return Function(self); }); };
  return {name, get, nullptr, nullptr, nullptr};
}

// Each adds its types and functions to the module.
void add_arrays(PyObject* module);
void add_functions(PyObject* module);
void add_kernels(PyObject* module);
void add_libraries(PyObject* module);
void add_objects(PyObject* module);
void add_operands(PyObject* module);
void add_streams(PyObject* module);

}  // namespace cuseal::caller
