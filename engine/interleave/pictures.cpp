#include "engine/interleave/pictures.hpp"

#include "cuda/runtime/transfer.hpp"
#include "engine/staging.hpp"

#include <cuseal/kit/scratch.hpp>

namespace cuseal::engine {
namespace {

// One frame at a time of some pictures, on the GPU.
class Frame {
 public:
  Frame(Stream stream, const Pictures& pictures, const char* purpose)
      : stream_(stream),
        all_(&pictures),
        scratch_(stream, pictures.is_on_host ? pictures.starts.size() * bytes_of_one() : 0,
                 purpose) {}

  [[nodiscard]] Pictures on_gpu(std::int64_t frame) const {
    Pictures one = *all_;
    one.layout.frames = 1;
    one.layout.frame_pitch = 0;
    if (all_->is_on_host) one.layout.row_pitch = one.layout.row_bytes();
    for (std::size_t i = 0; i < one.starts.size(); ++i)
      one.starts[i] = all_->is_on_host ? stand_in(i) : original(i, frame);
    return one;
  }

  void upload(std::int64_t frame) const {
    for (std::size_t i = 0; all_->is_on_host && i < all_->starts.size(); ++i)
      cuda::upload(stream_, rows_of(i, frame), stand_in(i), cancellation_of(stream_));
  }

  void download(std::int64_t frame) const {
    for (std::size_t i = 0; all_->is_on_host && i < all_->starts.size(); ++i)
      cuda::download(stream_, stand_in(i), rows_of(i, frame), cancellation_of(stream_));
  }

 private:
  [[nodiscard]] std::size_t bytes_of_one() const {
    return all_->layout.height * all_->layout.row_bytes();
  }
  [[nodiscard]] std::byte* stand_in(std::size_t i) const {
    return scratch_.data() + i * bytes_of_one();
  }
  [[nodiscard]] std::byte* original(std::size_t i, std::int64_t frame) const {
    return all_->starts[i] + all_->layout.offset(frame, 0);
  }
  [[nodiscard]] cuda::HostRows rows_of(std::size_t i, std::int64_t frame) const {
    const interleave::Layout& layout = all_->layout;
    if (layout.row_pitch == layout.row_bytes()) return {original(i, frame), bytes_of_one()};
    return {original(i, frame), static_cast<std::size_t>(layout.row_bytes()),
            static_cast<std::size_t>(layout.height), static_cast<std::size_t>(layout.row_pitch)};
  }

  Stream stream_;
  const Pictures* all_;
  Scratch<std::byte> scratch_;
};

}  // namespace

void with_pictures_on_gpu(Stream stream, const Pictures& in, const Pictures& out,
                          const PictureWork& work) {
  const Pace pace(stream, in.is_pageable || out.is_pageable);
  if (!in.is_on_host && !out.is_on_host) return work(in, out);
  const Frame source(stream, in, "staging a frame");
  const Frame result(stream, out, "staging `out`");
  for (std::int64_t frame = 0; frame < out.layout.frames; ++frame) {
    source.upload(frame);
    work(source.on_gpu(frame), result.on_gpu(frame));
    result.download(frame);
    pace();
  }
}

}  // namespace cuseal::engine
