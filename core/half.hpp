// float16 and bfloat16, as their bits. Rounding is to the nearest, and a tie to the even one.
#pragma once

#include <cuseal/kit/portable.hpp>

#include <cstdint>
#include <cstring>

namespace cuseal {

template <class To, class From>
CUSEAL_INLINE To with_bits_of(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

// On the way to 16 bits. The nearest float could be a tie there, and round the wrong way.
CUSEAL_INLINE float rounded_to_odd(double number) {
  const auto nearest = static_cast<float>(number);
  const auto bits = with_bits_of<std::uint32_t>(nearest);
  const bool is_rounded = nearest < number || nearest > number;  // A NaN is neither.
  if (!is_rounded) return nearest;
  const bool has_grown = (nearest > number) == (number > 0);
  return with_bits_of<float>((bits - (has_grown ? 1 : 0)) | 1);
}

CUSEAL_INLINE float from_bfloat16(std::uint16_t bits) {
  return with_bits_of<float>(std::uint32_t{bits} << 16);
}

CUSEAL_INLINE std::uint16_t to_bfloat16(float number) {
  const auto bits = with_bits_of<std::uint32_t>(number);
  const bool is_nan = bits << 1 > 0xff000000;
  return (is_nan ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

CUSEAL_INLINE float from_float16(std::uint16_t bits) {
  const std::uint32_t sign = (bits & 0x8000U) << 16;
#ifdef __CUDA_ARCH__
  float number;
  asm("cvt.f32.f16 %0, %1;" : "=f"(number) : "h"(bits));
  return with_bits_of<float>(with_bits_of<std::uint32_t>(number) | sign);  // A NaN has lost it.
#else
  const std::int32_t magnitude = bits & 0x7fff;
  const auto subnormal = with_bits_of<std::uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
  const std::uint32_t normal = (magnitude << 13) + (magnitude >= 0x7c00 ? 224 << 23 : 112 << 23);
  // A mask, since a choice between floats keeps a loop from being vectorised.
  const std::uint32_t is_subnormal = magnitude < 0x400 ? ~0U : 0;
  return with_bits_of<float>((subnormal & is_subnormal) | (normal & ~is_subnormal) | sign);
#endif
}

CUSEAL_INLINE std::uint16_t to_float16(float number) {
#ifdef __CUDA_ARCH__
  std::uint16_t bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(number));
  return bits;
#else
  const auto bits = with_bits_of<std::uint32_t>(number);
  const std::uint32_t sign = bits >> 16 & 0x8000;
  const std::uint32_t magnitude = bits & 0x7fffffff;
  if (magnitude >= 143 << 23) return sign | (magnitude > 255 << 23 ? 0x7e00 : 0x7c00);
  if (magnitude >= 113 << 23)
    return sign | (magnitude - (112 << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
  // The last place of a half is 2^-24, so this addition rounds as a subnormal needs.
  return sign | (with_bits_of<std::uint32_t>(with_bits_of<float>(magnitude) + 0.5F) & 0x7ff);
#endif
}

}  // namespace cuseal
