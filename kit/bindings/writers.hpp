// The one generator of bindings.
#pragma once

#include "description.hpp"
#include "names.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace cuseal::bindings {

// "c", "rust" or "pyi".
Language language_named(std::string_view name);

std::string write_bindings(Language language, const std::vector<Function>& functions);

// The function's doc, and a line for each of its tensors.
std::string documentation_of(const Function& function);

}  // namespace cuseal::bindings
