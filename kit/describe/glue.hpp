// The source that gives plain exports their entries and their notes.
#pragma once

#include "exports.hpp"

namespace cuseal::plain {

std::string write_glue(const std::vector<Export>& exports, const Request& request);

}  // namespace cuseal::plain
