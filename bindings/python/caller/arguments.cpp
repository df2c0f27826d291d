#include "arguments.hpp"

#include "half.hpp"
#include "object.hpp"
#include "results.hpp"

#include <spelling.hpp>

#include <bit>

namespace cuseal::caller {

using bindings::Kind;
using bindings::Member;
using bindings::Type;

namespace {

constexpr cuseal_dtype address_type{CUSEAL_UINT, 64, 1};

cuseal_value number_of(cuseal_dtype dtype, std::uint64_t bits) {
  if (dtype.code == CUSEAL_FLOAT && dtype.bits > 16)
    return {CUSEAL_VALUE_FLOAT, 0, std::bit_cast<double>(bits), nullptr};
  const int tag = dtype.code == CUSEAL_BOOL  ? CUSEAL_VALUE_BOOL
                  : dtype.code == CUSEAL_INT ? CUSEAL_VALUE_INT
                                             : CUSEAL_VALUE_UINT;
  return {tag, static_cast<std::int64_t>(bits), 0, nullptr};
}

cuseal_value string_of(std::string_view bytes) {
  return {CUSEAL_VALUE_STRING, std::ssize(bytes), 0, const_cast<char*>(bytes.data())};
}

std::uint64_t integer_bits(cuseal_dtype dtype, PyObject* object) {
  const Object number = Object::steal(PyNumber_Index(object));
  if (number == nullptr) refuse_type("an integer", object);
  const bool is_signed = dtype.code == CUSEAL_INT;
  const std::uint64_t bits =
      is_signed ? PyLong_AsLongLong(number) : PyLong_AsUnsignedLongLong(number);
  const std::uint64_t highest = UINT64_MAX >> (64 - dtype.bits + (is_signed ? 1 : 0));
  if (PyErr_Occurred() == nullptr && (bits <= highest || (is_signed && ~bits <= highest)))
    return bits;
  PyErr_Clear();
  throw Refusal{text("must be from ", is_signed ? static_cast<std::int64_t>(~highest) : 0, " to ",
                     highest, ", not ", to_string(number))};
}

std::uint64_t number_bits(cuseal_dtype dtype, PyObject* object) {
  if (bindings::is_real(dtype)) {
    const double number = PyFloat_AsDouble(object);
    if (number == -1 && PyErr_Occurred() != nullptr) refuse_type("a real number", object);
    return dtype.bits == 16 ? HalfFormat(dtype).bits_of(number)
                            : std::bit_cast<std::uint64_t>(number);
  }
  if (dtype.code != CUSEAL_BOOL) return integer_bits(dtype, object);
  // NumPy's is bool_, or from 2.0 on bool.
  if (!PyBool_Check(object) && !type_name(object).starts_with("bool"))
    refuse_type("True or False", object);
  return is_true(object) ? 1 : 0;
}

// As pybind11 takes one. Any number is a bool, and a Scalar is of the kind that it was in Python.
cuseal_value converted_number(const Type& type, PyObject* object) {
  const bool is_loose = type.has(note::flag::loose);
  const bool is_bool = is_loose ? PyBool_Check(object) != 0
                                : type.dtype.code == CUSEAL_BOOL &&
                                      (object == Py_None || PyNumber_Check(object) != 0);
  if (is_bool) return {CUSEAL_VALUE_BOOL, is_true(object) ? 1 : 0, 0, nullptr};
  const cuseal_dtype dtype =
      is_loose && PyLong_Check(object) ? cuseal_dtype{CUSEAL_INT, 64, 1} : type.dtype;
  return number_of(dtype, number_bits(dtype, object));
}

// By its name in Python, or in C++.
const Member* member_named(const Type& type, PyObject* name) {
  const std::string wanted = to_string(name);
  auto found = std::ranges::find(type.members, wanted, &Member::name);
  if (found == type.members.end())
    found = std::ranges::find(type.members, wanted, &Member::source_name);
  return found == type.members.end() ? nullptr : &*found;
}

std::string members_of(const Type& type) {
  return bindings::each(
      type.members, [](const Member& member) { return "'" + member.name + "'"; }, ", ");
}

std::string quoted(PyObject* object) { return to_string(owned(PyObject_Repr(object))); }

[[noreturn]] void refuse_class(const Type& type, const char* otherwise, PyObject* object) {
  if (type_name(object) != type.name) refuse_type(text("a ", type.name, otherwise), object);
  throw Refusal{text("must be a ", type.name,
                     " of this library, not one of another, or of another load of it"),
                true};
}

// A refusal in `step` is about this part of the argument.
template <class Spell, class Step>
void for_part(const Spell& spell, const Step& step) {
  try {
    step();
  } catch (Refusal& refusal) {
    refusal.part.insert(0, spell());
    throw;
  }
}

}  // namespace

void Arguments::convert(std::span<PyObject* const> objects) {
  const bindings::Function& function = callee_.description;
  for (std::size_t i = 0; i < objects.size(); ++i) {
    parameter_ = &function.parameters[i];
    if (objects[i] == nullptr && parameter_->value) {
      put(parameter_->type, *parameter_->value, values_[i]);
    } else {
      for_argument(function.label(), parameter_->name, [&] {
        const bool is_grid_or_block = function.is_kernel && i < 2;
        is_grid_or_block ? take_dimensions(objects[i], values_[i])
                         : take(parameter_->type, objects[i], values_[i]);
      });
    }
  }
}

void Arguments::put(const Type& type, const bindings::Value& given, cuseal_value& value) {
  value = {};
  if (type.kind == Kind::number || type.kind == Kind::enumeration) {
    value = number_of(type.dtype, given.bits);
  } else if (type.kind == Kind::string) {
    value = string_of(given.text);
  } else if (type.kind != Kind::optional) {
    cuseal_value* items = make_list(given.items.size(), value);
    for (std::size_t i = 0; i < given.items.size(); ++i) {
      put(type.kind == Kind::structure ? type.members[i].type : type.item(), given.items[i],
          items[i]);
    }
  } else if (!given.items.empty()) {
    put(type.item(), given.items[0], value);
  }
}

void Arguments::take(const Type& type, PyObject* object, cuseal_value& value) {
  value = {};
  switch (type.kind) {
    case Kind::tensor:
      return take_array(type, object, value);
    case Kind::number:
      value = callee_.description.is_extension
                  ? converted_number(type, object)
                  : number_of(type.dtype, number_bits(type.dtype, object));
      return;
    case Kind::pointer:
      return take_pointer(type, object, value);
    case Kind::handle:
      return take_handle(type, object, value);
    case Kind::optional:
      if (object != Py_None) take(type.item(), object, value);
      return;
    case Kind::string:
      if (callee_.description.is_extension && PyBytes_Check(object)) {
        value = string_of(bytes_in(keep(object)));
        return;
      }
      if (!PyUnicode_Check(object) && !type.has(note::flag::loose)) refuse_type("a str", object);
      value = string_of(bytes_in(
          keep(encoded(PyUnicode_Check(object) ? Object(object) : owned(PyObject_Str(object))))));
      return;
    case Kind::object:
      return take_object(type, object, value);
    case Kind::enumeration:
      return take_enum(type, object, value);
    case Kind::structure:
      return take_struct(type, object, value);
    default:
      return take_sequence(type, object, value);
  }
}

void Arguments::take_array(const Type& type, PyObject* object, cuseal_value& value) {
  value = {CUSEAL_VALUE_TENSOR, 0, 0, nullptr};
  if (has_placeholders_ && object == Py_Ellipsis) return;
  if (callee_.description.is_extension) value.integer = reinterpret_cast<std::intptr_t>(object);
  const auto use = callee_.description.is_extension ? Borrowed::Use::unchecked
                   : type.is_written()              ? Borrowed::Use::written
                                                    : Borrowed::Use::read;
  const ArrayArgument* taken =
      array_count_ < few_arrays
          ? std::construct_at(&first_arrays_[array_count_], *parameter_, object, use)
          : &further_arrays_.emplace_back(*parameter_, object, use);
  ++array_count_;
  value.pointer = const_cast<cuseal_tensor*>(&taken->array.tensor());
}

void Arguments::take_pointer(const Type& type, PyObject* object, cuseal_value& value) {
  if (object == Py_None) return;
  if (PyLong_CheckExact(object)) {
    value = number_of(address_type, integer_bits(address_type, object));
  } else if (Framework::of(object) != nullptr || (has_placeholders_ && object == Py_Ellipsis)) {
    take_array(type, object, value);
  } else if (bindings::is_string(type) && PyUnicode_Check(object)) {
    value = string_of(bytes_in(keep(encoded(object))));
  } else if (type.dtype.bits == 0 &&
             checked(PyObject_IsInstance(object, attribute(sibling("plain"), "Handle"))) != 0) {
    take_pointer(type, attribute(object, "address"), value);
  } else if (!type.items.empty()) {
    take_struct(type.item(), object, value);
    if (type.is_written()) written_.push_front({&type.item(), object, value});
  } else {
    refuse_type(text(bindings::is_string(type) ? "a str, " : "", "an array, an address or None"),
                object);
  }
}

void Arguments::take_handle(const Type& type, PyObject* object, cuseal_value& value) {
  if (object == Py_None) return;
  // A T** may also be an array of addresses.
  if (type.has(note::flag::received) && Framework::of(object) != nullptr)
    return take_array(type, object, value);
  if (type_of(object) != callee_.library->class_of(type)) refuse_class(type, " or None", object);
  value = number_of(address_type, integer_bits(address_type, attribute(object, "address")));
  if (!type.has(note::flag::received)) return;
  std::int64_t& place = written_.emplace_front(Written{&type, object, value}).value.integer;
  value.integer = reinterpret_cast<std::intptr_t>(&place);
}

// As CUDA's dim3: one to three numbers, and ones after them.
void Arguments::take_dimensions(PyObject* object, cuseal_value& value) {
  constexpr cuseal_dtype extent{CUSEAL_UINT, 32, 1};
  const bool is_sequence = PyTuple_Check(object) || PyList_Check(object);
  const Py_ssize_t count = is_sequence ? PySequence_Size(object) : 1;
  if (count < 1 || count > 3) throw Refusal{text("must have 1 to 3 items, not ", count)};
  cuseal_value* items = make_list(3, value);
  for (Py_ssize_t i = 0; i < 3; ++i) {
    items[i] = number_of(
        extent,
        i >= count ? 1 : integer_bits(extent, is_sequence ? item(object, i) : Object(object)));
  }
}

void Arguments::write_back() {
  for (const Written& each : written_) {
    if (each.type->kind == Kind::handle) {
      checked(PyObject_SetAttrString(each.object, "address",
                                     owned(PyLong_FromUnsignedLongLong(each.value.integer))));
    } else {
      update_struct(*callee_.library, *each.type, each.value, each.object);
    }
  }
}

void Arguments::take_object(const Type& type, PyObject* object, cuseal_value& value) {
  if (PyType_IsSubtype(Py_TYPE(object),
                       reinterpret_cast<PyTypeObject*>(callee_.library->class_of(type).get())) == 0)
    refuse_class(type, "", object);
  cuseal_object* handle = ObjectBox::of(object).get();
  if (first_object_ == nullptr) first_object_ = handle;
  value = {CUSEAL_VALUE_OBJECT, 0, 0, handle};
}

void Arguments::take_enum(const Type& type, PyObject* object, cuseal_value& value) {
  // C takes any number for an enum, such as several flags at once.
  if (type_of(object) == callee_.library->class_of(type) ||
      (type.is_plain && PyLong_CheckExact(object))) {
    value = number_of(type.dtype, integer_bits(type.dtype, object));
    return;
  }
  if (!PyUnicode_Check(object)) refuse_class(type, " or the name of one", object);
  const Member* member = member_named(type, object);
  if (member == nullptr)
    throw Refusal{text("must be one of ", members_of(type), ", not ", quoted(object))};
  put(type, member->value.value_or(bindings::Value{}), value);
}

void Arguments::take_struct(const Type& type, PyObject* object, cuseal_value& value) {
  const bool is_in_order = type.is_plain && (PyTuple_Check(object) || PyList_Check(object));
  if (type.is_plain && type.name == "dim3" && (is_in_order || PyLong_Check(object)))
    return take_dimensions(object, value);
  std::vector<Object> given(type.members.size());
  if (is_in_order) {
    if (PySequence_Size(object) != std::ssize(given))
      throw Refusal{text("must have ", given.size(), " items, not ", PySequence_Size(object))};
    for (std::size_t i = 0; i < given.size(); ++i)
      given[i] = item(object, static_cast<Py_ssize_t>(i));
  } else if (type_of(object) == callee_.library->class_of(type)) {
    for (std::size_t i = 0; i < given.size(); ++i)
      given[i] = attribute(object, type.members[i].name.c_str());
  } else if (checked(PyObject_IsInstance(object,
                                         attribute(import("collections.abc"), "Mapping"))) != 0) {
    const Object pairs = owned(PyMapping_Items(object));
    for (Py_ssize_t i = 0; i < PyList_Size(pairs); ++i) {
      const Object pair = item(pairs, i);
      const Member* field = member_named(type, item(pair, 0));
      if (field == nullptr) {
        throw Refusal{text("has no field ", quoted(item(pair, 0)), ": those of ", type.name,
                           " are ", members_of(type)),
                      true};
      }
      given[field - type.members.data()] = item(pair, 1);
    }
  } else {
    refuse_class(type, " or a dict", object);
  }

  cuseal_value* fields = make_list(given.size(), value);
  for (std::size_t i = 0; i < given.size(); ++i) {
    const Member& field = type.members[i];
    if (given[i] != nullptr) {
      for_part([&] { return "." + field.name; },
               [&] { take(field.type, keep(given[i]), fields[i]); });
    } else if (field.value) {
      put(field.type, *field.value, fields[i]);
    } else {
      throw Refusal{text("lacks the field '", field.name, "' of ", type.name), true};
    }
  }
}

void Arguments::take_sequence(const Type& type, PyObject* object, cuseal_value& value) {
  // A range or a small array will do for numbers. A string is never meant as its letters.
  const bool is_sequence =
      PyList_Check(object) || PyTuple_Check(object) ||
      ((type.item().kind == Kind::number ||
        (callee_.description.is_extension && Framework::of(object) == nullptr)) &&
       PySequence_Check(object) != 0 && !PyUnicode_Check(object));
  if (!is_sequence) refuse_type("a list or a tuple", object);
  // A tuple cannot change, and the caller holds one that is a whole argument.
  const bool is_argument = PyTuple_Check(object) && &type == &parameter_->type.without_optional();
  PyObject* items = is_argument ? object : keep(owned(PySequence_Tuple(object)));
  const Py_ssize_t count = PyTuple_Size(items);
  if (type.kind == Kind::fixed && static_cast<std::uint64_t>(count) != type.length) {
    throw Refusal{text("must have ", type.length, " items, not ", count)};
  }
  cuseal_value* values = make_list(count, value);
  for (Py_ssize_t i = 0; i < count; ++i) {
    for_part([&] { return text("[", i, "]"); },
             [&] { take(type.item(), PyTuple_GetItem(items, i), values[i]); });
  }
}

cuseal_value* Arguments::make_list(std::size_t count, cuseal_value& value) {
  const bool fits = count <= first_items_.size() - item_count_;
  cuseal_value* items =
      fits ? first_items_.data() + item_count_ : lists_.emplace_front(count).data();
  if (fits) item_count_ += count;
  value = {CUSEAL_VALUE_LIST, static_cast<std::int64_t>(count), 0, items};
  return items;
}

}  // namespace cuseal::caller
