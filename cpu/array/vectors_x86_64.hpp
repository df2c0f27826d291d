// Compiles a loop twice, for AVX2 and for any processor.
#pragma once

#include "cpu/array/lanes.hpp"
#include "cpu/vectors.hpp"

#include <immintrin.h>

#include <cstdint>

namespace cuseal::cpu {

struct AnyVectors {
  static constexpr int bytes = 16;

  // The first lane in which one of `Count` vectors has `wanted`, or else the number of lanes.
  template <int Count, class Word>
  static int find(const Word* from, Word wanted) {
    const auto equal = lanes_with<bytes, Count>(from, wanted).lanes;
    return __builtin_ctz(_mm_movemask_epi8(reinterpret_cast<__m128i>(equal)) | 1 << bytes) /
           sizeof(Word);
  }

  template <class Body>
  [[gnu::flatten]] static auto run(const Body& body) {
    return body(AnyVectors());
  }
};

struct Avx2 {
  static constexpr int bytes = 32;

  // Stores a vector's words from `low` upwards if they are below the pivot, and else from `high`
  // downwards. It overwrites a whole vector at each.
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
  [[gnu::target("avx2")]] static int find(const Word* from, Word wanted) {
    const auto equal = lanes_with<bytes, Count>(from, wanted).lanes;
    const unsigned mask = _mm256_movemask_epi8(reinterpret_cast<__m256i>(equal));
    return __builtin_ctzll(mask | 1ULL << bytes) / sizeof(Word);
  }

  template <class Body>
  [[gnu::target("avx2,popcnt"), gnu::flatten]] static auto run(const Body& body) {
    return body(Avx2());
  }
};

// Asks once which of the two to call.
class Vectors {
 public:
  template <class Body>
  auto choose(const Body& body) const {
    return has_avx2_ ? body(Avx2()) : body(AnyVectors());
  }

  // Compiles all that `body` calls for that choice.
  template <class Body>
  auto run(const Body& body) const {  // NOLINT(modernize-use-nodiscard): it may give nothing.
    return has_avx2_ ? Avx2::run(body) : AnyVectors::run(body);
  }

 private:
  bool has_avx2_ = vector_bits() >= 256;
};

}  // namespace cuseal::cpu
