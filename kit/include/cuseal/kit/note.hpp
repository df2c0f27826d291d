// How a library describes its functions: an ELF note for each, which is read without loading it.
// Libraries keep these bytes for good, so a minor may add codes and trailing fields, and no more.
//
// The note's owner is "cuseal" and its type is the ABI major. It holds a Header, a Parameter for
// each argument after the stream, and then C strings: prefix, name, doc, and the arguments' names.
#pragma once

#include <array>
#include <cstdint>

namespace cuseal::note {

inline constexpr std::array<char, 7> owner{"cuseal"};
inline constexpr int most_parameters = 24;

struct Header {
  std::uint16_t abi_minor;
  std::uint16_t parameter_count;
};

enum class Role : std::uint8_t { scalar, read, written };

struct Parameter {
  static constexpr std::uint8_t strided = 1;
  static constexpr std::uint8_t optional = 2;
  static constexpr std::uint8_t staged = 4;

  Role role;
  std::uint8_t flags;
  std::uint8_t code;
  std::uint8_t bits;  // 0 for a tensor of any dtype.
};

}  // namespace cuseal::note
