// Structs that start with their size, so that they can grow.
#pragma once

#include <cuseal/kit/error.hpp>

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace cuseal {

// Fills the fields that both the caller's version of the struct and ours have.
template <class Struct, class Make>
void fill_sized(const char* argument, Struct* out, const Make& make) {
  const std::uint32_t size = not_null(argument, out).size;
  if (size <= sizeof size) refuse(argument, "must have its `size` set to its sizeof, not ", size);
  Struct value = make();
  value.size = size;
  std::memcpy(out, &value, std::min<std::size_t>(size, sizeof value));
}

}  // namespace cuseal
