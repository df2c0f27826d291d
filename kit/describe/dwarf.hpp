// What a compiler has recorded of functions and types, in DWARF 2 to 5.
#pragma once

#include "object_file.hpp"

#include <cstdint>
#include <deque>
#include <optional>
#include <string_view>
#include <vector>

namespace cuseal::plain {

// DW_TAG_*.
enum class Tag : std::uint16_t {
  array = 0x01,
  class_type = 0x02,
  enumeration = 0x04,
  parameter = 0x05,
  member = 0x0d,
  pointer = 0x0f,
  reference = 0x10,
  structure = 0x13,
  function_type = 0x15,
  alias = 0x16,
  union_type = 0x17,
  ellipsis = 0x18,
  inheritance = 0x1c,
  subrange = 0x21,
  base_type = 0x24,
  const_type = 0x26,
  enumerator = 0x28,
  function = 0x2e,
  volatile_type = 0x35,
  restrict_type = 0x37,
  name_space = 0x39,
  rvalue_reference = 0x42,
  parameter_pack = 0x4108,  // GCC's own.
};

// A debugging information entry.
struct Entry {
  Tag tag{};
  std::uint8_t encoding = 0;  // DW_ATE_*.
  bool is_declaration = false;
  bool is_external = false;
  bool is_trivial = false;  // Of a special member: the compiler wrote it.
  bool is_bit_field = false;
  bool is_virtual = false;
  bool is_instance = false;  // Inlined or cloned code of another entry.
  std::string_view name;
  std::string_view linkage_name;
  std::uint64_t size = 0;
  std::uint64_t alignment = 0;  // Where the source has asked for one.
  // A member's offset, an enumerator's number or a subrange's length.
  std::optional<std::uint64_t> value;
  const Entry* type = nullptr;         // NULL for void.
  const Entry* declaration = nullptr;  // Of a definition that stands apart from it.
  const Entry* parent = nullptr;
  std::vector<const Entry*> children;
};

// Empty if the object has no debug information.
std::deque<Entry> read_dwarf(const ObjectFile& object);

}  // namespace cuseal::plain
