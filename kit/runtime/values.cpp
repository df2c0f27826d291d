// Checking the values that come in, and owning those that go out.
#include "runtime.hpp"

#include <cuseal/kit/note.hpp>

#include <cstring>

namespace cuseal::detail {
namespace {

void require_tag(const Name& name, const cuseal_value& value, int tag, const char* wanted) {
  if (value.tag != tag) refuse_kind(name, wanted, value);
}

void require_length(const Name& name, const cuseal_value& value) {
  if (value.integer < 0) refuse(spell(name).c_str(), "cannot have a length of ", value.integer);
  if (value.integer > 0 && value.pointer == nullptr) refuse_null(name);
}

const char* copied(Call& call, std::string_view string) {
  auto* copy = static_cast<char*>(temporary(call, string.size() + 1, 1));
  string.copy(copy, string.size());
  return copy;
}

void release_value(cuseal_value& value, bool with_handles) {
  if (value.tag == CUSEAL_VALUE_LIST) {
    for (cuseal_value& item : std::span(static_cast<cuseal_value*>(value.pointer), value.integer)) {
      release_value(item, with_handles);
    }
  }
  if (value.tag == CUSEAL_VALUE_LIST || value.tag == CUSEAL_VALUE_STRING) {
    std::free(value.pointer);
  } else if (with_handles && value.pointer != nullptr && value.tag == CUSEAL_VALUE_ARRAY) {
    auto* array = static_cast<cuseal_array*>(value.pointer);
    array->release(array);
  } else if (with_handles && value.pointer != nullptr && value.tag == CUSEAL_VALUE_OBJECT) {
    auto* object = static_cast<cuseal_object*>(value.pointer);
    object->release(object);
  }
  value = {};
}

}  // namespace

void* allocate_zeroed(std::size_t count, std::size_t size) {
  void* block = std::calloc(std::max<std::size_t>(count, 1), size);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void* Blocks::allocate(std::size_t count, std::size_t size) {
  void*& block = blocks_.emplace_back();
  return block = allocate_zeroed(count, size);
}

void* temporary(Call& call, std::size_t count, std::size_t size) {
  return call.temporaries.allocate(count, size);
}

void* for_caller(Call& call, std::size_t count, std::size_t size) {
  return call.callers_blocks.allocate(count, size);
}

std::string spell(const Name& name) {
  if (name.parent == nullptr) return name.text;
  return spell(*name.parent) +
         (name.text == nullptr ? text("[", name.index, "]") : text(".", name.text));
}

void refuse_null(const Name& name) { refuse(spell(name).c_str(), "must not be NULL"); }

void refuse_kind(const Name& name, const std::string& wanted, const cuseal_value& value) {
  constexpr std::array kinds{"",         "a bool", "an integer", "an integer",     "a real number",
                             "a string", "a list", "a tensor",   "an owned array", "an object"};
  if (value.tag == CUSEAL_VALUE_NONE) refuse_null(name);
  const bool is_known = static_cast<std::size_t>(value.tag) < kinds.size();
  refuse(spell(name).c_str(), "must be ", wanted, ", not ",
         is_known ? kinds[value.tag] : text("a value with the tag ", value.tag));
}

void refuse_enumerator(const Name& name, const char* members, std::int64_t number) {
  refuse(spell(name).c_str(), "must be one of ", members, ", not ", number);
}

void refuse_result(const char* type, std::int64_t number) {
  throw Error(CUSEAL_INTERNAL_ERROR,
              text("it returned ", number, " as a ", type, ", which CUSEAL_ENUM does not list"));
}

bool take_bool(const Name& name, const cuseal_value& value) {
  require_tag(name, value, CUSEAL_VALUE_BOOL, "a bool");
  return value.integer != 0;
}

std::uint64_t take_integer(const Name& name, const cuseal_value& value, cuseal_dtype dtype) {
  if (value.tag != CUSEAL_VALUE_UINT) require_tag(name, value, CUSEAL_VALUE_INT, "an integer");
  const bool is_signed = dtype.code == CUSEAL_INT;
  const bool is_negative = value.tag == CUSEAL_VALUE_INT && value.integer < 0;
  const auto bits = static_cast<std::uint64_t>(value.integer);
  const std::uint64_t highest = UINT64_MAX >> (64 - dtype.bits + (is_signed ? 1 : 0));
  if (is_negative ? is_signed && ~bits <= highest : bits <= highest) return bits;
  refuse(spell(name).c_str(), "must be from ", is_signed ? static_cast<std::int64_t>(~highest) : 0,
         " to ", highest, ", not ", is_negative ? text(value.integer) : text(bits));
}

double take_real(const Name& name, const cuseal_value& value) {
  if (value.tag == CUSEAL_VALUE_INT) return static_cast<double>(value.integer);
  if (value.tag == CUSEAL_VALUE_UINT)
    return static_cast<double>(static_cast<std::uint64_t>(value.integer));
  require_tag(name, value, CUSEAL_VALUE_FLOAT, "a real number");
  return value.real;
}

std::string_view take_string(const Name& name, const cuseal_value& value) {
  require_tag(name, value, CUSEAL_VALUE_STRING, "a string");
  require_length(name, value);
  return {static_cast<const char*>(value.pointer), static_cast<std::size_t>(value.integer)};
}

const char* take_c_string(Call& call, const Name& name, const cuseal_value& value) {
  const std::string_view string = take_string(name, value);
  if (string.find('\0') != std::string_view::npos) {
    refuse(spell(name).c_str(), "must have no NUL inside it");
  }
  return copied(call, string);
}

Values take_list(const Name& name, const cuseal_value& value) {
  require_tag(name, value, CUSEAL_VALUE_LIST, "a list");
  require_length(name, value);
  return {static_cast<const cuseal_value*>(value.pointer), static_cast<std::size_t>(value.integer)};
}

Values take_items(const Name& name, const cuseal_value& value, std::size_t count) {
  const Values items = take_list(name, value);
  if (items.size() != count) {
    refuse(spell(name).c_str(), "must have ", count, " items, not ", items.size());
  }
  return items;
}

Tensor take_tensor(Call& call, const Name& name, const cuseal_value& value, std::uint8_t flags) {
  require_tag(name, value, CUSEAL_VALUE_TENSOR, "a tensor");
  const Tensor tensor(name.parent == nullptr ? name.text : copied(call, spell(name)),
                      static_cast<const cuseal_tensor*>(value.pointer));
  if ((flags & note::flag::staged) != 0) {
    tensor.require_host_or_device_of(call.stream);
  } else {
    tensor.require_reachable_from(call.stream);
  }
  if (call.tensors.empty()) call.tensors.reserve(4);
  call.tensors.push_back({tensor, (flags & note::flag::written) != 0});
  return tensor;
}

cuseal_value* make_list(Call& call, cuseal_value& value, std::size_t count) {
  void* items = call.has_entered ? allocate_zeroed(count, sizeof(cuseal_value))
                                 : temporary(call, count, sizeof(cuseal_value));
  value = {CUSEAL_VALUE_LIST, static_cast<std::int64_t>(count), 0, items};
  return static_cast<cuseal_value*>(items);
}

void give_string(cuseal_value& value, std::string_view string) {
  auto* copy = static_cast<char*>(allocate_zeroed(string.size() + 1, 1));
  string.copy(copy, string.size());
  value = {CUSEAL_VALUE_STRING, static_cast<std::int64_t>(string.size()), 0, copy};
}

void release_result(cuseal_value* result) {
  if (result != nullptr) release_value(*result, true);
}

void release_all_but_handles(cuseal_value& value) { release_value(value, false); }

}  // namespace cuseal::detail
