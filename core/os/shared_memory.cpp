#include "core/os/shared_memory.hpp"

#include "core/os/descriptor.hpp"
#include "core/os/error.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <climits>

namespace cuseal::os {
namespace {

constexpr mode_t owner_only = 0600;

std::string path_of(std::string_view name) {
  if (name.starts_with('/')) name.remove_prefix(1);
  const auto is_forbidden = [](unsigned char letter) { return letter == '/' || letter < ' '; };
  if (name.empty() || name.size() > NAME_MAX || name == "." || name == ".." ||
      std::ranges::any_of(name, is_forbidden)) {
    refuse("name", "must be a file name of 1 to 255 bytes, with no slash or control character");
  }
  return text("/", name);
}

// Or the first write to a page that does not fit would raise SIGBUS.
void reserve(int file, std::size_t bytes, std::size_t already_held) {
  struct statvfs space{};
  const bool is_limited = fstatvfs(file, &space) == 0 && space.f_blocks > 0;
  const std::size_t free = space.f_bavail * space.f_frsize;
  int error = (is_limited && bytes > already_held + free) || bytes > LONG_MAX ? ENOSPC : EINTR;
  while (error == EINTR) error = posix_fallocate(file, 0, static_cast<off_t>(bytes));
  if (error == ENOSPC) {
    throw Error(CUSEAL_OUT_OF_MEMORY,
                text("/dev/shm has ", free, " bytes free, and the segment needs ", bytes,
                     ". A container gets 64 MB, unless it is started with a larger --shm-size"));
  }
  if (error != 0) fail(error, "reserving shared memory");
}

Mapping map(int file, std::size_t bytes) {
  Mapping mapping = try_to_map(file, bytes);
  if (!mapping) fail(errno, "mapping shared memory");
  return mapping;
}

}  // namespace

Mapping create_segment(std::string_view name, std::size_t bytes) {
  const std::string path = path_of(name);
  if (bytes == 0) refuse("bytes", "must be positive");
  const Descriptor file(shm_open(path.c_str(), O_RDWR | O_CREAT | O_EXCL, owner_only));
  if (file < 0) fail(errno, text("creating the segment ", path));
  try {
    reserve(file, bytes, 0);
    return map(file, bytes);
  } catch (...) {
    shm_unlink(path.c_str());
    throw;
  }
}

Mapping open_segment(std::string_view name, std::size_t bytes) {
  const std::string path = path_of(name);
  const Descriptor file(shm_open(path.c_str(), O_RDWR, 0));
  struct stat status{};
  if (file < 0 || fstat(file, &status) != 0) fail(errno, text("opening the segment ", path));
  const auto size = static_cast<std::size_t>(status.st_size);
  if (size == 0 || (bytes != 0 && size != bytes)) {
    throw Error(CUSEAL_WRONG_SIZE, text("the segment ", path, " has ", size, " bytes",
                                        bytes == 0 ? "" : text(", not ", bytes)));
  }
  // Python's multiprocessing.shared_memory reserves nothing.
  reserve(file, size, status.st_blocks * S_BLKSIZE);
  return map(file, size);
}

void unlink_segment(std::string_view name) {
  const std::string path = path_of(name);
  if (shm_unlink(path.c_str()) != 0) fail(errno, text("unlinking the segment ", path));
}

}  // namespace cuseal::os
