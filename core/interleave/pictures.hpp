// Pictures in memory, and where the pixels of a panel fall on a view.
#pragma once

#include <cuseal/kit/portable.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace cuseal::interleave {

// What the pictures of one argument have in common. Pitches are in bytes.
struct Layout {
  bool is_float;
  int channels;
  int width;
  int height;
  std::int64_t frames;
  std::int64_t row_pitch;
  std::int64_t frame_pitch;

  [[nodiscard]] CUSEAL_INLINE int pixel_bytes() const { return channels * (is_float ? 4 : 1); }
  [[nodiscard]] CUSEAL_INLINE std::int64_t row_bytes() const {
    return std::int64_t{width} * pixel_bytes();
  }
  [[nodiscard]] CUSEAL_INLINE std::int64_t offset(std::int64_t frame, int y, int x = 0) const {
    return frame * frame_pitch + y * row_pitch + std::int64_t{x} * pixel_bytes();
  }
};

// Two neighbouring texels along an axis, as offsets in bytes.
struct Tap {
  std::int64_t near;
  std::int64_t far;
  std::uint32_t onward;  // How far toward `far`, in units of 2^-32.
};

// One axis of a view, centred on one axis of the panel.
class Axis {
 public:
  // The view covers `share` of the panel's pixels.
  Axis(int pixels, int texels, double share, std::int64_t texel_pitch)
      : texel_pitch_(texel_pitch), last_texel_(texels - 1) {
    const double margin = pixels * (1 - share) / 2;
    const double scale = texels / (share * pixels);
    end_ = static_cast<int>(pixels - (margin - 0.5));
    first_ = pixels - end_;
    // The nudge keeps a pixel's centre that lies exactly between two texels on the second.
    start_ = fixed_point((first_ + 0.5 - margin) * scale + 0x1p-24);
    step_ = fixed_point(scale);
  }

  [[nodiscard]] int margin() const { return first_; }
  [[nodiscard]] bool is_one_to_one() const {
    return first_ == 0 && end_ == last_texel_ + 1 && step_ == one;
  }
  [[nodiscard]] CUSEAL_INLINE bool covers(int pixel) const {
    return first_ <= pixel && pixel < end_;
  }

  template <bool IsBilinear>
  [[nodiscard]] CUSEAL_INLINE Tap tap(int pixel) const {
    const std::int64_t to_centre = IsBilinear ? one / 2 : 0;
    const std::int64_t steps = covers(pixel) ? pixel - first_ : 0;
    const std::int64_t position =
        std::clamp<std::int64_t>(start_ + steps * step_ - to_centre, 0, last_texel_ * one);
    const auto texel = static_cast<int>(position >> fraction_bits);
    return {texel * texel_pitch_, std::min(texel + 1, last_texel_) * texel_pitch_,
            static_cast<std::uint32_t>(position >> (fraction_bits - 32))};
  }

 private:
  static constexpr int fraction_bits = 40;
  static constexpr std::int64_t one = std::int64_t{1} << fraction_bits;

  // Only a view of at most one pixel is clamped.
  [[nodiscard]] std::int64_t fixed_point(double texels) const {
    return static_cast<std::int64_t>(std::min(texels, last_texel_ + 1.0) * one);
  }

  std::int64_t start_;
  std::int64_t step_;
  std::int64_t texel_pitch_;
  int last_texel_;
  int first_;
  int end_;
};

}  // namespace cuseal::interleave
