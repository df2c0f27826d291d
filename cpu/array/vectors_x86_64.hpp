// Compiles a loop for any processor, for AVX2, and where it pays for AVX-512.
#pragma once

#include "cpu/array/lanes.hpp"
#include "cpu/vectors.hpp"

#include <immintrin.h>

#include <cstdint>

namespace cuseal::cpu {

struct AnyVectors {
  static constexpr int bytes = 16;
  static constexpr int match_bits = 1;  // For each byte.
  static constexpr int most_rows = 4;   // Of a sorting network. SSE2 has no minimum of wide lanes.
  template <class Word>
  static constexpr int split_lanes = 1;

  // What `split_one` does, for `split_lanes` words.
  template <class Word>
  static void split(const Word* from, Word pivot, Word*& low, Word*& high) {
    split_one(from, pivot, low, high);
  }

  // Bits that are set for the lanes in which one of `Count` vectors has `wanted`.
  template <int Count, class Word>
  static std::uint64_t matches(const Word* from, Word wanted) {
    const auto equal = lanes_with<bytes, Count>(from, wanted).lanes;
    return _mm_movemask_epi8(reinterpret_cast<__m128i>(equal));
  }

  template <class Body>
  [[gnu::flatten]] static auto run(const Body& body) {
    return body(AnyVectors());
  }
};

struct Avx2 {
  static constexpr int bytes = 32;
  static constexpr int match_bits = 1;
  static constexpr int most_rows = 16;
  template <class Word>
  static constexpr int split_lanes = bytes / sizeof(Word);

  template <class Word>
  [[gnu::target("avx2,popcnt")]] static void split(const Word* from, Word pivot, Word*& low,
                                                   Word*& high) {
    constexpr int lanes = bytes / sizeof(Word);
    const __m256i words = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from));
    const unsigned below =
        sizeof(Word) == 4
            ? _mm256_movemask_ps(
                  _mm256_castsi256_ps(_mm256_cmpgt_epi32(_mm256_set1_epi32(pivot), words)))
            : _mm256_movemask_pd(
                  _mm256_castsi256_pd(_mm256_cmpgt_epi64(_mm256_set1_epi64x(pivot), words)));
    const __m256i order = _mm256_loadu_si256(
        reinterpret_cast<const __m256i*>(&set_lanes_first<std::int32_t, 8, lanes>[below]));
    const __m256i parted = _mm256_permutevar8x32_epi32(words, order);
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(low), parted);
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(high - lanes), parted);
    const std::int64_t count = _mm_popcnt_u32(below);
    low += count;
    high += count - lanes;
  }

  template <int Count, class Word>
  [[gnu::target("avx2")]] static std::uint64_t matches(const Word* from, Word wanted) {
    const auto equal = lanes_with<bytes, Count>(from, wanted).lanes;
    return static_cast<unsigned>(_mm256_movemask_epi8(reinterpret_cast<__m256i>(equal)));
  }

  template <class Body>
  [[gnu::target("avx2,popcnt"), gnu::flatten]] static auto run(const Body& body) {
    return body(Avx2());
  }
};

struct Avx512 {
  using Half = Avx2;
  static constexpr int bytes = 64;
  static constexpr int most_rows = 16;
  template <class Word>
  static constexpr int split_lanes = bytes / sizeof(Word);

  // It compresses in registers, since some processors do that very slowly into memory.
  [[gnu::target("avx512f,bmi2,popcnt")]] static void split(const std::int32_t* from,
                                                           std::int32_t pivot, std::int32_t*& low,
                                                           std::int32_t*& high) {
    const __m512i words = _mm512_loadu_si512(from);
    const __mmask16 below = _mm512_cmplt_epi32_mask(words, _mm512_set1_epi32(pivot));
    const std::int64_t count = _mm_popcnt_u32(below);
    high += count - 16;
    _mm512_storeu_si512(low, _mm512_mask_compress_epi32(words, below, words));
    _mm512_mask_storeu_epi32(high, 0xFFFF >> count,
                             _mm512_mask_compress_epi32(words, _knot_mask16(below), words));
    low += count;
  }

  [[gnu::target("avx512f,popcnt")]] static void split(const std::int64_t* from, std::int64_t pivot,
                                                      std::int64_t*& low, std::int64_t*& high) {
    const __m512i words = _mm512_loadu_si512(from);
    const unsigned below = _mm512_cmplt_epi64_mask(words, _mm512_set1_epi64(pivot));
    const __m512i order = _mm512_maskz_cvtepu32_epi64(
        0xFF, _mm256_loadu_si256(
                  reinterpret_cast<const __m256i*>(&set_lanes_first<std::int32_t, 8, 8>[below])));
    const __m512i parted = _mm512_maskz_permutexvar_epi64(0xFF, order, words);
    _mm512_storeu_si512(low, parted);
    _mm512_storeu_si512(high - 8, parted);
    const std::int64_t count = _mm_popcnt_u32(below);
    low += count;
    high += count - 8;
  }

  template <class Body>
  [[gnu::target("avx512f,bmi2,popcnt"), gnu::flatten]] static auto run(const Body& body) {
    return body(Avx512());
  }
};

// Asks once which of them to call.
class Vectors {
 public:
  // The widest, for the few loops that gain from AVX-512.
  template <class Body>
  auto choose(const Body& body) const {
    if (bits_ == 512) return body(Avx512());
    return bits_ == 256 ? body(Avx2()) : body(AnyVectors());
  }

  // Compiles all that `body` calls for AVX2, and for any processor.
  template <class Body>
  auto run(const Body& body) const {  // NOLINT(modernize-use-nodiscard): it may give nothing.
    return bits_ >= 256 ? Avx2::run(body) : AnyVectors::run(body);
  }

 private:
  int bits_ = vector_bits();
};

}  // namespace cuseal::cpu
