// The functions and kernels that an object defines.
#pragma once

#include "dwarf.hpp"

#include <description.hpp>

#include <map>
#include <set>
#include <string>
#include <vector>

namespace cuseal::plain {

struct Definition {
  const Symbol* symbol;
  std::string name;       // With its namespaces and template arguments: ns::scale<float>.
  std::string signature;  // With its parameters' types too, if its symbol has them.
  bool is_kernel = false;
  bool is_ambiguous = false;     // Static ones of several files have this symbol.
  const Entry* entry = nullptr;  // NULL with no debug information. For a kernel, nvcc's stub.
  const Entry* named = nullptr;  // Where the parameters have their names, or NULL.

  [[nodiscard]] bool is_device_function() const;
  [[nodiscard]] bool is_constructor_or_destructor() const;
  // Of CUB, Thrust, cuseal or the standard library.
  [[nodiscard]] bool is_a_librarys() const;
};

class Inventory {
 public:
  explicit Inventory(const ObjectFile& object);

  // By their symbols.
  [[nodiscard]] const std::map<std::string_view, Definition>& all() const { return definitions_; }
  // The function that a variable of this name points to, or NULL.
  [[nodiscard]] const Definition* pointed_to_by(std::string_view variable) const;
  // Whether CUSEAL_EXPORT has made it.
  [[nodiscard]] bool is_described(const Definition& definition) const {
    return described_.contains(std::string(definition.symbol->name));
  }
  [[nodiscard]] bool has_described() const { return !described_.empty(); }
  [[nodiscard]] const std::vector<bindings::Type>& described_types() const {
    return exported_.types;
  }

 private:
  void attach_entries();
  void mark_kernels();

  const ObjectFile& object_;
  std::deque<Entry> entries_;
  bindings::Description exported_;
  std::map<std::string_view, Definition> definitions_;
  std::set<std::string> described_;
};

// From its last `::` outside template arguments on.
std::string_view without_namespaces(std::string_view name);

}  // namespace cuseal::plain
