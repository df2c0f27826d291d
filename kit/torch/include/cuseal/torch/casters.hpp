// The types that an extension's functions take and return, as they cross an entry.
#pragma once

#include <ATen/core/Tensor.h>
#include <cuseal/entry.h>
#include <cuseal/kit/note.hpp>

#include <typeinfo>

namespace cuseal::pytorch {

using note::Kind;

// What py::class_ or py::enum_ has said of a type.
struct Class {
  const std::type_info* pointer_type;  // The type itself may be incomplete.
  const char* name = nullptr;
  const Class* base = nullptr;
  void* (*to_base)(void* instance) = nullptr;
};

template <class T>
inline Class class_of{&typeid(T*)};

struct Type {
  Kind kind;
  cuseal_dtype dtype{};
  std::uint8_t flags = 0;
  const Class* named = nullptr;
  const Type* const* items = nullptr;
  std::size_t item_count = 0;
};

struct Argument {
  const cuseal_value* value;
  const char* name;

  [[nodiscard]] bool is_none() const { return value->tag == CUSEAL_VALUE_NONE; }
  [[nodiscard]] Argument item(std::size_t index) const {
    return {static_cast<const cuseal_value*>(value->pointer) + index, name};
  }
};

// These are in runtime/values.cpp. What is taken or kept lasts until the call returns.
bool take_bool(Argument argument);
std::uint64_t take_integer(Argument argument, cuseal_dtype dtype);
double take_real(Argument argument);
c10::Scalar take_scalar(Argument argument);
std::string_view take_string(Argument argument);
c10::ScalarType take_dtype(Argument argument);
at::Tensor take_tensor(Argument argument);
std::size_t take_length(Argument argument, std::optional<std::size_t> wanted = {});
std::shared_ptr<void> take_instance(Argument argument, const Class& type);
void keep_for_call(std::shared_ptr<void> temporary);

cuseal_value give_scalar(const c10::Scalar& number);
cuseal_value give_string(std::string_view string);
cuseal_value give_dtype(c10::ScalarType dtype);
cuseal_value give_tensor(at::Tensor tensor);
cuseal_value* give_list(std::size_t length, cuseal_value& list);
cuseal_value give_instance(std::shared_ptr<void> instance, const Class& type);
// What owns an instance that a function only refers to. Empty if it is for the result to own.
std::shared_ptr<void> owner_of(const void* instance);

// Each has `type`, and one or both of take(argument) and give(result, value). This one is for a
// class, which describing the module refuses unless a py::class_ names it.
template <class T, class = void>
struct Caster {
  static constexpr Type type{Kind::object, {}, note::flag::written, &class_of<T>};

  static T& take(Argument argument) {
    return *static_cast<T*>(take_instance(argument, class_of<T>).get());
  }
  static void give(T&& instance, cuseal_value& value) {
    value = give_instance(std::make_shared<T>(std::move(instance)), class_of<T>);
  }
  static void give(const T& instance, cuseal_value& value) {
    std::shared_ptr<void> owner = owner_of(&instance);
    if constexpr (std::is_copy_constructible_v<T>) {
      if (!owner) owner = std::make_shared<T>(instance);
    }
    TORCH_CHECK(owner,
                "a reference to an object that cannot be copied needs a return_value_policy");
    value = give_instance(std::move(owner), class_of<T>);
  }
};

template <class Declared>
using CasterOf = Caster<std::remove_cv_t<std::remove_reference_t<Declared>>>;

template <Kind Whole, class... Items>
struct Holding {
  static constexpr std::array<const Type*, sizeof...(Items)> items{&CasterOf<Items>::type...};
  static constexpr Type type{Whole, {}, 0, nullptr, items.data(), items.size()};
};

template <>
struct Caster<void> {
  static constexpr Type type{Kind::none};
};

template <class T>
struct Caster<T, std::enable_if_t<std::is_arithmetic_v<T>>> {
  static constexpr bool is_bool = std::is_same_v<T, bool>;
  static constexpr bool is_real = std::is_floating_point_v<T>;
  static constexpr std::uint8_t code = is_bool               ? CUSEAL_BOOL
                                       : is_real             ? CUSEAL_FLOAT
                                       : std::is_signed_v<T> ? CUSEAL_INT
                                                             : CUSEAL_UINT;
  static constexpr Type type{Kind::number, {code, sizeof(T) < 8 ? 8 * sizeof(T) : 64, 1}};

  static T take(Argument argument) {
    if constexpr (is_bool) return take_bool(argument);
    if constexpr (is_real) return static_cast<T>(take_real(argument));
    return static_cast<T>(take_integer(argument, type.dtype));
  }
  static void give(T number, cuseal_value& value) {
    if constexpr (is_real) {
      value = {CUSEAL_VALUE_FLOAT, 0, static_cast<double>(number), nullptr};
    } else {
      const int tag = is_bool               ? CUSEAL_VALUE_BOOL
                      : std::is_signed_v<T> ? CUSEAL_VALUE_INT
                                            : CUSEAL_VALUE_UINT;
      value = {tag, static_cast<std::int64_t>(number), 0, nullptr};
    }
  }
};

template <class T>
struct Caster<T, std::enable_if_t<std::is_enum_v<T> && !std::is_same_v<T, c10::ScalarType>>> {
  using Number = Caster<std::int64_t>;
  static constexpr Type type{Kind::enumeration, Number::type.dtype, 0, &class_of<T>};

  static T take(Argument argument) { return static_cast<T>(Number::take(argument)); }
  static void give(T member, cuseal_value& value) {
    Number::give(static_cast<std::int64_t>(member), value);
  }
};

template <>
struct Caster<c10::Scalar> {
  static constexpr Type type{Kind::number, {CUSEAL_FLOAT, 64, 1}, note::flag::loose};

  static c10::Scalar take(Argument argument) { return take_scalar(argument); }
  static void give(const c10::Scalar& number, cuseal_value& value) { value = give_scalar(number); }
};

template <class T>
struct Caster<
    T, std::enable_if_t<std::is_same_v<T, std::string> || std::is_same_v<T, std::string_view> ||
                        std::is_same_v<T, const char*>>> {
  static constexpr Type type{Kind::string};

  static T take(Argument argument) {
    if constexpr (std::is_pointer_v<T>) {
      const auto ended = std::make_shared<std::string>(take_string(argument));
      keep_for_call(ended);
      return ended->c_str();
    } else {
      return T(take_string(argument));
    }
  }
  static void give(std::string_view string, cuseal_value& value) { value = give_string(string); }
};

template <std::size_t Size>
struct Caster<char[Size]> : Caster<const char*> {};

template <>
struct Caster<c10::ScalarType> {
  static constexpr Type type{Kind::string, {}, note::flag::loose};

  static c10::ScalarType take(Argument argument) { return take_dtype(argument); }
  static void give(c10::ScalarType dtype, cuseal_value& value) { value = give_dtype(dtype); }
};

template <>
struct Caster<c10::Device> {
  static constexpr Type type = Caster<c10::ScalarType>::type;

  static c10::Device take(Argument argument) { return std::string(take_string(argument)); }
  static void give(c10::Device device, cuseal_value& value) { value = give_string(device.str()); }
};

template <>
struct Caster<at::Tensor> {
  static constexpr Type type{Kind::tensor, {0, 0, 1}, note::flag::strided | note::flag::written};

  static at::Tensor take(Argument argument) { return take_tensor(argument); }
  static void give(at::Tensor tensor, cuseal_value& value) {
    value = give_tensor(std::move(tensor));
  }
};

// Moves a part of a result, unless the function has only lent that.
template <class Whole, class Declared, class Part>
void give_part(Part& part, cuseal_value& value) {
  if constexpr (std::is_reference_v<Whole> || std::is_reference_v<Declared>) {
    CasterOf<Declared>::give(part, value);
  } else {
    CasterOf<Declared>::give(std::move(part), value);
  }
}

template <class T>
struct Caster<std::optional<T>> : Holding<Kind::optional, T> {
  static std::optional<std::remove_const_t<T>> take(Argument argument) {
    if (argument.is_none()) return std::nullopt;
    return CasterOf<T>::take(argument);
  }
  template <class Whole>
  static void give(Whole&& optional, cuseal_value& value) {
    if (optional) give_part<Whole, T>(*optional, value);
  }
};

template <class T>
struct Caster<c10::OptionalArrayRef<T>> : Caster<std::optional<c10::ArrayRef<T>>> {
  static c10::OptionalArrayRef<T> take(Argument argument) {
    return Caster<std::optional<c10::ArrayRef<T>>>::take(argument);
  }
};

// As a default.
template <class None>
struct Caster<
    None, std::enable_if_t<std::is_same_v<None, std::nullopt_t> || std::is_null_pointer_v<None>>> {
  static void give(None /*none*/, cuseal_value& /*value*/) {}
};

template <class T, class Allocator>
struct Caster<std::vector<T, Allocator>> : Holding<Kind::list, T> {
  static std::vector<T, Allocator> take(Argument argument) {
    std::vector<T, Allocator> list;
    const std::size_t length = take_length(argument);
    list.reserve(length);
    for (std::size_t i = 0; i < length; ++i) list.push_back(Caster<T>::take(argument.item(i)));
    return list;
  }
  template <class Whole>
  static void give(Whole&& list, cuseal_value& value) {
    cuseal_value* next = give_list(list.size(), value);
    for (auto&& item : list) give_part<Whole, T>(item, *next++);
  }
};

template <class T>
struct Caster<c10::ArrayRef<T>> : Caster<std::vector<T>> {
  static c10::ArrayRef<T> take(Argument argument) {
    const auto items = std::make_shared<std::vector<T>>(Caster<std::vector<T>>::take(argument));
    keep_for_call(items);
    return *items;
  }
};

template <class T, std::size_t Length>
struct Caster<std::array<T, Length>> : Caster<std::vector<T>> {
  static std::array<T, Length> take(Argument argument) {
    std::array<T, Length> items{};
    take_length(argument, Length);
    for (std::size_t i = 0; i < Length; ++i) items[i] = Caster<T>::take(argument.item(i));
    return items;
  }
};

// As a parameter it is described as a list, so its items must be of one type.
template <class Tuple, class Indices, class... Items>
struct TupleCaster;

template <class Tuple, std::size_t... Index, class... Items>
struct TupleCaster<Tuple, std::index_sequence<Index...>, Items...>
    : Holding<Kind::tuple, Items...> {
  static Tuple take(Argument argument) {
    static_assert((std::is_same_v<Items, std::tuple_element_t<0, Tuple>> && ...),
                  "cuseal takes a tuple as a parameter only if its items are of one type");
    take_length(argument, sizeof...(Items));
    return Tuple{CasterOf<Items>::take(argument.item(Index))...};
  }
  template <class Whole>
  static void give(Whole&& tuple, cuseal_value& value) {
    cuseal_value* items = give_list(sizeof...(Items), value);
    (give_part<Whole, Items>(std::get<Index>(tuple), items[Index]), ...);
  }
};

template <class... Items>
struct Caster<std::tuple<Items...>>
    : TupleCaster<std::tuple<Items...>, std::index_sequence_for<Items...>, Items...> {};
template <class First, class Second>
struct Caster<std::pair<First, Second>>
    : TupleCaster<std::pair<First, Second>, std::index_sequence<0, 1>, First, Second> {};
template <>
struct Caster<std::tuple<>> : Caster<void> {
  static void give(std::tuple<> /*nothing*/, cuseal_value& /*value*/) {}
};

template <class T>
struct Caster<std::shared_ptr<T>> : Holding<Kind::optional, T> {
  using Bare = std::remove_const_t<T>;

  static std::shared_ptr<T> take(Argument argument) {
    if (argument.is_none()) return nullptr;
    return std::static_pointer_cast<T>(take_instance(argument, class_of<Bare>));
  }
  static void give(const std::shared_ptr<T>& instance, cuseal_value& value) {
    if (instance) value = give_instance(std::const_pointer_cast<Bare>(instance), class_of<Bare>);
  }
};

template <class T, class Deleter>
struct Caster<std::unique_ptr<T, Deleter>> : Caster<std::shared_ptr<T>> {
  static constexpr Type type = CasterOf<T>::type;
};

// An instance, or none.
template <class T>
struct Caster<T*, std::enable_if_t<std::is_class_v<T>>> : Holding<Kind::optional, T> {
  static T* take(Argument argument) {
    if (argument.is_none()) return nullptr;
    return static_cast<T*>(take_instance(argument, class_of<std::remove_const_t<T>>).get());
  }
  static void give(T* instance, cuseal_value& value) {
    if (instance == nullptr) return;
    const std::shared_ptr<void> owner = owner_of(instance);
    Caster<std::shared_ptr<T>>::give(
        owner ? std::static_pointer_cast<T>(owner) : std::shared_ptr<T>(instance), value);
  }
};

template <class T>
cuseal_value value_of(const T& given) {
  cuseal_value value{};
  Caster<T>::give(given, value);
  return value;
}

}  // namespace cuseal::pytorch
