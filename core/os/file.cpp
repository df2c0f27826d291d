#include "core/os/file.hpp"

#include "core/os/error.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include <atomic>
#include <memory>

namespace cuseal::os {
namespace {

struct stat status_of(int descriptor, const std::string& path) {
  struct stat status{};
  if (fstat(descriptor, &status) != 0) fail(errno, "examining " + path);
  return status;
}

// Returns 0, or the error.
int write_all(int descriptor, std::uint64_t offset, std::span<const std::uint8_t> bytes) {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(pwrite(descriptor, &bytes[done], bytes.size() - done, offset + done));
    if (count <= 0) return count == 0 ? EIO : errno;
    done += count;
  }
  return 0;
}

}  // namespace

// Without O_NONBLOCK, opening a named pipe would wait for ever.
File::File(std::string path, int flags)
    : path_(std::move(path)), cached_(open(path_.c_str(), flags | O_CLOEXEC | O_NONBLOCK, 0666)) {
  if (cached_ < 0) fail(errno, ((flags & O_CREAT) != 0 ? "creating " : "opening ") + path_);
  if (!S_ISREG(status_of(cached_, path_).st_mode))
    throw Error(CUSEAL_INVALID_ARGUMENT, path_ + " is not a regular file");
  posix_fadvise(cached_, 0, 0, POSIX_FADV_RANDOM);
}

std::uint64_t File::size() const { return status_of(cached_, path_).st_size; }

std::uint64_t File::bytes_on_disk() const {
  return status_of(cached_, path_).st_blocks * S_BLKSIZE;
}

bool File::can_grow_to(std::uint64_t bytes) const {
  return lseek(cached_, static_cast<off_t>(bytes), SEEK_SET) >= 0 || errno != EINVAL;
}

bool File::is_at_its_path() const {
  const struct stat own = status_of(cached_, path_);
  struct stat named{};
  return stat(path_.c_str(), &named) == 0 && named.st_dev == own.st_dev &&
         named.st_ino == own.st_ino;
}

void File::read(std::uint64_t offset, std::span<std::uint8_t> bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(pread(cached_, &bytes[done], bytes.size() - done, offset + done));
    if (count < 0 && errno == EACCES)
      fail(EACCES, text("reading ", path_, ", which a writer may have locked,"));
    if (count < 0) fail(errno, text("reading ", path_, " at byte ", offset + done));
    if (count == 0) throw Error(CUSEAL_WRONG_SIZE, path_ + " was cut short while it was read");
    done += count;
  }
}

void File::write(std::uint64_t offset, std::span<const std::uint8_t> bytes) const {
  if (in_memory_ && in_memory_->write(offset, bytes)) return;
  const auto write_cached = [&](std::size_t first, std::size_t end) {
    if (const int error = write_all(cached_, offset + first, bytes.subspan(first, end - first)))
      fail(error, text("writing ", path_, " at byte ", offset + first));
  };
  const bool is_in_step =
      (reinterpret_cast<std::uintptr_t>(bytes.data()) - offset) % page_bytes == 0;
  // No page of the cache may hold bytes that are written directly, and Arm's can be 64 KiB.
  const std::size_t cached_page = getpagesize();
  const std::size_t head = -offset % cached_page;
  const std::atomic_ref is_direct_barred(is_direct_barred_);
  if (direct_ < 0 || is_direct_barred || !is_in_step || bytes.size() < head + cached_page)
    return write_cached(0, bytes.size());

  const auto pages = bytes.subspan(head, (bytes.size() - head) / cached_page * cached_page);
  const int error = write_all(direct_, offset + head, pages);
  if (error == EACCES) is_direct_barred = true;  // By our own lock, on SMB.
  // Some file systems want a coarser alignment, and some take no direct I/O from pinned memory.
  if (error == EINVAL || error == EFAULT || error == EACCES) return write_cached(0, bytes.size());
  if (error != 0) fail(error, text("writing ", path_, " at byte ", offset + head));
  write_cached(0, head);
  write_cached(head + pages.size(), bytes.size());
}

void File::prefer_direct_writes() {
  direct_ = Descriptor(open(path_.c_str(), O_WRONLY | O_DIRECT | O_CLOEXEC));
}

void File::sync() const {
  if (TEMP_FAILURE_RETRY(fdatasync(cached_)) != 0) fail(errno, "syncing " + path_);
  posix_fadvise(cached_, 0, 0, POSIX_FADV_DONTNEED);
}

void File::reserve() {
  const auto bytes = static_cast<off_t>(size());
  in_memory_ = MemoryFile::map(cached_, bytes);
  if (in_memory_) in_memory_->reserve();
  if (in_memory_ && bytes_on_disk() >= size()) return;
  if (TEMP_FAILURE_RETRY(fallocate(cached_, 0, 0, bytes)) != 0 && errno != EOPNOTSUPP)
    fail(errno, text("reserving ", bytes, " bytes for ", path_));
}

bool File::try_lock() const {
  if (flock(cached_, LOCK_EX | LOCK_NB) == 0) return true;
  // SMB answers with EACCES.
  if (errno != EWOULDBLOCK && errno != EACCES) fail(errno, "locking " + path_);
  return false;
}

void File::rename(std::string path, bool may_replace) {
  const auto attempt = [&](unsigned flags) {
    return renameat2(AT_FDCWD, path_.c_str(), AT_FDCWD, path.c_str(), flags) == 0 ? 0 : errno;
  };
  int error = attempt(may_replace ? 0 : RENAME_NOREPLACE);
  // NFS and some of FUSE lack the flag.
  if (error == EINVAL) error = exists(path) ? EEXIST : attempt(0);
  if (error != 0) fail(error, text("renaming ", path_, " to ", path));
  path_ = std::move(path);

  const std::string folder = path_.substr(0, path_.rfind('/') + 1) + ".";
  const Descriptor entries(open(folder.c_str(), O_RDONLY | O_CLOEXEC));
  if (entries >= 0 && fsync(entries) != 0 && errno != EINVAL) fail(errno, "syncing " + folder);
}

void File::remove() const noexcept { unlink(path_.c_str()); }

bool exists(const std::string& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0;
}

std::vector<std::string> names_in(const std::string& folder) {
  const std::unique_ptr<DIR, int (*)(DIR*)> entries(opendir(folder.c_str()), closedir);
  if (entries == nullptr) fail(errno, "opening the folder " + folder);
  std::vector<std::string> names;
  while (const dirent* entry = readdir(entries.get())) names.emplace_back(entry->d_name);
  return names;
}

std::uint64_t free_bytes_in(const std::string& folder) {
  struct statvfs space{};
  if (statvfs(folder.c_str(), &space) != 0) fail(errno, "asking for the free space in " + folder);
  return space.f_bavail * space.f_frsize;
}

}  // namespace cuseal::os
