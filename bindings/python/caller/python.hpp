// CPython's limited API, with references that count themselves and errors that are thrown.
#pragma once

#include "threads.hpp"

#include <Python.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace cuseal::caller {

class Object {
 public:
  Object() = default;
  // Takes a reference of its own.
  Object(PyObject* borrowed) : pointer_(borrowed) { Py_XINCREF(pointer_); }
  Object(const Object& other) : Object(other.pointer_) {}
  Object(Object&& other) noexcept : pointer_(other.release()) {}
  Object& operator=(Object other) noexcept {
    std::swap(pointer_, other.pointer_);
    return *this;
  }
  ~Object() { Py_XDECREF(pointer_); }

  static Object steal(PyObject* reference) {
    Object object;
    object.pointer_ = reference;
    return object;
  }

  operator PyObject*() const { return pointer_; }
  [[nodiscard]] PyObject* get() const { return pointer_; }
  [[nodiscard]] PyObject* release() { return std::exchange(pointer_, nullptr); }

 private:
  PyObject* pointer_ = nullptr;
};

// What Python has raised, taken off the thread. It must be destroyed with the GIL.
class Raised {
 public:
  Raised() {
    PyObject* type = nullptr;
    PyObject* value = nullptr;
    PyObject* traceback = nullptr;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    type_ = Object::steal(type);
    value_ = Object::steal(value);
    traceback_ = Object::steal(traceback);
  }

  [[nodiscard]] bool is(PyObject* kind) const {
    return PyErr_GivenExceptionMatches(type_, kind) != 0;
  }
  [[nodiscard]] PyObject* value() const { return value_; }
  void restore() { PyErr_Restore(type_.release(), value_.release(), traceback_.release()); }

 private:
  Object type_;
  Object value_;
  Object traceback_;
};

inline Object owned(PyObject* new_reference) {
  if (new_reference == nullptr) throw Raised();
  return Object::steal(new_reference);
}

// For the many functions whose -1 may be an answer or a failure.
template <class Number>
Number checked(Number number) {
  if (number == static_cast<Number>(-1) && PyErr_Occurred() != nullptr) throw Raised();
  return number;
}

// A name that is interned at first use.
class Interned {
 public:
  constexpr explicit Interned(const char* text) : text_(text) {}

  operator PyObject*() {
    return object_.get([&] { return owned(PyUnicode_InternFromString(text_)); });
  }

 private:
  const char* text_;
  Once<Object> object_;
};

inline Object attribute(PyObject* object, PyObject* name) {
  return owned(PyObject_GetAttr(object, name));
}
inline Object attribute(PyObject* object, const char* name) {
  return owned(PyObject_GetAttrString(object, name));
}
// An attribute that a type of C computes. It is looked up once for each type.
class Getter {
 public:
  constexpr explicit Getter(const char* name) : name_(name) {}

  Object operator()(PyObject* object) {
    auto* type = reinterpret_cast<PyObject*>(Py_TYPE(object));
    const Lookup* known = by_type_.find(type);
    if (known == nullptr) known = &by_type_.add(type, look_up(type));
    return known->get == nullptr ? attribute(object, name_)
                                 : owned(known->get(known->descriptor, object, type));
  }

 private:
  struct Lookup {
    Object type;  // So that no other type can get its address.
    Object descriptor;
    descrgetfunc get;
  };

  Lookup look_up(PyObject* type) {
    const Object descriptor = Object::steal(PyObject_GetAttr(type, name_));
    PyErr_Clear();
    if (descriptor == nullptr || Py_TYPE(descriptor.get()) != &PyGetSetDescr_Type)
      return {type, {}, nullptr};
    return {type, descriptor,
            reinterpret_cast<descrgetfunc>(PyType_GetSlot(&PyGetSetDescr_Type, Py_tp_descr_get))};
  }

  Interned name_;
  Registry<Lookup, PyObject*> by_type_;
};

inline bool has(PyObject* object, const char* name) {
  return PyObject_HasAttrString(object, name) != 0;
}
inline Object attribute_or_none(PyObject* object, const char* name) {
  return has(object, name) ? attribute(object, name) : Object(Py_None);
}
inline Object import(const std::string& name) { return owned(PyImport_ImportModule(name.c_str())); }
inline PyObject* type_of(PyObject* object) { return reinterpret_cast<PyObject*>(Py_TYPE(object)); }

template <class... Arguments>
Object call(PyObject* function, const Arguments&... arguments) {
  return owned(
      PyObject_CallFunctionObjArgs(function, static_cast<PyObject*>(arguments)..., nullptr));
}

template <class... Arguments>
Object call_method(PyObject* object, PyObject* name, const Arguments&... arguments) {
  return owned(
      PyObject_CallMethodObjArgs(object, name, static_cast<PyObject*>(arguments)..., nullptr));
}

template <class... Arguments>
Object call_method(PyObject* object, const char* name, const Arguments&... arguments) {
  return call(attribute(object, name), arguments...);
}

inline bool is_true(PyObject* object) { return checked(PyObject_IsTrue(object)) != 0; }
inline std::int64_t to_integer(PyObject* object) { return checked(PyLong_AsLongLong(object)); }
inline Object integer(std::int64_t number) { return owned(PyLong_FromLongLong(number)); }
inline Object boolean(bool value) { return value ? Py_True : Py_False; }
inline Object address(const void* pointer) {
  return owned(PyLong_FromVoidPtr(const_cast<void*>(pointer)));
}

inline void* to_address(PyObject* object) {
  void* pointer = PyLong_AsVoidPtr(object);
  if (pointer == nullptr && PyErr_Occurred() != nullptr) throw Raised();
  return pointer;
}

// Here and below, a byte that is not UTF-8 is a lone surrogate, as in a file's name.
inline Object string(std::string_view bytes) {
  return owned(
      PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "surrogateescape"));
}

inline Object encoded(PyObject* text) {
  return owned(PyUnicode_AsEncodedString(text, "utf-8", "surrogateescape"));
}

inline std::string_view bytes_in(PyObject* bytes) {
  char* start = nullptr;
  Py_ssize_t size = 0;
  checked(PyBytes_AsStringAndSize(bytes, &start, &size));
  return {start, static_cast<std::size_t>(size)};
}

inline std::string to_string(PyObject* object) {
  return std::string(bytes_in(encoded(owned(PyObject_Str(object)))));
}

template <class... Items>
Object tuple(const Items&... items) {
  return owned(PyTuple_Pack(sizeof...(items), static_cast<PyObject*>(items)...));
}

// make(index) gives each item.
template <class Make>
Object tuple_of(std::size_t count, const Make& make) {
  Object made = owned(PyTuple_New(static_cast<Py_ssize_t>(count)));
  for (std::size_t i = 0; i < count; ++i)
    PyTuple_SetItem(made, static_cast<Py_ssize_t>(i), make(i).release());
  return made;
}

inline Object item(PyObject* sequence, Py_ssize_t index) {
  return owned(PySequence_GetItem(sequence, index));
}

class WithoutGil {
 public:
  WithoutGil() = default;
  ~WithoutGil() { PyEval_RestoreThread(state_); }
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

class WithGil {
 public:
  WithGil() = default;
  ~WithGil() { PyGILState_Release(state_); }
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;

 private:
  PyGILState_STATE state_ = PyGILState_Ensure();
};

}  // namespace cuseal::caller
