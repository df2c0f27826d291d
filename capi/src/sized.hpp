// Structs that start with their size, so that they can grow.
#pragma once

#include <cuseal/kit/error.hpp>

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace cuseal {

// The size of the fields that both the caller's version of the struct and ours have.
template <class Struct>
std::size_t shared_bytes(const char* argument, const Struct* given) {
  const std::uint32_t size = not_null(argument, given).size;
  if (size <= sizeof size) refuse(argument, "must have its `size` set to its sizeof, not ", size);
  return std::min<std::size_t>(size, sizeof(Struct));
}

template <class Struct, class Make>
void fill_sized(const char* argument, Struct* out, const Make& make) {
  const std::size_t bytes = shared_bytes(argument, out);
  Struct value = make();
  value.size = out->size;
  std::memcpy(out, &value, bytes);
}

// The fields that the caller's version of the struct lacks are zero.
template <class Struct>
Struct read_sized(const char* argument, const Struct* given) {
  Struct value{};
  std::memcpy(&value, given, shared_bytes(argument, given));
  return value;
}

}  // namespace cuseal
