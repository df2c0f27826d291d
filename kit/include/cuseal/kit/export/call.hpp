// What the code of an export asks of runtime/, which is compiled once for each library.
#pragma once

#include <cuseal/entry.h>
#include <cuseal/kit/export/registry.hpp>
#include <cuseal/kit/stream.hpp>
#include <cuseal/kit/tensor.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace cuseal::detail {

class Call;

// An argument, or a part of one: points, options.radius or views[2].
struct Name {
  const char* text;  // NULL for an item of a list.
  const Name* parent = nullptr;
  std::int64_t index = 0;
};

// A class is known by the address of this.
struct Class {
  const char* name;
  void (*destroy)(void* instance);
};

using Values = std::span<const cuseal_value>;
// Takes the arguments, calls `enter` and then the function, and gives its result.
using Body = void(Call& call, const cuseal_value* arguments, cuseal_value& result);

void release_result(cuseal_value* result);

cuseal_status run_entry(const char* symbol, Body* body, std::size_t parameter_count,
                        const cuseal_context* context, const cuseal_value* arguments,
                        std::int32_t count, cuseal_value* result,
                        const void* closure = nullptr) noexcept;

// For a typed C function. `convert` turns its arguments into values, runs the Body, and turns the
// result into C's types. After a success, the caller owns the result's arrays and objects.
cuseal_status run_typed(const char* symbol, cuseal_stream stream,
                        void (*convert)(const void* closure, Call& call, cuseal_value& result),
                        const void* closure) noexcept;

// Checks the arguments against each other, and makes their objects and the stream's context ready.
Stream enter(Call& call, bool takes_stream);
bool has_entered(const Call& call);

// Memory that lasts as long as the call.
void* temporary(Call& call, std::size_t count, std::size_t size);
// Memory that the caller frees, unless the call fails.
void* for_caller(Call& call, std::size_t count, std::size_t size);

// Each of these refuses a value of another kind, or out of range.
bool take_bool(const Name& name, const cuseal_value& value);
std::uint64_t take_integer(const Name& name, const cuseal_value& value, cuseal_dtype dtype);
double take_real(const Name& name, const cuseal_value& value);
std::string_view take_string(const Name& name, const cuseal_value& value);
const char* take_c_string(Call& call, const Name& name, const cuseal_value& value);
Values take_list(const Name& name, const cuseal_value& value);
Values take_items(const Name& name, const cuseal_value& value, std::size_t count);
Tensor take_tensor(Call& call, const Name& name, const cuseal_value& value, std::uint8_t flags);
void* take_object(Call& call, const Name& name, const cuseal_value& value, const Class& type,
                  bool is_written);
[[noreturn]] void refuse_null(const Name& name);
[[noreturn]] void refuse_enumerator(const Name& name, const char* members, std::int64_t number);

// Its items are NONE. Before `enter` they last as long as the call, and then belong to the result.
cuseal_value* make_list(Call& call, cuseal_value& value, std::size_t count);
void give_string(cuseal_value& value, std::string_view string);
// These two own what they are given, even if they throw.
void give_array(cuseal_value& value, cuseal_array* array);
void give_object(Call& call, cuseal_value& value, const Class& type, void* instance);
[[noreturn]] void refuse_result(const char* type, std::int64_t number);

}  // namespace cuseal::detail
