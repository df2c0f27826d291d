// Calls plain functions and launches kernels, by the layouts that the compiler gave their types.
#include "runtime.hpp"

#include <cuseal/kit/export/plain_function.hpp>
#include <cuseal/kit/note.hpp>

#include <cstring>

namespace cuseal::detail {
namespace {

using note::Kind;

// Room for a value of a layout, for the length of a call.
char* place_for(Call& call, const Layout& layout) {
  auto* block = static_cast<char*>(temporary(call, layout.size + layout.alignment, 1));
  return block + -reinterpret_cast<std::uintptr_t>(block) % layout.alignment;
}

template <class T>
T load(const char* place) {
  T value{};
  std::memcpy(static_cast<void*>(&value), place, sizeof value);
  return value;
}

// Calls visit(name, layout, offset, index) for each field or item.
template <class Visit>
void for_each_part(const Name* whole, const Layout& layout, const Visit& visit) {
  for (std::uint32_t i = 0; i < layout.count; ++i) {
    const bool is_fixed = layout.kind == static_cast<std::uint8_t>(Kind::fixed);
    const Part& part = layout.parts[is_fixed ? 0 : i];
    visit(Name{part.name, whole, i}, *part.layout, is_fixed ? i * part.layout->size : part.offset,
          i);
  }
}

bool is_float(cuseal_dtype dtype) { return dtype.code == CUSEAL_FLOAT && dtype.bits > 16; }

// A float of 16 bits travels as its bits.
cuseal_dtype as_integer(cuseal_dtype dtype) {
  return dtype.code == CUSEAL_INT ? dtype : cuseal_dtype{CUSEAL_UINT, dtype.bits, 1};
}

void require_elements(const Tensor& tensor, const Layout& pointer) {
  const cuseal_dtype lane{pointer.dtype.code, pointer.dtype.bits, 1};
  const std::size_t lanes = pointer.dtype.lanes;
  if (lane.bits == 0) {
    if (pointer.parts != nullptr) tensor.require_alignment(pointer.parts->layout->alignment);
    return;
  }
  const cuseal_dtype given = tensor.dtype();
  const bool is_bytes =
      (pointer.flags & note::flag::text) != 0 && given.bits == 8 && given.code <= CUSEAL_UINT;
  const bool is_complex = lanes == 2 && lane.code == CUSEAL_FLOAT && given.code == CUSEAL_COMPLEX &&
                          given.bits == 2 * lane.bits;
  if (!is_bytes && !is_complex) tensor.require_dtype(lane);
  if (!is_complex && tensor.size() % lanes != 0)
    refuse(tensor.name(), "must hold whole vectors of ", lanes, ", not shape ",
           describe(tensor.shape()));
  tensor.require_alignment(std::min<std::size_t>(lane.bits / 8 * (lanes == 3 ? 1 : lanes), 16));
}

// Turns values into the bytes that a function takes.
class Packer {
 public:
  Packer(Call& call, bool is_for_kernel) : call_(call), is_for_kernel_(is_for_kernel) {}

  void pack_parts(const Name* whole, const Layout& layout, const cuseal_value* values,
                  char* place) {
    for_each_part(whole, layout,
                  [&](const Name& name, const Layout& part, std::size_t offset, std::size_t i) {
                    pack(name, part, values[i], place + offset);
                  });
  }

 private:
  void pack(const Name& name, const Layout& layout, const cuseal_value& value, char* place) {
    const Kind kind{layout.kind};
    if (kind == Kind::structure || kind == Kind::fixed)
      return pack_parts(&name, layout, take_items(name, value, layout.count).data(), place);
    const std::uint64_t bits =
        kind == Kind::pointer || kind == Kind::handle
            ? reinterpret_cast<std::uintptr_t>(pointer_in(name, layout, value))
            : bits_in(name, layout.dtype, value);
    std::memcpy(place, &bits, layout.size);
  }

  static std::uint64_t bits_in(const Name& name, cuseal_dtype dtype, const cuseal_value& value) {
    if (dtype.code == CUSEAL_BOOL) return take_bool(name, value) ? 1 : 0;
    if (!is_float(dtype)) return take_integer(name, value, as_integer(dtype));
    const double real = take_real(name, value);
    return dtype.bits == 64 ? __builtin_bit_cast(std::uint64_t, real)
                            : __builtin_bit_cast(std::uint32_t, static_cast<float>(real));
  }

  const void* pointer_in(const Name& name, const Layout& layout, const cuseal_value& value) {
    if (value.tag == CUSEAL_VALUE_TENSOR) return first_element(name, layout, value);
    const bool is_string =
        value.tag == CUSEAL_VALUE_STRING && (layout.flags & note::flag::text) != 0;
    const bool is_struct = value.tag == CUSEAL_VALUE_LIST && layout.parts != nullptr;
    if ((is_string || is_struct) && is_for_kernel_)
      refuse(spell(name).c_str(), "must be in a GPU's memory, since a kernel reads it");
    if (is_string) return take_c_string(call_, name, value);
    if (is_struct) {
      char* place = place_for(call_, *layout.parts->layout);
      pack(name, *layout.parts->layout, value, place);
      return place;
    }
    const std::uint64_t address =
        value.tag == CUSEAL_VALUE_NONE ? 0 : take_integer(name, value, {CUSEAL_UINT, 64, 1});
    if (address == 0 && (layout.flags & note::flag::required) != 0) refuse_null(name);
    return reinterpret_cast<const void*>(address);  // NOLINT(performance-no-int-to-ptr)
  }

  const void* first_element(const Name& name, const Layout& pointer, const cuseal_value& value) {
    const auto* raw = static_cast<const cuseal_tensor*>(value.pointer);
    const std::string spelled = name.parent == nullptr ? std::string() : spell(name);
    const Tensor tensor(name.parent == nullptr ? name.text : spelled.c_str(), raw);
    require_elements(tensor, pointer);
    tensor.require_contiguous();
    const void* first = static_cast<const char*>(raw->data) + raw->byte_offset;
    if (!is_for_kernel_ || tensor.size() == 0) return first;
    // PyTorch and NumPy do not say which of their memory is pinned.
    if (tensor.is_pageable() && !gpu_side::can_reach(first)) {
      refuse(tensor.name(),
             "is in pageable host memory, which a kernel cannot reach: pass an array that is on "
             "the GPU, or pinned");
    }
    tensor.require_host_or_device_of(call_.stream);
    return first;
  }

  Call& call_;
  bool is_for_kernel_;
};

cuseal_value scalar_at(const Layout& layout, const char* place) {
  const Kind kind{layout.kind};
  if (kind == Kind::pointer || kind == Kind::handle)
    return {CUSEAL_VALUE_UINT, load<std::int64_t>(place), 0, nullptr};
  if (is_float(layout.dtype))
    return {CUSEAL_VALUE_FLOAT, 0, layout.size == 8 ? load<double>(place) : load<float>(place),
            nullptr};
  std::int64_t number = 0;
  std::memcpy(&number, place, layout.size);
  const unsigned unused = 64 - layout.dtype.bits;
  if (layout.dtype.code == CUSEAL_INT)
    return {CUSEAL_VALUE_INT, number << unused >> unused, 0, nullptr};
  return {layout.dtype.code == CUSEAL_BOOL ? CUSEAL_VALUE_BOOL : CUSEAL_VALUE_UINT, number, 0,
          nullptr};
}

// A list that the value has is filled again, and the arrays and strings in it stay.
void unpack(Call& call, const Layout& layout, const char* place, cuseal_value& value) {
  const Kind kind{layout.kind};
  if (kind != Kind::structure && kind != Kind::fixed) {
    if (value.tag < CUSEAL_VALUE_STRING) value = scalar_at(layout, place);
    return;
  }
  if (value.tag != CUSEAL_VALUE_LIST) make_list(call, value, layout.count);
  for_each_part(nullptr, layout,
                [&](const Name&, const Layout& part, std::size_t offset, std::size_t i) {
                  unpack(call, part, place + offset, static_cast<cuseal_value*>(value.pointer)[i]);
                });
}

void give_result(Call& call, const Layout& layout, const char* place, cuseal_value& result) {
  const bool is_string = Kind{layout.kind} == Kind::pointer && layout.flags == note::flag::text;
  if (!is_string) return unpack(call, layout, place, result);
  if (const auto* string = load<const char*>(place)) give_string(result, string);
}

// The structs that were passed by their addresses, and may have been written.
void give_back(Call& call, const Layout& arguments, const char* packed,
               const cuseal_value* values) {
  for_each_part(nullptr, arguments,
                [&](const Name&, const Layout& part, std::size_t offset, std::size_t i) {
                  cuseal_value given = values[i];
                  if ((part.flags & note::flag::written) != 0 && given.tag == CUSEAL_VALUE_LIST)
                    unpack(call, *part.parts->layout, load<const char*>(packed + offset), given);
                });
}

void call_function(Call& call, const PlainFunction& function, const cuseal_value* values,
                   cuseal_value& result) {
  char* packed = place_for(call, *function.arguments);
  Packer(call, false).pack_parts(nullptr, *function.arguments, values, packed);
  const bool returns = Kind{function.result->kind} != Kind::none;
  int status = 0;
  char* returned = returns ? place_for(call, *function.result) : reinterpret_cast<char*>(&status);
  const Stream stream = enter(call, function.takes_stream);
  // One that returns something may have dealt with a failure of CUDA's, and says so in its own way.
  call.checks_launches = !returns;
  if (!returns) call.context_guard.forget_failures();
  function.invoke(packed, returned, stream.is_cpu() ? nullptr : stream.handle());
  if (status != 0) gpu_side::throw_status(status);
  give_back(call, *function.arguments, packed, values);
  if (returns) give_result(call, *function.result, returned, result);
}

void launch(Call& call, const PlainFunction& kernel, const gpu_side::Launch& shape, char* packed) {
  if (call.stream.is_cpu()) {
    gpu_side::device_of(nullptr);  // If there is no GPU, this names the cause.
    throw Error(CUSEAL_UNSUPPORTED, "`stream` is the CPU, but a kernel needs a GPU");
  }
  std::array<void*, note::most_parameters> arguments;
  for (std::uint32_t i = 0; i < kernel.arguments->count; ++i)
    arguments[i] = packed + kernel.arguments->parts[i].offset;
  const Stream stream = enter(call, true);
  call.checks_launches = false;
  // An empty array makes an empty grid.
  if (std::ranges::count(shape.grid, 0) == 0)
    gpu_side::launch(stream, kernel.kernel, shape, arguments.data());
}

gpu_side::Dimensions take_dimensions(const Name& name, const cuseal_value& value) {
  gpu_side::Dimensions dimensions{};
  const Values items = take_items(name, value, dimensions.size());
  for (std::size_t i = 0; i < dimensions.size(); ++i)
    dimensions[i] = take_integer(name, items[i], {CUSEAL_UINT, 32, 1});
  return dimensions;
}

void plain_body(Call& call, const cuseal_value* values, cuseal_value& result) {
  const auto& function = *static_cast<const PlainFunction*>(call.closure);
  if (function.kernel == nullptr) return call_function(call, function, values, result);
  const gpu_side::Launch shape{
      take_dimensions({"grid"}, values[0]), take_dimensions({"block"}, values[1]),
      static_cast<std::uint32_t>(take_integer({"shared_bytes"}, values[2], {CUSEAL_UINT, 32, 1}))};
  std::array<char, 512> few_bytes;  // The driver copies them, so their alignment does not matter.
  char* packed = function.arguments->size <= few_bytes.size()
                     ? few_bytes.data()
                     : place_for(call, *function.arguments);
  Packer(call, true)
      .pack_parts(nullptr, *function.arguments, values + note::launch_parameters, packed);
  launch(call, function, shape, packed);
}

}  // namespace

cuseal_status run_plain(const PlainFunction& function, const cuseal_context* context,
                        const cuseal_value* arguments, std::int32_t count,
                        cuseal_value* result) noexcept {
  const std::size_t leading = function.kernel == nullptr ? 0 : note::launch_parameters;
  return run_entry(function.name, plain_body, leading + function.arguments->count, context,
                   arguments, count, result, &function);
}

cuseal_status launch_typed(const PlainFunction& kernel, cuseal_stream stream, const uint32_t* grid,
                           const uint32_t* block, uint32_t shared_bytes, void* arguments) noexcept {
  return guarded(kernel.name, [&] {
    gpu_side::Launch shape{{}, {}, shared_bytes};
    std::copy_n(&not_null("grid", grid), shape.grid.size(), shape.grid.begin());
    std::copy_n(&not_null("block", block), shape.block.size(), shape.block.begin());
    Call call({sizeof(cuseal_context), stream, nullptr, nullptr, nullptr});
    launch(call, kernel, shape, static_cast<char*>(arguments));
  });
}

}  // namespace cuseal::detail
