// A few views of the panel's own size, in bytes. Nearly every sector of each is needed, so a thread
// loads whole vectors and picks its bytes from those, in place of one load for each byte.
#pragma once

#include "core/interleave/shader.hpp"

#include <algorithm>
#include <cstdint>
#include <span>

namespace cuseal::cuda {

inline constexpr int vector_words = 4;
inline constexpr int most_merged_views = 16;

struct alignas(16) Vector {
  std::array<std::uint32_t, vector_words> words;
};

inline bool can_merge(const interleave::Job& job) {
  auto bits = reinterpret_cast<std::uintptr_t>(job.out) | job.panel.row_bytes();
  for (const auto& layout : {job.view, job.panel}) bits |= layout.row_pitch | layout.frame_pitch;
  for (const std::byte* view : std::span(job.views).first(job.view_count))
    bits |= reinterpret_cast<std::uintptr_t>(view);
  return bits % sizeof(Vector) == 0 && job.view_count <= most_merged_views && !job.panel.is_float &&
         !job.is_blended && job.rightward.is_one_to_one() && job.upward.is_one_to_one();
}

// The view of each byte of a vector.
template <int Channels, class AnyPattern>
__device__ Vector views_from(const AnyPattern& pattern, int y, unsigned byte) {
  // It starts from a whole pixel and shifts afterwards, so that every index is a constant.
  constexpr int count = sizeof(Vector) + (sizeof(Vector) % Channels == 0 ? 0 : Channels - 1);
  const auto run = pattern.run(byte / Channels, y);
  std::array<std::uint32_t, vector_words + 1> packed{};
  CUSEAL_UNROLL
  for (int i = 0; i < count; ++i)
    packed[i / 4] |= run.at(i / Channels, interleave::colour_of(i % Channels)).view << i % 4 * 8;

  Vector views{};
  CUSEAL_UNROLL
  for (int i = 0; i < vector_words; ++i)
    views.words[i] = __funnelshift_r(packed[i], packed[i + 1], byte % Channels * 8);
  return views;
}

template <int Channels, class AnyPattern>
__device__ void merge(const interleave::Job& job, const AnyPattern& pattern, std::int64_t frame,
                      int y, unsigned byte) {
  const Vector views = views_from<Channels>(pattern, y, byte);
  const std::int64_t offset = job.view.offset(frame, y + 1 - job.view.height) + byte;
  Vector merged{};
  constexpr int in_flight = 8;
  for (int first = 0; first < job.view_count; first += in_flight) {
    std::array<Vector, in_flight> loaded{};
    CUSEAL_UNROLL
    for (int i = 0; i < in_flight; ++i) {
      if (first + i < job.view_count)
        loaded[i] = *reinterpret_cast<const Vector*>(job.views[first + i] + offset);
    }
    CUSEAL_UNROLL
    for (int i = 0; i < in_flight * vector_words; ++i) {
      const int view = i / vector_words;
      const int word = i % vector_words;
      merged.words[word] |=
          loaded[view].words[word] & __vcmpeq4(views.words[word], (first + view) * 0x01010101U);
    }
  }
  *reinterpret_cast<Vector*>(job.out + job.panel.offset(frame, y) + byte) = merged;
}

}  // namespace cuseal::cuda
