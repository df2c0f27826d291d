// The compiler's types, as a description has them.
#pragma once

#include "dwarf.hpp"

#include <description.hpp>

#include <map>
#include <set>
#include <string>
#include <vector>

namespace cuseal::plain {

// Completes a sentence that starts with a parameter's name.
struct Obstacle {
  std::string reason;
};

// A type without its aliases and qualifiers.
struct Bare {
  explicit Bare(const Entry* type);

  [[nodiscard]] bool is(Tag tag) const { return entry != nullptr && entry->tag == tag; }
  [[nodiscard]] bool is_reference() const {
    return is(Tag::reference) || is(Tag::rvalue_reference);
  }
  [[nodiscard]] bool is_record() const {
    return is(Tag::structure) || is(Tag::class_type) || is(Tag::union_type);
  }
  [[nodiscard]] bool is_stream() const;
  [[nodiscard]] bool is_cuda_status() const { return is(Tag::enumeration) && name == "cudaError"; }

  const Entry* entry;     // NULL for void.
  std::string_view name;  // Its own, or else that of the nearest alias.
  bool is_const = false;
};

class TypeTranslator {
 public:
  // Those that CUSEAL_EXPORT has described keep their names.
  explicit TypeTranslator(const std::vector<bindings::Type>& described);

  // A struct that is handed out by pointer is a handle, even where its fields are known.
  void notice_handles(const Entry* result, const std::vector<const Entry*>& parameters);

  // A kernel's arguments are copied as bytes, so their constructors do not matter.
  bindings::Type parameter(const Entry* type, bool is_of_kernel);
  bindings::Type result(const Entry* type);

 private:
  bindings::Type value_of(const Bare& type);
  bindings::Type pointer_to(const Bare& target, bool is_reference);
  bindings::Type struct_of(const Bare& type);
  bindings::Type array_of(const Entry& type);
  void add_fields(const Entry& record, std::uint64_t start, bindings::Type& whole,
                  std::vector<std::uint64_t>& offsets);
  bindings::Type handle_to(const Bare& target, std::uint8_t flags);
  bindings::Type named(bindings::Type type, const Bare& source);

  std::set<std::string_view> handles_;
  std::map<std::string, bindings::Type> named_;
  bool is_of_kernel_ = false;
  int depth_ = 0;  // Of structs.
};

// With an underscore for each run of what cannot be in a name: scale<float, 4> is scale_float_4.
std::string identifier_of(std::string_view spelling);

}  // namespace cuseal::plain
