// What an eye sees of a panel: a distance transform, first along the rows and then across them.
#pragma once

#include "core/interleave/patterns.hpp"
#include "core/interleave/pictures.hpp"

#include <climits>

namespace cuseal::interleave {

struct EyeJob {
  static constexpr std::int16_t none = -1;

  std::size_t view;
  int reach;  // In rows.
  const std::byte* panel;
  Layout panel_layout;
  std::byte* out;
  Layout out_layout;
  // (height, width, colours): the nearest column of the same row that shows the view.
  std::int16_t* nearest;

  [[nodiscard]] std::int64_t lines() const { return out_layout.height * colours; }
  [[nodiscard]] std::int64_t pixels() const {
    return out_layout.frames * out_layout.height * out_layout.width;
  }
  [[nodiscard]] CUSEAL_INLINE std::int16_t& nearest_to(int x, int y, int colour) const {
    return nearest[(std::int64_t{y} * out_layout.width + x) * colours + colour];
  }
};

// Fills one colour of one row of `nearest`.
template <class AnyPattern>
struct SearchLine {
  EyeJob job;
  AnyPattern pattern;

  CUSEAL_INLINE void operator()(std::int64_t line) const {
    const int y = static_cast<int>(line / colours);
    const int colour = static_cast<int>(line % colours);
    std::int16_t latest = EyeJob::none;
    for (int x = 0; x < job.out_layout.width; ++x) {
      if (pattern.run(x, y).at(0, colour).view == job.view) {
        const int first_nearer = latest == EyeJob::none ? 0 : (latest + x) / 2 + 1;
        latest = static_cast<std::int16_t>(x);
        for (int i = first_nearer; i < x; ++i) job.nearest_to(i, y, colour) = latest;
      }
      job.nearest_to(x, y, colour) = latest;
    }
  }
};

// Fills one pixel of `out`.
template <class T>
struct SeePixel {
  EyeJob job;

  CUSEAL_INLINE void operator()(std::int64_t pixel) const {
    const Layout& layout = job.out_layout;
    const int x = static_cast<int>(pixel % layout.width);
    const int y = static_cast<int>(pixel / layout.width % layout.height);
    const std::int64_t frame = pixel / layout.width / layout.height;
    T* out = reinterpret_cast<T*>(job.out + layout.offset(frame, y, x));
    for (int channel = 0; channel < layout.channels; ++channel) {
      const std::byte* source = nearest_pixel(frame, x, y, colour_of(channel));
      out[channel] = source == nullptr ? 0 : reinterpret_cast<const T*>(source)[channel];
    }
  }

 private:
  [[nodiscard]] CUSEAL_INLINE const std::byte* nearest_pixel(std::int64_t frame, int x, int y,
                                                             int colour) const {
    const std::byte* nearest = nullptr;
    int least = INT_MAX;
    for (int dy = 0; -dy <= job.reach && dy * dy < least; dy = dy < 0 ? -dy : -dy - 1) {
      const int row = y + dy;
      if (row < 0 || row >= job.out_layout.height) continue;
      const int column = job.nearest_to(x, row, colour);
      const int distance = (column - x) * (column - x) + dy * dy;
      if (column == EyeJob::none || distance >= least) continue;
      least = distance;
      // NOLINTNEXTLINE(clang-analyzer-core.NullPointerArithm): a panel with pixels is not null.
      nearest = job.panel + job.panel_layout.offset(frame, row, column);
    }
    return nearest;
  }
};

// for_each(count, the usual cost of one in subpixels, step) calls `step` with each index.
template <class ForEach>
void see(const EyeJob& job, const Pattern& pattern, const ForEach& for_each) {
  std::visit(
      [&]<class AnyPattern>(const AnyPattern& any) {
        for_each(job.lines(), job.out_layout.width, SearchLine<AnyPattern>{job, any});
      },
      pattern);
  if (job.out_layout.is_float) return for_each(job.pixels(), job.reach, SeePixel<float>{job});
  for_each(job.pixels(), job.reach, SeePixel<std::uint8_t>{job});
}

}  // namespace cuseal::interleave
