// How Rust spells a library's types and defaults. Paths are absolute, because a user's type may be
// named like anything in the prelude.
#pragma once

#include "spelling.hpp"
#include "unicode.hpp"

namespace cuseal::bindings::rust {

// Of a type or a module, which must hide neither a primitive type nor the module `raw`. `raw_`
// gains an underscore as `raw` does, so that no two names become one.
inline std::string item_name(const std::string& name) {
  constexpr std::string_view taken =
      " raw bool str f32 f64 i8 i16 i32 i64 isize u8 u16 u32 u64 usize ";
  const std::string stem = name.substr(0, name.find_last_not_of('_') + 1);
  return taken.find(text(" ", stem, " ")) == std::string_view::npos ? name : name + "_";
}

inline std::string scalar(cuseal_dtype dtype) {
  if (dtype.code == CUSEAL_BOOL) return "bool";
  if (is_half(dtype)) return "u16";
  if (dtype.code == CUSEAL_FLOAT) return text("f", dtype.bits);
  return text(dtype.code == CUSEAL_INT ? "i" : "u", dtype.bits);
}

inline std::string lane(cuseal_dtype dtype) {
  switch (dtype.code) {
    case CUSEAL_FLOAT:
      return dtype.bits == 16 ? "::cuseal_abi::F16" : scalar(dtype);
    case CUSEAL_BFLOAT:
      return "::cuseal_abi::Bf16";
    case CUSEAL_COMPLEX:
      return text("::cuseal_abi::Complex<f", dtype.bits / 2, ">");
    case CUSEAL_BOOL:
      return "::cuseal_abi::Bool";
    case CUSEAL_FLOAT8_E4M3FN:
      return "::cuseal_abi::F8E4M3";
    case CUSEAL_FLOAT8_E5M2:
      return "::cuseal_abi::F8E5M2";
    default:
      return scalar(dtype);
  }
}

// An element needs Default, which longer arrays lack. Their lanes stay a last axis.
inline std::string element(cuseal_dtype dtype) {
  const bool is_vector = dtype.lanes > 1 && dtype.lanes <= 32;
  return is_vector ? text("[", lane(dtype), "; ", dtype.lanes, "]") : lane(dtype);
}

// A constant is a parameter's default. It stands in a module of its own, and cannot be generic.
enum class Use : std::uint8_t { parameter, constant, owned };

inline std::string named(const Type& type, Use use) {
  return (use == Use::constant ? "super::" : "") + item_name(type.name);
}

inline std::string view(const Type& type, Use use) {
  const char* any = use == Use::constant ? "u8" : "impl ::cuseal_abi::Element";
  return text("::cuseal_abi::", type.is_written() ? "ViewMut" : "View", "<'_, ",
              type.dtype.bits == 0 ? any : element(type.dtype), ">");
}

// A parameter also takes a view, unless it points to a struct or is a handle.
inline std::string pointer(const Type& type, Use use) {
  const bool is_handle = type.kind == Kind::handle;
  const std::string target = is_handle                    ? named(type, use)
                             : !type.items.empty()        ? named(type.item(), use)
                             : type.has(note::flag::text) ? "::std::ffi::c_char"
                             : type.dtype.bits == 0       ? "::std::ffi::c_void"
                                                          : element(type.dtype);
  if (use == Use::parameter && !is_handle && type.items.empty())
    return text("impl ::cuseal_abi::", type.is_written() ? "PointerMut<" : "Pointer<", target, ">");
  return text(type.is_written() ? "*mut " : "*const ",
              type.has(note::flag::received) ? "*mut " : "", target);
}

inline std::string type_of(const Type& type, Use use) {
  const bool is_owned = use == Use::owned;
  const auto part = [use](const Type& item) { return type_of(item, use); };
  switch (type.kind) {
    case Kind::none:
      return "()";
    case Kind::number:
      return scalar(type.dtype);
    case Kind::string:
      return is_owned ? "::std::string::String" : "&str";
    case Kind::tensor:
      return view(type, use);
    case Kind::pointer:
    case Kind::handle:
      return pointer(type, use);
    case Kind::array:
      if (type.dtype.bits == 0) return "::cuseal_abi::AnyArray";
      return text("::cuseal_abi::Array<", element(type.dtype), ">");
    case Kind::object:
      if (is_owned) return named(type, use);
      return (type.is_written() ? "&mut " : "&") + named(type, use);
    case Kind::fixed:
      return text("[", part(type.item()), "; ", type.length, "]");
    case Kind::tuple:
      return text("(", each(type.items, part, ", "), type.items.size() == 1 ? ",)" : ")");
    case Kind::list:
      if (is_owned) return text("::std::vec::Vec<", part(type.item()), ">");
      return text("&[", part(type.item()), "]");
    case Kind::optional:
      return text("::core::option::Option<", part(type.item()), ">");
    default:
      return named(type, use);
  }
}

// In ASCII, of valid UTF-8.
inline std::string string_literal(std::string_view bytes) {
  const auto spell = [](const Character& character) {
    if (character.code >= ' ' && character.code < 0x7f)
      return escaped(std::string(character.bytes));
    const std::string code = code_of(character);
    return text("\\u{", code.substr(std::min(code.find_first_not_of("uU0"), code.size() - 1)), "}");
  };
  return text("\"", each(characters_of(bytes), spell), "\"");
}

inline std::string number_literal(cuseal_dtype dtype, const Value& value) {
  if (dtype.code == CUSEAL_BOOL) return value.bits != 0 ? "true" : "false";
  const std::string digits = digits_of(dtype, value);
  if (digits == "nan") return scalar(dtype) + "::NAN";
  return replaced(digits, "inf", scalar(dtype) + "::INFINITY");
}

// Rust has no string that is not UTF-8, and no member that its enum does not list.
inline bool has_literal(const Type& type, const Value& value) {
  if (type.kind == Kind::enumeration) return member_of(type, value) != nullptr;
  for (std::size_t i = 0; i < value.items.size(); ++i) {
    const Type& item = type.kind == Kind::structure ? type.members[i].type : type.item();
    if (!has_literal(item, value.items[i])) return false;
  }
  return std::ranges::all_of(characters_of(value.text), &Character::is_valid);
}

inline std::string literal(const Type& type, const Value& value, Use use) {
  const auto item = [use](const Member* field, const Type& of, const Value& each) {
    return text(field == nullptr ? "" : field->name + ": ", literal(of, each, use));
  };
  switch (type.kind) {
    case Kind::number:
      return number_literal(type.dtype, value);
    case Kind::string:
      return string_literal(value.text);
    case Kind::enumeration:
      return text(named(type, use), "::", member_of(type, value)->name);
    case Kind::structure:
      return text(named(type, use), " { ", each_item(type, value, item), " }");
    case Kind::fixed:
      return text("[", each_item(type, value, item), "]");
    case Kind::optional:
      return value.items.empty() ? "None" : text("Some(", each_item(type, value, item), ")");
    default:
      return "&[]";
  }
}

}  // namespace cuseal::bindings::rust
