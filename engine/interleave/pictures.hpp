// The pictures of one argument, and taking those on the host through a GPU.
#pragma once

#include "core/interleave/pictures.hpp"

#include <cuseal/kit/stream.hpp>

#include <functional>
#include <vector>

namespace cuseal::engine {

struct Pictures {
  std::vector<std::byte*> starts;  // The top left of each one's first frame.
  interleave::Layout layout;
  bool is_on_host;
  bool is_pageable;
};

using PictureWork = std::function<void(const Pictures& in, const Pictures& out)>;

// Calls `work` with pictures that are on the GPU: once, or else for each frame.
void with_pictures_on_gpu(Stream stream, const Pictures& in, const Pictures& out,
                          const PictureWork& work);

}  // namespace cuseal::engine
