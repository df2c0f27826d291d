// The ELF notes of a library's plain exports. <cuseal/kit/note.hpp> has their format.
#pragma once

#include <description.hpp>

#include <string>

namespace cuseal::plain {

std::string note_of(const bindings::Function& function);
std::string note_of_shared(const std::string& soname);

}  // namespace cuseal::plain
