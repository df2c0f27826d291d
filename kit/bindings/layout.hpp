// How C lays out the types of plain CUDA.
#pragma once

#include "description.hpp"

#include <cuseal/kit/portable.hpp>

#include <algorithm>

namespace cuseal::bindings {

inline std::uint64_t size_of(const Type& type);

inline std::uint64_t alignment_of(const Type& type) {
  if (type.kind == Kind::fixed) return alignment_of(type.item());
  std::uint64_t most = type.kind == Kind::structure ? type.alignment : size_of(type);
  for (const Member& field : type.members) most = std::max(most, alignment_of(field.type));
  return std::max<std::uint64_t>(most, 1);
}

inline std::uint64_t rounded_up(std::uint64_t bytes, std::uint64_t alignment) {
  return divide_up(bytes, alignment) * alignment;
}

// Of a struct's fields. Any other type has none.
inline std::vector<std::uint64_t> offsets_of(const Type& type) {
  std::vector<std::uint64_t> offsets;
  if (type.kind != Kind::structure) return offsets;
  for (std::uint64_t end = 0; const Member& field : type.members) {
    offsets.push_back(rounded_up(end, alignment_of(field.type)));
    end = offsets.back() + size_of(field.type);
  }
  return offsets;
}

inline std::uint64_t size_of(const Type& type) {
  if (type.kind == Kind::pointer || type.kind == Kind::handle) return sizeof(void*);
  if (type.kind == Kind::fixed) return type.length * size_of(type.item());
  if (type.kind != Kind::structure || type.members.empty()) return type.dtype.bits / 8;
  return rounded_up(offsets_of(type).back() + size_of(type.members.back().type),
                    alignment_of(type));
}

}  // namespace cuseal::bindings
