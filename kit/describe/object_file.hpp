// A relocatable ELF object: its sections, symbols and relocations.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace cuseal::plain {

struct Symbol {
  std::string_view name;
  bool is_function;
  bool is_local;
  bool is_inline;  // Weak.
  bool is_hidden;
  std::uint32_t section;  // 0 if it is undefined.
  std::uint64_t offset;
};

// A place in a section.
struct Address {
  std::uint32_t section;
  std::uint64_t offset;
};

struct Section {
  std::string_view bytes;
  std::unordered_map<std::uint64_t, Address> relocations;  // By their offsets in `bytes`.
};

class ObjectFile {
 public:
  explicit ObjectFile(const char* path);
  ObjectFile(const ObjectFile&) = delete;
  ObjectFile& operator=(const ObjectFile&) = delete;
  ~ObjectFile();

  [[nodiscard]] const std::vector<Symbol>& symbols() const { return symbols_; }
  // Empty if there is none.
  [[nodiscard]] Section section(std::string_view name) const;
  [[nodiscard]] Section section(std::uint32_t index) const;

 private:
  struct Header {
    std::string_view name;
    std::string_view bytes;
    std::uint32_t type;
    std::uint32_t link;
    std::uint32_t info;
    bool is_in_group;
  };

  void read_headers();
  void read_symbols();

  std::string_view file_;
  std::vector<Header> headers_;
  std::vector<Symbol> symbols_;
};

}  // namespace cuseal::plain
