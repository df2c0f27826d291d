// What the shims of the module `interleave` share.
#pragma once

#include <cuseal/interleave.h>

#include "engine/interleave/pattern.hpp"

struct cuseal_interleave_pattern : cuseal::engine::InterleavePattern {};

namespace cuseal::capi {

inline void require_flags_among(int32_t flags, int32_t known) {
  if ((flags & ~known) != 0)
    refuse("flags", "has the bits ", flags & ~known, ", which this function does not take");
}

}  // namespace cuseal::capi
