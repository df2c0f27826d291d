// A plot file while it is written. It is locked, and no miner reads its name.
#pragma once

#include "engine/plot/file.hpp"

namespace cuseal::engine {

class Draft {
 public:
  // Creates the file, or takes up one that we or another plotter left. None if the plot is
  // finished.
  static std::optional<Draft> open(const std::string& folder, const Plot& plot);

  // How many nonces were written when it was opened.
  [[nodiscard]] std::uint64_t done() const { return done_; }

  // One scoop of the nonces from index `first` on. Threads may write different ones at once.
  void write(int scoop, std::uint64_t first, std::span<const std::uint8_t> bytes);
  // Records that the first `done` nonces are written. With the last, the plot gets its name.
  void vouch_for(std::uint64_t done);

 private:
  Draft(os::File file, const Plot& plot, const std::string& folder);

  void take_space(const std::string& folder);
  void write_ending(const Ending& ending) const;

  os::File file_;
  Plot plot_;
  std::string finished_path_;
  std::uint64_t done_ = 0;
  Ending ending_{};
};

// The count that fills the folder's disk, or that of a plot which is there with this start.
std::uint64_t count_to_fill(const std::string& folder, std::uint64_t account, std::uint64_t start);

}  // namespace cuseal::engine
