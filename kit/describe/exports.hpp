// Chooses the plain functions and kernels that a build asks for, and describes them.
#pragma once

#include "inventory.hpp"

#include <description.hpp>

#include <string>
#include <vector>

namespace cuseal::plain {

struct Request {
  std::string prefix;
  std::vector<std::string> symbols;  // Those that the library exports.
  std::vector<std::string> kernels;  // Patterns. Instance n is behind `cuseal_instance_<n>`.
  std::vector<std::string> shared;   // The SONAMEs of what is kept shared.
  bool wants_every_kernel = false;
};

struct Export {
  const Definition* definition;
  bindings::Function description;
};

// Throws if a pattern matches no kernel.
std::vector<Export> choose_exports(const Inventory& inventory, const Request& request);

// Sentences on what the sources define, and on how to export it.
std::string findings(const Inventory& inventory);

}  // namespace cuseal::plain
