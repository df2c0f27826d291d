#include "engine/plot/draft.hpp"

#include <cuseal/kit/error.hpp>

#include <fcntl.h>

#include <algorithm>

namespace cuseal::engine {
namespace {

os::File locked(const std::string& path, int flags) {
  while (true) {
    os::File file(path, flags);
    if (!file.try_lock())
      throw Error(CUSEAL_ALREADY_EXISTS, "another writer is at work on " + path);
    // Its last writer may have renamed it between our opening it and the lock.
    if (file.is_at_its_path()) return file;
  }
}

bool is_finished(const std::string& path, const Plot& plot) {
  if (!os::exists(path)) return false;
  const os::File file(path, O_RDONLY);
  if (nonces_done(file, plot) < plot.count) return false;
  if (ends_as_it_should(file, plot)) return true;
  throw Error(CUSEAL_ALREADY_EXISTS,
              path +
                  " has no resume marker, yet does not end as its plot does. It is left as it"
                  " is: verify it, or remove it to start again");
}

}  // namespace

std::optional<Draft> Draft::open(const std::string& folder, const Plot& plot) {
  const std::string finished_path = folder + "/" + plot.name();
  if (is_finished(finished_path, plot)) return std::nullopt;

  Draft draft(locked(folder + "/" + plot.draft_name(), O_RDWR | O_CREAT), plot, folder);
  bool is_new = draft.file_.size() == 0;
  try {
    if (os::exists(finished_path)) {
      if (!is_new) {
        throw Error(CUSEAL_ALREADY_EXISTS, text(finished_path, " and ", draft.file_.path(),
                                                " are both unfinished: remove one of them"));
      }
      if (is_finished(finished_path, plot)) {  // By the writer whose lock we have just taken.
        draft.file_.remove();
        return std::nullopt;
      }
      os::File foreign = locked(finished_path, O_RDWR);
      is_new = false;
      foreign.rename(draft.file_.path(), true);
      draft.file_ = std::move(foreign);
    }
    draft.take_space(folder);
  } catch (...) {
    if (is_new) draft.file_.remove();
    throw;
  }

  draft.done_ = is_new ? 0 : nonces_done(draft.file_, plot);
  if (draft.done_ < plot.count) {
    draft.file_.prefer_direct_writes();
    return draft;
  }
  draft.file_.sync();
  draft.file_.rename(finished_path, false);
  return std::nullopt;
}

Draft::Draft(os::File file, const Plot& plot, const std::string& folder)
    : file_(std::move(file)), plot_(plot), finished_path_(folder + "/" + plot.name()) {}

void Draft::take_space(const std::string& folder) {
  const std::uint64_t needed = plot_.bytes() - std::min(plot_.bytes(), file_.bytes_on_disk());
  const std::uint64_t free = os::free_bytes_in(folder);
  if (needed > free) {
    throw Error(CUSEAL_IO_ERROR, text("the disk is too full: ", plot_.name(), " needs ", needed,
                                      " more bytes, and ", folder, " has ", free, " free"));
  }
  // The marker goes first, which gives the file its whole size in one step.
  if (file_.size() == 0) write_ending(marker_of(0));
  file_.reserve();
}

void Draft::write(int scoop, std::uint64_t first, std::span<const std::uint8_t> bytes) {
  const std::uint64_t offset = plot_.offset_of(scoop, first);
  if (offset + bytes.size() == plot_.bytes()) {
    // The marker has to stand until all else is safe.
    std::ranges::copy(bytes.last(ending_.size()), ending_.begin());
    bytes = bytes.first(bytes.size() - ending_.size());
  }
  file_.write(offset, bytes);
}

void Draft::vouch_for(std::uint64_t done) {
  file_.sync();
  write_ending(done < plot_.count ? marker_of(done) : ending_);
  if (done < plot_.count) return;
  file_.sync();
  file_.rename(finished_path_, false);
}

void Draft::write_ending(const Ending& ending) const {
  file_.write(plot_.bytes() - ending.size(), ending);
}

std::uint64_t count_to_fill(const std::string& folder, std::uint64_t account, std::uint64_t start) {
  std::uint64_t count = 0;
  for (const std::string& name : os::names_in(folder)) {
    const auto plot = Plot::named(name);
    if (plot && plot->account == account && plot->start == start)
      count = std::max(count, plot->count);
  }
  if (count > 0) return count;

  // The file system needs some room to record where the file lies.
  const std::uint64_t free = os::free_bytes_in(folder);
  count = (free - std::min(free, free / 65536 + poc2::nonce_bytes)) / poc2::nonce_bytes;
  if (count == 0) throw Error(CUSEAL_IO_ERROR, "the disk is too full for one nonce in " + folder);
  count = std::min({count - 1, Plot::most_nonces - 1, UINT64_MAX - start}) + 1;
  return in_whole_pages(count);
}

}  // namespace cuseal::engine
