#include "core/interleave/patterns.hpp"

#include <cmath>

namespace cuseal::interleave {
namespace {

// Its 64 bits or more keep our own rounding far below that of the caller's doubles.
using Real = long double;

// Arm has no instruction for it, and with libm's the static archive would need -lm.
Real square_root(Real square) {
  const Real estimate = std::sqrt(static_cast<double>(square));
  return (estimate + square / estimate) / 2;
}

std::uint64_t fixed_point(Real lenses) {
  return static_cast<std::uint64_t>(static_cast<__int128>(lenses * 0x1p64L));
}

// start(x, y, colour) is the phase that a subpixel of this cell would have at the origin.
template <class Start>
Lens lens_of(int views, Real per_column, Real per_row, const Start& start) {
  Lens lens{{}, fixed_point(per_column), fixed_point(per_row), static_cast<std::uint32_t>(views)};
  for (int y = 0; y < Lens::cell_rows; ++y) {
    for (int x = 0; x < Lens::cell_columns; ++x) {
      for (int colour = 0; colour < colours; ++colour)
        lens.starts[y][x][colour] = fixed_point(start(x, y, colour));
    }
  }
  return lens;
}

int cell_number(int mode, int x, int from_bottom) {
  const std::array by_mode{0, (x + from_bottom) % 2, x % 2, (from_bottom + 2 * (x % 2)) % 4,
                           from_bottom % 2};
  return by_mode.at(mode);
}

}  // namespace

Lens slanted_lens(int views, double pitch, double slant, double offset, bool is_bgr) {
  // Rational parameters put subpixels exactly on the boundary between two views. Adding the most
  // that their rounding can have taken away keeps those on its upper side, and moves no other.
  constexpr Real columns = colours * longest_side;
  const Real largest_phase = (columns * (1 + std::abs(slant)) + std::abs(offset)) / pitch;
  const Real nudge = largest_phase * 0x1.1p-52L + 0x1p-46L;
  return lens_of(views, Real{colours} / pitch, -Real{colours} * slant / pitch,
                 [&](int /*x*/, int /*y*/, int colour) {
                   return (Real{offset} + (is_bgr ? 2 - colour : colour)) / pitch + nudge;
                 });
}

Lens stereo_lens(bool alternates_columns, bool alternates_rows) {
  return lens_of(2, alternates_columns ? 0.5 : 0, alternates_rows ? 0.5 : 0,
                 [](int /*x*/, int /*y*/, int /*colour*/) { return 0; });
}

Lens looking_glass_lens(int views, const Calibration& calibration) {
  const Real flip = calibration.flip_x ? -1 : 1;
  const Real sign = calibration.is_forward ? 1 : -1;
  const Real slope = calibration.slope;
  const Real rightward =
      sign * calibration.pitch / calibration.dpi * std::abs(slope) / square_root(1 + slope * slope);
  const Real upward = rightward * flip / slope;
  const int top = calibration.height - 1;

  return lens_of(views, rightward, -upward, [&](int x, int y, int colour) {
    Real right = flip * (calibration.flip_subpixels ? 2 - colour : colour) / colours;
    Real up = 0;
    if (!calibration.cells.empty()) {
      const int number = cell_number(calibration.cell_mode, x, top - y + Lens::cell_rows);
      const Calibration::Cell& cell = calibration.cells[number % calibration.cells.size()];
      right = cell.x[colour];
      up = cell.y[colour];
    }
    return rightward * (0.5L + right) + upward * (top + 0.5L + up) - sign * calibration.center;
  });
}

}  // namespace cuseal::interleave
