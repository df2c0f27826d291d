// The source that gives plain exports their entries and their notes.
#pragma once

#include "exports.hpp"

namespace cuseal::plain {

std::string write_glue(const std::vector<Export>& exports, const Request& request);

// What nvcc's code calls at each <<<...>>>.
constexpr const char* launch_function = "__cudaPushCallConfiguration";

// More source, which also stands alone: the linker's --wrap of that function, which tells the
// runtime of a launch.
std::string write_launch_wrapper();

}  // namespace cuseal::plain
