// Which view each subpixel shows. A pattern is read in runs: a few pixels along a row.
#pragma once

#include <cuseal/kit/portable.hpp>

#include <array>
#include <cstdint>
#include <variant>
#include <vector>

namespace cuseal::interleave {

inline constexpr int most_views = 256;
inline constexpr int longest_side = 16384;
inline constexpr int colours = 3;
inline constexpr int run_pixels = 16;

// Alpha goes with the pixel's middle.
CUSEAL_INLINE constexpr int colour_of(int channel) { return channel < colours ? channel : 1; }

struct Choice {
  std::size_t view;
  std::uint32_t onward;  // How far toward the next view, in units of 2^-32.
};

// The phase under a lens is linear in x and y. In units of 2^-64 of a lens it wraps by itself, and
// unlike a float it is as precise at the far corner as at the origin.
struct Lens {
  static constexpr int cell_rows = 4;
  static constexpr int cell_columns = 2;
  using Starts = std::array<std::array<std::uint64_t, colours>, cell_columns>;

  struct Run {
    Starts starts;
    std::uint64_t per_column;
    std::uint32_t views;

    [[nodiscard]] CUSEAL_INLINE Choice at(int pixel, int colour) const {
      const std::uint64_t phase = starts[pixel % cell_columns][colour] + pixel * per_column;
      const auto position = static_cast<unsigned __int128>(phase) * views;
      return {static_cast<std::size_t>(position >> 64), static_cast<std::uint32_t>(position >> 32)};
    }
  };

  [[nodiscard]] CUSEAL_INLINE Run run(unsigned x, unsigned y) const {
    Run run{{}, per_column, views};
    CUSEAL_UNROLL
    for (int i = 0; i < cell_columns * colours; ++i) {
      const int pixel = i / colours;
      run.starts[pixel][i % colours] =
          starts[y % cell_rows][(x + pixel) % cell_columns][i % colours] + x * per_column +
          y * per_row;
    }
    return run;
  }

  std::array<Starts, cell_rows> starts;
  std::uint64_t per_column;
  std::uint64_t per_row;
  std::uint32_t views;
};

// A table of whole pixels. Each row goes on for a run past its period, so that a run never wraps.
struct Mask {
  struct Run {
    const std::uint8_t* views;

    [[nodiscard]] CUSEAL_INLINE Choice at(int pixel, int colour) const {
      return {views[pixel * colours + colour], 0};
    }
  };

  [[nodiscard]] CUSEAL_INLINE std::size_t pitch() const { return (period + run_pixels) * colours; }

  [[nodiscard]] CUSEAL_INLINE Run run(unsigned x, unsigned y) const {
    return {table + y % rows * pitch() + x % period * colours};
  }

  const std::uint8_t* table;
  unsigned rows;
  unsigned period;
};

using Pattern = std::variant<Lens, Mask>;

// A Looking Glass's, with the meanings of cuseal_interleave_calibration.
struct Calibration {
  struct Cell {
    std::array<double, colours> x;
    std::array<double, colours> y;
  };

  int height;
  double pitch;
  double slope;
  double center;
  double dpi;
  bool is_forward;
  bool flip_x;
  bool flip_subpixels;
  int cell_mode;
  std::vector<Cell> cells;
};

Lens slanted_lens(int views, double pitch, double slant, double offset, bool is_bgr);
Lens stereo_lens(bool alternates_columns, bool alternates_rows);
Lens looking_glass_lens(int views, const Calibration& calibration);

}  // namespace cuseal::interleave
