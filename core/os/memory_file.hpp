// A large file on tmpfs, written through a mapping. pwrite and fallocate take it a small page at a
// time under one lock, where page faults run side by side.
#pragma once

#include "core/os/mapping.hpp"

#include <cstdint>
#include <optional>
#include <span>

namespace cuseal::os {

class MemoryFile {
 public:
  // Nothing for any other file. It must keep its size.
  static std::optional<MemoryFile> map(int descriptor, std::uint64_t bytes);

  // Takes the file's memory in huge pages, as far as the kernel has them to give.
  void reserve() const;
  // False if the memory is full, or the system forbids this way of writing.
  [[nodiscard]] bool write(std::uint64_t offset, std::span<const std::uint8_t> bytes) const;

 private:
  MemoryFile(Mapping room, std::span<std::uint8_t> bytes) : room_(std::move(room)), bytes_(bytes) {}

  Mapping room_;
  std::span<std::uint8_t> bytes_;
};

}  // namespace cuseal::os
