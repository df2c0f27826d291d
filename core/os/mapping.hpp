// A file's bytes in this process's address space, shared with every other user of the file.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>

namespace cuseal::os {

struct Unmap {
  std::size_t bytes;
  void operator()(void* memory) const { munmap(memory, bytes); }
};

using Mapping = std::unique_ptr<void, Unmap>;

// Null if it fails, with the cause in errno.
inline Mapping try_to_map(int file, std::size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  return {memory == MAP_FAILED ? nullptr : memory, Unmap{bytes}};
}

}  // namespace cuseal::os
