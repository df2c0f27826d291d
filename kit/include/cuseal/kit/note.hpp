// How a library describes its functions: an ELF note for each, which is read without loading it.
// Libraries keep these bytes for good, so a minor may add codes and trailing fields, and no more.
//
// The note's owner is "cuseal" and its type is the ABI major. It holds a Header, its Records, and
// C strings: the prefix, the name, the doc, and a name for each record.
//
// In 1.0 there is a record for each argument after the stream. Later there is one, of the role
// `signature`, at which a reader of 1.0 asks to be updated. After the strings then come:
//
//   signature: byte (takes a stream), byte (count), a member for each parameter, type (the result)
//   member:    C string (name), type, byte (has a default), value (if so)
//   type:      byte (Kind), and what Kind lists
//   value:     for a number or an enum, a word: an int64, or the bits of a double
//              for a string, a word (length) and bytes
//              for an optional, a byte (is present) and the value, if so
//              for a fixed array or a struct, the value of each item
//              for a list, nothing: it is empty
//
// Plain CUDA has notes of the owner "cuseal.plain", with a record of the role `plain`. After the
// strings come three more: the symbol, the name in the source, and why it has no signature or "".
// Then byte (is a kernel), and if it has a signature: byte (returns a cudaError_t), word (a bit for
// each place at which C takes the stream), and the signature. There a struct has a word after its
// name: its alignment, or 0 for that of its fields.
//
// A function of a PyTorch extension has a record of the role `extension`. After the strings comes
// why it has no signature or "", and then any signature. There a number and a string are followed
// by a byte of flags. A note of the owner "cuseal.module" holds the three strings of a Placement.
//
// A note of the owner "cuseal.shared" holds the SONAME of a library that is kept shared on purpose.
//
// A word is 8 bytes, with the lowest first.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace cuseal::note {

inline constexpr std::array<char, 7> owner{"cuseal"};
inline constexpr std::string_view plain_owner = "cuseal.plain";
inline constexpr std::string_view shared_owner = "cuseal.shared";
inline constexpr std::string_view module_owner = "cuseal.module";
inline constexpr int most_parameters = 64;
// A kernel's first parameters are its grid, its block and its bytes of shared memory.
inline constexpr int launch_parameters = 3;

struct Header {
  std::uint16_t abi_minor;
  std::uint16_t record_count;
};

enum class Role : std::uint8_t { scalar, read, written, signature, plain, extension };

namespace flag {
inline constexpr std::uint8_t strided = 1;
inline constexpr std::uint8_t optional = 2;  // In a Record alone.
inline constexpr std::uint8_t staged = 4;
inline constexpr std::uint8_t written = 8;    // This and the rest in a type alone.
inline constexpr std::uint8_t text = 16;      // It points to char.
inline constexpr std::uint8_t required = 32;  // It is a reference.
inline constexpr std::uint8_t received = 64;  // It is the address of a handle.
// In Python, a number keeps its own kind, and a string is a dtype or a device of PyTorch's.
inline constexpr std::uint8_t loose = 128;
}  // namespace flag

struct Record {
  Role role;
  std::uint8_t flags;
  std::uint8_t code;
  std::uint8_t bits;
};

// A dtype is three bytes: code, bits and lanes. With 0 bits it is any.
enum class Kind : std::uint8_t {
  none,
  number,       // dtype
  string,       //
  tensor,       // dtype, byte (flags)
  array,        // dtype
  object,       // C string (class), byte (flags)
  enumeration,  // C string (name), dtype, word (count), and for each a C string and a word
  structure,    // C string (name), word (count), members
  fixed,        // word (length), type
  tuple,        // word (count), types
  list,         // type
  optional,     // type
  pointer,      // dtype, byte (flags), byte (points to a struct), type (if so)
  handle,       // C string (what it points to), byte (flags)
};

}  // namespace cuseal::note
