// All that an extension defines.
#pragma once

#include <cuseal/torch/definition.hpp>

#include <deque>
#include <map>
#include <span>

namespace cuseal::pytorch {

using Kernels = std::map<std::string_view, Callable>;  // By their dispatch keys.

struct Definition {
  std::string name;  // An identifier that no other function or type has.
  std::string role;
  std::string path;
  Label label;
  Callable callable;
  std::vector<Parameter> parameters;
  std::string doc;
  Ownership ownership = Ownership::result;
  bool allows_threads = false;
  Kernels kernels;  // Of an operator. `callable` is then the first.

  [[nodiscard]] std::span<const Type* const> parameter_types() const {
    return {callable.signature->items + 1, callable.signature->item_count - 1};
  }
};

// Where something stands in the Python module. docs/entry.md has the roles.
struct Placement {
  std::string role;
  std::string path;
  std::string value;
};

struct Member {
  std::string name;
  std::int64_t number;
};

struct Module {
  std::deque<Definition> functions;
  std::vector<Placement> placements;  // But for those of the functions.
  std::map<const Class*, std::vector<Member>> members;
  std::deque<std::string> names;

  // The path as an identifier, which has not been given before.
  const std::string& unique_name(std::string path);
};

// While the bodies run.
Module& module_so_far();
// Runs them, once.
const Module& whole_module();
// Adds a function for each operator, once all their parts are known.
void finish_operators();

// Names the parameters that py::arg has not.
void complete_parameters(Definition& definition);
// Of None, a number, a string or a list of them.
std::string python_literal(const Type& type, const cuseal_value& value);

}  // namespace cuseal::pytorch
