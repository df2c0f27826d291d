// What the shims of the module `plot` share.
#pragma once

#include <cuseal/kit/error.hpp>

#include <cstdint>

namespace cuseal::capi {

inline void require_nonces(std::uint64_t start, std::uint64_t count) {
  if (count > 0 && count - 1 > UINT64_MAX - start)
    refuse("start", "is ", start, ", so ", count, " nonces would run past the last, 2^64 - 1");
}

}  // namespace cuseal::capi
