#include "cuda/runtime/architectures.hpp"

#include <algorithm>
#include <charconv>
#include <memory>

namespace cuseal::cuda {
namespace {

Code code_for(int capability, std::string_view architecture) {
  int built_for = 0;
  const char* begin = std::to_address(architecture.begin());
  const char* end = begin + architecture.size();
  const std::string_view suffix(std::from_chars(begin, end, built_for).ptr, end);

  // 90a runs on 9.0 alone. 100f runs within its major, as all machine code does.
  const bool same_major = capability / 10 == built_for / 10;
  if (capability < built_for || (suffix.starts_with('a') && capability != built_for) ||
      (suffix.starts_with('f') && !same_major)) {
    return Code::none;
  }
  if (same_major && !suffix.ends_with("-virtual")) return Code::machine;
  return suffix.ends_with("-real") ? Code::none : Code::ptx;
}

}  // namespace

Code best_code_for(int capability, std::string_view architectures) {
  Code best = Code::none;
  while (!architectures.empty()) {
    const std::string_view architecture = architectures.substr(0, architectures.find(';'));
    best = std::max(best, code_for(capability, architecture));
    architectures.remove_prefix(std::min(architecture.size() + 1, architectures.size()));
  }
  return best;
}

}  // namespace cuseal::cuda
