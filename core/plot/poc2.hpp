// The shape of a Signum nonce: what each of its hashes reads, and where it goes in a PoC2 plot.
//
// Hashes are made from index 8191 down to 0, each from those after it. The final hash, which here
// has index -1, reads them all, and is XORed into each.
#pragma once

#include "core/plot/shabal.hpp"

#include <cstddef>
#include <cstdint>

namespace cuseal::poc2 {

inline constexpr int hash_count = 8192;
inline constexpr int scoop_count = 4096;
inline constexpr int final_hash = -1;
inline constexpr int window_hashes = 128;
inline constexpr std::size_t scoop_bytes = 64;
inline constexpr std::size_t nonce_bytes = scoop_count * scoop_bytes;

// Consecutive nonces of one account, as columns of a plot with a row for each scoop.
struct Range {
  std::uint64_t account;
  std::uint64_t start;
  std::size_t count;
  std::uint8_t* out;
  std::size_t row_bytes;

  [[nodiscard]] CUSEAL_INLINE Range slice(std::size_t first, std::size_t most) const {
    return {account, start + first, most < count - first ? most : count - first,
            out + first * scoop_bytes, row_bytes};
  }
};

// The hash that shares scoop s with hash 2s.
CUSEAL_INLINE constexpr int second_hash_of(int scoop) { return hash_count - 1 - 2 * scoop; }

// The account and the nonce number, big-endian, as message words.
template <class Word>
using Seed = std::array<Word, 4>;

CUSEAL_INLINE constexpr Seed<std::uint32_t> seed_of(std::uint64_t account, std::uint64_t nonce) {
  const auto swapped = [](std::uint32_t x) {
    return x << 24 | (x & 0xff00) << 8 | (x >> 8 & 0xff00) | x >> 24;
  };
  return {swapped(account >> 32), swapped(account), swapped(nonce >> 32), swapped(nonce)};
}

// What one hash reads: the hashes after it, and then the seed unless the window is full.
class Input {
 public:
  CUSEAL_INLINE constexpr explicit Input(int hash)
      : seeded_(hash == final_hash || hash >= hash_count - window_hashes),
        hashes_(seeded_ ? hash_count - 1 - hash : window_hashes) {}

  [[nodiscard]] CUSEAL_INLINE constexpr unsigned full_blocks() const { return hashes_ / 2; }

  // `oldest` gives hash 8191, and is called only if that is left over from the full blocks.
  template <class Word, class Oldest>
  [[nodiscard]] CUSEAL_INLINE shabal::Block<Word> last_block(const Seed<Word>& seed,
                                                             const Oldest& oldest) const {
    const Word end = Word{} | shabal::end_marker;
    if (!seeded_) return {end};
    if (hashes_ % 2 == 0) return {seed[0], seed[1], seed[2], seed[3], end};
    const shabal::Digest<Word> h = oldest();
    return {h[0], h[1],    h[2],    h[3],    h[4],    h[5], h[6],
            h[7], seed[0], seed[1], seed[2], seed[3], end};
  }

 private:
  bool seeded_;
  unsigned hashes_;
};

}  // namespace cuseal::poc2
