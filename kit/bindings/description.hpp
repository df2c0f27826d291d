// The functions and types that a sealed library describes, read from its file.
#pragma once

#include <cuseal/types.h>
#include <cuseal/kit/note.hpp>

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace cuseal::bindings {

using note::Kind;

// A default. Its type says which part holds it.
struct Value {
  std::uint64_t bits = 0;    // An integer, or a double's bits.
  std::string text;          // Any bytes.
  std::vector<Value> items;  // An optional has none or one.

  bool operator==(const Value&) const = default;
};

struct Member;

struct Type {
  Kind kind = Kind::none;
  cuseal_dtype dtype{};      // With 0 bits, any.
  std::uint8_t flags = 0;    // Of a tensor, an object, a pointer or a handle, or else `loose`.
  std::uint64_t length = 0;  // Of a fixed array.
  std::string name;          // Of an enum, a struct, a class or a handle.
  std::vector<Type>
      items;  // Those of a tuple, or the one of a fixed array, list, optional or pointer.
  std::vector<Member> members;  // Of an enum or a struct.
  std::uint64_t alignment = 0;  // Of a struct, if it is more than its fields ask.
  bool is_plain = false;        // Of a named type: only plain CUDA uses it.

  [[nodiscard]] const Type& item() const { return items.front(); }
  [[nodiscard]] bool has(std::uint8_t flag) const { return (flags & flag) != 0; }
  [[nodiscard]] bool is_written() const { return has(note::flag::written); }
  [[nodiscard]] const Type& without_optional() const {
    return kind == Kind::optional ? item() : *this;
  }
};

// A parameter, a field, or a member of an enum.
struct Member {
  std::string name;
  std::string source_name;  // As C++ has it, where `name` is changed for a language.
  Type type;
  std::optional<Value> value;  // The default, or the member's number.
};

struct Function {
  std::string prefix;
  std::string name;
  std::string symbol;
  std::string doc;
  std::vector<Member> parameters;  // Without the stream.
  Type result;
  bool takes_stream = true;
  bool has_entry = false;  // One that 1.0 sealed has only its typed C function.
  std::string obstacle;    // If it cannot be called, why.

  bool is_extension = false;  // Of a PyTorch extension, whose tensors are not checked.

  // Of plain CUDA, whose types are the compiler's.
  bool is_plain = false;
  bool is_kernel = false;  // Then `symbol` is a C function that launches it.
  bool returns_cuda_status = false;
  std::uint64_t stream_positions = 0;  // A bit for each of C's parameters that is the stream.
  std::string source_name;             // Such as ns::scale<float>.

  // What messages call it.
  [[nodiscard]] const std::string& label() const { return is_plain ? source_name : symbol; }

  // Those of a plain C function, with NULL for the stream.
  [[nodiscard]] std::vector<const Member*> c_parameters() const {
    std::vector<const Member*> all;
    const Member* next = parameters.data();
    for (std::uint64_t left = stream_positions;
         left != 0 || next != parameters.data() + parameters.size(); left >>= 1) {
      const bool is_stream = (left & 1) != 0 || next == parameters.data() + parameters.size();
      all.push_back(is_stream ? nullptr : next++);
    }
    return all;
  }

  // The class that it is a method of, or NULL.
  [[nodiscard]] const Type* owner() const {
    const bool is_method = !parameters.empty() && parameters[0].type.kind == Kind::object;
    return is_method ? &parameters[0].type : nullptr;
  }
};

// Where something stands in the Python module of an extension. docs/entry.md has the roles.
struct Placement {
  std::string role;
  std::string path;
  std::string value;
};

// Every name is a C++ identifier in UTF-8, and a doc is any bytes.
struct Description {
  std::vector<Function> functions;  // Sorted by name, with plain CUDA last.
  std::vector<Function> skipped;    // Those with an obstacle, which have only names and a doc.
  std::vector<Type> types;          // The named ones, each after those that it uses.
  std::vector<std::string> shared;  // The SONAMEs of the libraries that are kept shared.
  std::vector<Placement> placements;

  [[nodiscard]] bool is_empty() const {
    return functions.empty() && skipped.empty() && placements.empty();
  }
};

// After a prefix. A library whose functions have entries exports it.
inline constexpr const char* runtime_function = "kit__runtime";

// The message completes a sentence that starts with the file's name.
struct BadLibrary : std::runtime_error {
  using std::runtime_error::runtime_error;
};

Description read_description(int file_descriptor);

Description parse_notes(std::string_view notes);

// But for their flags.
bool is_same(const Type& first, const Type& second);

}  // namespace cuseal::bindings
