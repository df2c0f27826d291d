// A plot file: its name, its layout, and the marker that ends it while it is unfinished.
#pragma once

#include "core/os/file.hpp"
#include "core/plot/poc2.hpp"

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace cuseal::engine {

// The scoops of this many nonces fill a page, as direct I/O wants.
inline constexpr std::uint64_t page_nonces = os::page_bytes / poc2::scoop_bytes;

// Rounded down, unless that leaves none.
inline std::uint64_t in_whole_pages(std::uint64_t nonces) {
  return nonces < page_nonces ? nonces : nonces / page_nonces * page_nonces;
}

struct Plot {
  static constexpr std::uint64_t most_nonces = std::uint64_t{1} << 32;  // The marker's limit.

  std::uint64_t account;
  std::uint64_t start;
  std::uint64_t count;

  // Either of the two names below.
  static std::optional<Plot> named(std::string_view name);
  // The name that miners read.
  [[nodiscard]] std::string name() const;
  // With no underscore, so that no miner takes it for a plot.
  [[nodiscard]] std::string unfinished_name() const;

  [[nodiscard]] std::uint64_t bytes() const { return count * poc2::nonce_bytes; }
  [[nodiscard]] std::uint64_t offset_of(int scoop, std::uint64_t index) const {
    return (scoop * count + index) * poc2::scoop_bytes;
  }
};

// A file's last bytes, which hold the marker until the plot is finished.
using Ending = std::array<std::uint8_t, 8>;

// Records that the first `done` nonces are written, as Engraver's and signum-plotter's does.
Ending marker_of(std::uint64_t done);

Ending ending_of(const os::File& file, const Plot& plot);

// Regenerates the last nonce, which takes about 60 ms.
bool ends_as_it_should(const os::File& file, const Plot& plot);

// Regenerates a nonce, and says what is wrong if the file's scoop of it differs.
std::optional<std::string> fault_in_scoop(const os::File& file, const Plot& plot, int scoop,
                                          std::uint64_t index);

// How many nonces are written. It refuses a file of the wrong size, or with a damaged marker.
std::uint64_t nonces_done(const os::File& file, const Plot& plot);

struct PlotFile {
  // For reading. It refuses a name that is no plot's.
  explicit PlotFile(const std::string& path);

  os::File file;
  Plot plot;
  std::uint64_t done;
};

}  // namespace cuseal::engine
