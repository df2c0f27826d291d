// A named POSIX segment, mapped into this process with all its space reserved.
#pragma once

#include "core/os/mapping.hpp"

#include <cstddef>
#include <string_view>

namespace cuseal::os {

Mapping create_segment(std::string_view name, std::size_t bytes);
// `bytes` is the size that it must have, or 0 for any.
Mapping open_segment(std::string_view name, std::size_t bytes);
void unlink_segment(std::string_view name);

}  // namespace cuseal::os
