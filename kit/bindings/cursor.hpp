// Hands out a run of bytes piece by piece, and never reads past its end.
#pragma once

#include "description.hpp"
#include "unicode.hpp"

#include <algorithm>
#include <string>
#include <string_view>

namespace cuseal::bindings {

[[noreturn]] inline void refuse_damage() { throw BadLibrary("is cut short or damaged"); }

// As GCC has it, which takes a dollar and nearly everything beyond ASCII.
inline bool is_identifier(std::string_view name) {
  constexpr std::string_view ascii =
      "0123456789$_ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
  const auto is_allowed = [&](const Character& character) {
    return character.is_valid &&
           (character.code >= 0xa0 || ascii.find(character.bytes) != std::string_view::npos);
  };
  return !name.empty() && ascii.find(name[0]) >= 10 &&
         std::ranges::all_of(characters_of(name), is_allowed);
}

class Cursor {
 public:
  explicit Cursor(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] bool at_end() const { return rest_.empty(); }

  std::string_view bytes(std::size_t count, std::size_t alignment = 1) {
    if (count > rest_.size()) refuse_damage();
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(std::min(rest_.size(), (count + alignment - 1) / alignment * alignment));
    return taken;
  }

  template <class Struct>
  Struct value() {
    Struct result{};
    bytes(sizeof result).copy(reinterpret_cast<char*>(&result), sizeof result);
    return result;
  }

  [[nodiscard]] std::size_t size() const { return rest_.size(); }

  std::string_view string_view() {
    const std::string_view result = bytes(rest_.find('\0'));
    bytes(1);
    return result;
  }

  std::string string() { return std::string(string_view()); }

  std::string identifier() {
    std::string name = string();
    if (!is_identifier(name)) {
      throw BadLibrary("describes a function or an argument whose name is not an identifier");
    }
    return name;
  }

 private:
  std::string_view rest_;
};

}  // namespace cuseal::bindings
