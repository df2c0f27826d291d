// The arguments of one call, as the values that an entry takes.
#pragma once

#include "borrowed.hpp"
#include "library.hpp"

#include <algorithm>
#include <array>
#include <forward_list>
#include <list>
#include <span>
#include <vector>

namespace cuseal::caller {

class Arguments {
 public:
  struct ArrayArgument {
    ArrayArgument(const bindings::Member& of, PyObject* value, Borrowed::Use use)
        : parameter(&of), array(value, use, of.type.kind == bindings::Kind::pointer) {}

    const bindings::Member* parameter;
    Borrowed array;
  };

  explicit Arguments(const Callee& callee) : callee_(callee) {}
  Arguments(const Arguments&) = delete;
  Arguments& operator=(const Arguments&) = delete;
  ~Arguments() { std::destroy_n(first_arrays_, std::min(array_count_, few_arrays)); }

  // An object for each parameter, or NULL for its default.
  void convert(std::span<PyObject* const> objects);
  // From now on an Ellipsis stands for an array that comes later. Its tensor is NULL.
  void allow_placeholders() { has_placeholders_ = true; }
  // After a plain function's call: updates the handles and the structs that it may have written.
  void write_back();
  // Makes a value of a default. It lasts as long as this object does.
  void put(const bindings::Type& type, const bindings::Value& given, cuseal_value& value);

  [[nodiscard]] std::span<const cuseal_value> values() const {
    return {values_.data(), callee_.description.parameters.size()};
  }
  // NULL if there is none.
  [[nodiscard]] const cuseal_object* first_object() const { return first_object_; }

  template <class Visit>
  void for_each_array(const Visit& visit) {
    std::for_each_n(first_arrays_, std::min(array_count_, few_arrays), visit);
    std::ranges::for_each(further_arrays_, visit);
  }

  // The first of which `is_wanted` holds, or NULL.
  template <class IsWanted>
  const Borrowed* find_array(const IsWanted& is_wanted) {
    const Borrowed* found = nullptr;
    for_each_array([&](const ArrayArgument& each) {
      if (found == nullptr && is_wanted(each.array)) found = &each.array;
    });
    return found;
  }

 private:
  static constexpr std::size_t few_arrays = 8;

  void take(const bindings::Type& type, PyObject* object, cuseal_value& value);
  void take_array(const bindings::Type& type, PyObject* object, cuseal_value& value);
  void take_pointer(const bindings::Type& type, PyObject* object, cuseal_value& value);
  void take_handle(const bindings::Type& type, PyObject* object, cuseal_value& value);
  void take_dimensions(PyObject* object, cuseal_value& value);
  void take_object(const bindings::Type& type, PyObject* object, cuseal_value& value);
  void take_enum(const bindings::Type& type, PyObject* object, cuseal_value& value);
  void take_struct(const bindings::Type& type, PyObject* object, cuseal_value& value);
  void take_sequence(const bindings::Type& type, PyObject* object, cuseal_value& value);
  cuseal_value* make_list(std::size_t count, cuseal_value& value);
  PyObject* keep(Object object) { return kept_.emplace_back(std::move(object)); }

  const Callee& callee_;
  const bindings::Member* parameter_ = nullptr;  // The one that is being converted.
  std::array<cuseal_value, note::most_parameters> values_;
  // Another thread may change a list or a dict once the GIL is released.
  std::vector<Object> kept_;
  std::array<cuseal_value, 16> first_items_;
  std::size_t item_count_ = 0;
  std::forward_list<std::vector<cuseal_value>> lists_;
  const cuseal_object* first_object_ = nullptr;
  bool has_placeholders_ = false;

  struct Written {
    const bindings::Type* type;
    Object object;
    cuseal_value value;
  };
  std::forward_list<Written> written_;

  // Constructing these in advance would take longer than the rest of a call.
  union {
    ArrayArgument first_arrays_[few_arrays];  // NOLINT(modernize-avoid-c-arrays)
  };
  std::size_t array_count_ = 0;
  std::list<ArrayArgument> further_arrays_;
};

}  // namespace cuseal::caller
