#include "core/os/memory_file.hpp"

#include "core/os/threads.hpp"

#include <cuseal/kit/portable.hpp>

#include <linux/magic.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace cuseal::os {
namespace {

constexpr std::size_t huge_page_bytes = 2 << 20;
constexpr std::size_t least_bytes = 128 * huge_page_bytes;
// Of Linux 5.14 and 6.1, so older headers lack them.
constexpr int advice_populate_write = 23;
constexpr int advice_collapse = 25;

// The pages stay in the file, and no longer count as this process's.
void let_go(std::span<std::uint8_t> bytes) {
  const std::size_t lead = reinterpret_cast<std::uintptr_t>(bytes.data()) % getpagesize();
  madvise(bytes.data() - lead, lead + bytes.size(), MADV_DONTNEED);
}

// Returns whether to go on trying.
bool make_huge(std::span<std::uint8_t> bytes) {
  // The kernel fills in a huge page only around a small one.
  for (std::size_t i = 0; i < bytes.size(); i += huge_page_bytes)
    madvise(&bytes[i], 1, advice_populate_write);
  const bool has_more =
      madvise(bytes.data(), bytes.size(), advice_collapse) == 0 || errno == EAGAIN;
  let_go(bytes);
  return has_more;
}

}  // namespace

std::optional<MemoryFile> MemoryFile::map(int descriptor, std::uint64_t bytes) {
  struct statfs system{};
  if (bytes < least_bytes || fstatfs(descriptor, &system) != 0 || system.f_type != TMPFS_MAGIC)
    return std::nullopt;
  Mapping room = try_to_map(descriptor, bytes + huge_page_bytes);
  if (!room) return std::nullopt;
  auto* start = static_cast<std::uint8_t*>(room.get());
  start += -reinterpret_cast<std::uintptr_t>(start) % huge_page_bytes;
  if (mmap(start, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, descriptor, 0) != start)
    return std::nullopt;
  return MemoryFile(std::move(room), {start, bytes});
}

void MemoryFile::reserve() const {
  constexpr std::size_t step = 16 * huge_page_bytes;
  share_tasks(divide_up(bytes_.size(), step), available_processors(), [&](Tasks& steps) {
    while (const auto index = steps.take()) {
      const auto rest = bytes_.subspan(*index * step);
      if (!make_huge(rest.first(std::min(step, rest.size())))) return;
    }
  });
}

// The kernel does the copying, since a full or shortened file would answer memcpy with SIGBUS.
bool MemoryFile::write(std::uint64_t offset, std::span<const std::uint8_t> bytes) const {
  const auto place = bytes_.subspan(offset, bytes.size());
  const iovec from{const_cast<std::uint8_t*>(bytes.data()), bytes.size()};
  const iovec to{place.data(), place.size()};
  const ssize_t count = process_vm_writev(getpid(), &from, 1, &to, 1, 0);
  let_go(place);
  return count == std::ssize(bytes);
}

}  // namespace cuseal::os
