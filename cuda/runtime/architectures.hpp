// Which GPUs a list of architectures serves.
#pragma once

#include <cstdint>
#include <string_view>

namespace cuseal::cuda {

enum class Code : std::uint8_t { none, ptx, machine };

// `architectures` is in CMake's notation, such as "86-real;90a;90-virtual". `capability` is
// 10 * major + minor.
Code best_code_for(int capability, std::string_view architectures);

}  // namespace cuseal::cuda
