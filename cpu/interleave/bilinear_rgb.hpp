// Bilinear sampling of RGB bytes, the usual job, in two loops: one only fetches, and the other is
// arithmetic that the compiler turns into vectors. Its results are those of the Shader.
#pragma once

#include "core/interleave/shader.hpp"
#include "cpu/vectors.hpp"

#include <cstring>
#include <vector>

namespace cuseal::cpu {

class BilinearRgb {
 public:
  static bool suits(const interleave::Job& job) {
    return job.is_bilinear && !job.is_blended && job.view.pixel_bytes() == 3 &&
           job.view.width > 1 && vector_bits() >= full_vector_bits;
  }

  explicit BilinearRgb(const interleave::Job& job) : job_(&job) {
    for (int x = 0; x < job.panel.width + interleave::run_pixels; ++x) {
      // The last texel has none to its right, so it is read as the right one of a pair.
      const interleave::Tap tap = job.rightward.tap<true>(x);
      const bool is_last = tap.near == tap.far;
      offsets_.push_back(tap.near - (is_last ? 3 : 0));
      weights_.insert(weights_.end(), 3, is_last ? Level::whole : Level::weight(tap.onward));
    }
  }

  // Pixels `first` to `end - 1` of a row that starts at `out`.
  template <class AnyPattern>
  [[CUSEAL_FULL_VECTORS]] void paint(const AnyPattern& pattern, std::int64_t frame, int y,
                                     int first, int end, std::uint8_t* out) const {
    const interleave::Tap row = job_->row_of<true>(frame, y);
    const std::int64_t next_row = job_->row_of<true>(frame, y + 1).near;
    Pairs pairs;
    for (int x = first; x < end; x += pixels_at_once) {
      const int count = std::min(pixels_at_once, end - x);
      for (int i = 0; i < count; i += interleave::run_pixels) {
        if (next_row != row.near)
          prefetch(i / interleave::run_pixels, next_row + offsets_[x],
                   next_row + offsets_[x + count]);
        fetch(pattern.run(x + i, y), row, &offsets_[x + i], &pairs[3 * i]);
      }
      mix(pairs, 3 * count, &weights_[3 * x], Level::weight(row.onward), out + 3 * x);
    }
  }

 private:
  using Level = interleave::Levels<std::uint8_t>;
  static constexpr int runs_at_once = 8;
  static constexpr int pixels_at_once = runs_at_once * interleave::run_pixels;

  // Four bytes of a row start with a subpixel and end with its right neighbour. Those of the far
  // row lie in the second half.
  static constexpr int far = 3 * pixels_at_once;
  using Pairs = std::array<std::uint32_t, 2 * far>;

  // There are more views than the hardware follows streams. Each run asks for a share of them.
  CUSEAL_INLINE void prefetch(int run, std::int64_t first, std::int64_t end) const {
    for (int view = run; view < job_->view_count; view += runs_at_once) {
      for (std::int64_t offset = first; offset < end; offset += 64)
        __builtin_prefetch(job_->views[view] + offset, 0, 2);
    }
  }

  template <class Run>
  CUSEAL_INLINE void fetch(Run run, interleave::Tap row, const std::int64_t* offsets,
                           std::uint32_t* pairs) const {
    const std::byte* const* views = job_->views.data();
    CUSEAL_UNROLL
    for (int i = 0; i < 3 * interleave::run_pixels; ++i) {
      const std::byte* view = views[run.at(i / 3, i % 3).view] + i % 3;
      std::uint32_t pair = 0;
      std::memcpy(&pair, view + (offsets[i / 3] + row.near), sizeof pair);
      pairs[i] = pair;
      std::memcpy(&pair, view + (offsets[i / 3] + row.far), sizeof pair);
      pairs[far + i] = pair;
    }
  }

  CUSEAL_INLINE static void mix(const Pairs& pairs, int count, const int* weights, int row_weight,
                                std::uint8_t* __restrict out) {
    for (int i = 0; i < count; ++i) {
      const int from = mix_pair(pairs[i], weights[i]);
      out[i] = Level::narrowed(Level::mix(from, mix_pair(pairs[far + i], weights[i]), row_weight));
    }
  }

  CUSEAL_INLINE static int mix_pair(std::uint32_t pair, int weight) {
    return Level::mix(Level::widened(pair & 255), Level::widened(pair >> 24), weight);
  }

  const interleave::Job* job_;
  std::vector<std::int64_t> offsets_;  // For each pixel.
  std::vector<int> weights_;           // For each subpixel.
};

}  // namespace cuseal::cpu
