// Host memory, aligned for any vector.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

namespace cuseal::os {

struct Free {
  void operator()(void* memory) const { std::free(memory); }
};

using Memory = std::unique_ptr<void, Free>;

// Uninitialised. `purpose` names the argument at fault if there is not enough.
Memory allocate(std::size_t bytes, const char* purpose);

}  // namespace cuseal::os
