// The lengths and dtypes that transforms take.
#pragma once

#include <cuseal/kit/error.hpp>
#include <cuseal/kit/tensor.hpp>

namespace cuseal::engine {

constexpr int most_fft_axes = 3;
constexpr std::int64_t longest_fft = 1 << 28;

inline bool is_complex(const Tensor& tensor) { return tensor.dtype().code == CUSEAL_COMPLEX; }

inline cuseal_dtype floats_of(int precision, bool are_complex) {
  return {static_cast<std::uint8_t>(are_complex ? CUSEAL_COMPLEX : CUSEAL_FLOAT),
          static_cast<std::uint8_t>(are_complex ? 2 * precision : precision), 1};
}

inline std::int64_t checked_length(const char* name, std::int64_t length) {
  if (length < 1 || length > longest_fft)
    refuse(name, "gives a length of ", length, ", not one from 1 to 2^28");
  return length;
}

}  // namespace cuseal::engine
