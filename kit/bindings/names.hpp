// Names as each language can take them.
#pragma once

#include "description.hpp"

#include <cstdint>
#include <vector>

namespace cuseal::bindings {

enum class Language : std::uint8_t { c, rust, python };

// Adds underscores to each name that is reserved in the language, until it is free.
std::vector<Function> renamed_for(Language language, std::vector<Function> functions);

}  // namespace cuseal::bindings
