#include "results.hpp"

#include "half.hpp"
#include "object.hpp"

#include <spelling.hpp>

#include <span>

namespace cuseal::caller {

using bindings::Kind;

namespace {

Object number_in(const cuseal_value& value) {
  if (value.tag == CUSEAL_VALUE_BOOL) return boolean(value.integer != 0);
  if (value.tag == CUSEAL_VALUE_FLOAT) return owned(PyFloat_FromDouble(value.real));
  if (value.tag == CUSEAL_VALUE_UINT) return owned(PyLong_FromUnsignedLongLong(value.integer));
  return integer(value.integer);
}

bool borrows(const cuseal_value& value) {
  if (value.tag != CUSEAL_VALUE_LIST) return value.tag >= CUSEAL_VALUE_STRING;
  return std::ranges::any_of(std::span(static_cast<cuseal_value*>(value.pointer), value.integer),
                             borrows);
}

// These two are the __new__ and the __init__ of an extension's class.
Object empty_object(PyObject* /*module*/, PyObject* type) {
  if (checked(PyObject_IsSubclass(type, ObjectBox::type)) == 0)
    throw Misuse(PyExc_TypeError, "that is no class of a library");
  return ObjectBox::make(type, nullptr);
}

Object move_object(PyObject* /*module*/, PyObject* target, PyObject* source) {
  if (!ObjectBox::is(target) || !ObjectBox::is(source))
    throw Misuse(PyExc_TypeError, "the constructor has made no object");
  // As in pybind11, a second __init__ changes nothing: another thread may be using the object.
  const CriticalSection turn(target);
  if (ObjectBox::of(target) == nullptr) std::swap(ObjectBox::of(target), ObjectBox::of(source));
  return Py_None;
}

}  // namespace

Object to_python(const Library& library, const bindings::Type& type, cuseal_value& value,
                 Allocator& allocator) {
  if (value.tag == CUSEAL_VALUE_NONE) return Py_None;
  const auto items = [&] {
    return tuple_of(value.integer, [&](std::size_t i) {
      const bindings::Type& of = type.kind == Kind::structure ? type.members.at(i).type
                                 : type.kind == Kind::tuple   ? type.items.at(i)
                                                              : type.item();
      return to_python(library, of, static_cast<cuseal_value*>(value.pointer)[i], allocator);
    });
  };
  switch (type.kind) {
    case Kind::array:
      return allocator.take_array(value);
    case Kind::number:
      if (!bindings::is_half(type.dtype)) return number_in(value);
      return owned(
          PyFloat_FromDouble(HalfFormat(type.dtype).number_of(static_cast<int>(value.integer))));
    case Kind::handle:
      return value.integer == 0 ? Object(Py_None) : call(library.class_of(type), number_in(value));
    case Kind::optional:
      return to_python(library, type.item(), value, allocator);
    case Kind::pointer:
      if (value.tag != CUSEAL_VALUE_STRING)
        return value.integer == 0 ? Object(Py_None) : number_in(value);
      [[fallthrough]];
    case Kind::string: {
      const Object made = string(
          {static_cast<const char*>(value.pointer), static_cast<std::size_t>(value.integer)});
      return type.has(note::flag::loose) ? call_method(sibling("views"), "dtype_or_device", made)
                                         : made;
    }
    case Kind::enumeration:
      if (member_of(type, {static_cast<std::uint64_t>(value.integer), {}, {}}) == nullptr)
        return number_in(value);
      return call(library.class_of(type), number_in(value));
    case Kind::structure:
      return owned(PyObject_CallObject(library.class_of(type), items()));
    case Kind::object:
      return ObjectBox::make(
          library.class_of(type),
          ObjectHandle(static_cast<cuseal_object*>(std::exchange(value.pointer, nullptr))));
    case Kind::list:
      return owned(PySequence_List(items()));
    default:
      return items();
  }
}

void update_struct(const Library& library, const bindings::Type& type, const cuseal_value& value,
                   PyObject* target) {
  if (PyTuple_Check(target) || PyLong_Check(target)) return;
  Allocator none(nullptr, default_cpu_stream, nullptr, nullptr);
  for (std::size_t i = 0; i < type.members.size(); ++i) {
    const bindings::Member& field = type.members[i];
    cuseal_value& written = static_cast<cuseal_value*>(value.pointer)[i];
    if (borrows(written)) continue;
    const Object key =
        PyList_Check(target) ? integer(static_cast<std::int64_t>(i)) : string(field.name);
    const auto set =
        type_of(target) == library.class_of(type) ? PyObject_SetAttr : PyObject_SetItem;
    checked(set(target, key, to_python(library, field.type, written, none)));
  }
}

void add_objects(PyObject* module) {
  ObjectBox::add_to(module, "cuseal.Object", {});
  static std::array functions{method<empty_object>("empty_object"),
                              method<move_object>("move_object"), PyMethodDef{}};
  checked(PyModule_AddFunctions(module, functions.data()));
}

}  // namespace cuseal::caller
