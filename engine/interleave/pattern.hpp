// A pattern as its user holds it.
#pragma once

#include "core/interleave/patterns.hpp"
#include "engine/buffer.hpp"

#include <cuseal/kit/view.hpp>

#include <optional>

namespace cuseal::engine {

struct InterleavePattern {
  interleave::Pattern pattern;
  int views;
  bool is_reversed;
  // Of the one panel that it suits, or 0.
  int width = 0;
  int height = 0;
  // Its deleter has the default stream of the device that a mask is on.
  std::optional<Buffer> table{};  // NOLINT(readability-redundant-member-init): it may be left out.

  [[nodiscard]] std::size_t place_of(int view) const {
    return is_reversed ? views - 1 - view : view;
  }
};

struct MaskPlacement {
  std::int64_t column_offset;
  std::int64_t row_offset;
  bool is_per_pixel;
};

// Blocks until the table is ready for any stream of the device.
void set_mask(Stream stream, const StridedView<const std::uint8_t>& table, MaskPlacement placement,
              InterleavePattern& pattern);

}  // namespace cuseal::engine
