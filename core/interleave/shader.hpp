// One pixel of a panel, from the views.
#pragma once

#include "core/interleave/patterns.hpp"
#include "core/interleave/pictures.hpp"

#include <type_traits>

namespace cuseal::interleave {

struct Job {
  // Each view's bottom left, because nearest sampling breaks its ties upward.
  std::array<const std::byte*, most_views> views;
  int view_count;
  Layout view;
  Axis rightward;
  Axis upward;
  bool is_bilinear;
  bool is_blended;
  std::byte* out;
  Layout panel;

  // The rows of a view that a row of the panel samples.
  template <bool IsBilinear>
  [[nodiscard]] CUSEAL_INLINE Tap row_of(std::int64_t frame, int y) const {
    const Tap tap = upward.tap<IsBilinear>(panel.height - 1 - y);
    return {tap.near + view.offset(frame, 0), tap.far + view.offset(frame, 0), tap.onward};
  }
};

// How values are mixed. Bytes gain 8 bits meanwhile, and stay integers so that all devices agree.
template <class T>
struct Levels {
  static constexpr T opaque = 255;
  static constexpr int whole = 1 << 15;
  CUSEAL_INLINE static int widened(T value) { return value << 8; }
  CUSEAL_INLINE static T narrowed(int value) { return (value + 128) >> 8; }
  CUSEAL_INLINE static int weight(std::uint32_t onward) { return static_cast<int>(onward >> 17); }
  CUSEAL_INLINE static int mix(int from, int to, int weight) {
    return from + ((to - from) * weight >> 15);
  }
};

template <>
struct Levels<float> {
  static constexpr float opaque = 1;
  CUSEAL_INLINE static float widened(float value) { return value; }
  CUSEAL_INLINE static float narrowed(float value) { return value; }
  CUSEAL_INLINE static float weight(std::uint32_t onward) {
    return static_cast<float>(onward >> 8) * 0x1p-24F;
  }
  CUSEAL_INLINE static float mix(float from, float to, float weight) {
    return from + (to - from) * weight;
  }
};

template <class T>
CUSEAL_INLINE void paint_black(int channels, T* out) {
  out[0] = out[1] = out[2] = 0;
  if (channels > colours) out[3] = Levels<T>::opaque;
}

template <class T, bool IsBilinear, bool IsBlended>
class Shader {
 public:
  using Element = T;
  static constexpr bool is_bilinear = IsBilinear;

  // `views` are the job's, or a copy in faster memory.
  CUSEAL_INLINE Shader(const Job& job, const std::byte* const* views, std::int64_t frame, int y)
      : views_(views),
        last_view_(job.view_count - 1),
        has_alpha_(job.panel.channels > colours),
        row_(job.row_of<IsBilinear>(frame, y)) {}

  template <class Run>
  CUSEAL_INLINE void paint(const Run& run, int pixel, const Tap& column, T* out) const {
    // All are read before any is written, since a byte that is written may alias anything.
    const T red = subpixel(run.at(pixel, 0), column, 0);
    const T green = subpixel(run.at(pixel, 1), column, 1);
    const T blue = subpixel(run.at(pixel, 2), column, 2);
    if (has_alpha_) out[3] = subpixel(run.at(pixel, colour_of(3)), column, 3);
    out[0] = red;
    out[1] = green;
    out[2] = blue;
  }

 private:
  using Level = Levels<T>;

  [[nodiscard]] CUSEAL_INLINE T subpixel(Choice choice, const Tap& column, int channel) const {
    const auto own = sample(choice.view, column, channel);
    if constexpr (!IsBlended) return Level::narrowed(own);
    const auto next = sample(std::min<int>(choice.view + 1, last_view_), column, channel);
    return Level::narrowed(Level::mix(own, next, Level::weight(choice.onward)));
  }

  [[nodiscard]] CUSEAL_INLINE auto sample(int view, const Tap& column, int channel) const {
    const auto texel = [&](std::int64_t offset) CUSEAL_INLINE_LAMBDA {
      return Level::widened(reinterpret_cast<const T*>(views_[view] + offset)[channel]);
    };
    const auto along = [&](std::int64_t row) CUSEAL_INLINE_LAMBDA {
      return Level::mix(texel(row + column.near), texel(row + column.far),
                        Level::weight(column.onward));
    };
    return IsBilinear ? Level::mix(along(row_.near), along(row_.far), Level::weight(row_.onward))
                      : texel(row_.near + column.near);
  }

  const std::byte* const* views_;
  int last_view_;
  bool has_alpha_;
  Tap row_;
};

// Calls body(std::type_identity<the job's Shader>, the Lens or the Mask).
template <class Body>
void with_shader(const Job& job, const Pattern& pattern, const Body& body) {
  const auto with_flag = [](bool flag, const auto& next) {
    flag ? next(std::true_type()) : next(std::false_type());
  };
  with_flag(job.panel.is_float, [&]<class IsFloat>(IsFloat) {
    using T = std::conditional_t<IsFloat::value, float, std::uint8_t>;
    with_flag(job.is_bilinear, [&]<class IsBilinear>(IsBilinear) {
      const std::type_identity<Shader<T, IsBilinear::value, false>> unblended;
      const std::type_identity<Shader<T, IsBilinear::value, true>> blended;
      if (const Mask* mask = std::get_if<Mask>(&pattern)) return body(unblended, *mask);
      const Lens& lens = std::get<Lens>(pattern);
      job.is_blended ? body(blended, lens) : body(unblended, lens);
    });
  });
}

}  // namespace cuseal::interleave
