// The step of a sealing link that describes plain CUDA. cmake/scripts/describe.cmake drives it.
#pragma once

#include <span>
#include <string>

namespace cuseal::plain {

struct Outcome {
  std::string glue;  // A C++ source, or nothing if there is nothing to describe.
  std::string
      report;  // Lines of `export`, `kernel` or `local` and a symbol, or `warning` and text.
};

// Each argument is prefix=, symbol=, kernel= or shared= and a value, or every-kernel.
Outcome describe(const char* object_path, std::span<char* const> arguments);

// What the object defines, and how to export it.
std::string findings(const char* object_path);

}  // namespace cuseal::plain
