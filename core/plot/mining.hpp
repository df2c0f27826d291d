// A scoop's hit: the first 8 bytes of the hash of the generation signature and the scoop.
#pragma once

#include "core/plot/poc2.hpp"

namespace cuseal::poc2 {

struct Hits {
  const std::uint8_t* gensig;
  const std::uint8_t* scoops;
  std::uint64_t* out;
  std::size_t count;

  [[nodiscard]] CUSEAL_INLINE Hits slice(std::size_t first, std::size_t most) const {
    return {gensig, scoops + first * scoop_bytes, out + first,
            most < count - first ? most : count - first};
  }
};

// The low word, and then the high one.
template <class Ops, class Word = typename Ops::Word>
CUSEAL_INLINE std::array<Word, 2> hit_of(const shabal::Digest<Word>& gensig,
                                         const shabal::Block<Word>& scoop) {
  constexpr int half = shabal::digest_words;
  shabal::Block<Word> first{};
  shabal::Block<Word> last{};
  CUSEAL_UNROLL
  for (int i = 0; i < half; ++i) {
    first[i] = gensig[i];
    first[half + i] = scoop[i];
    last[i] = scoop[half + i];
  }
  last[half] |= shabal::end_marker;

  shabal::State<Word> state = shabal::initial_state<Word>();
  shabal::round<Ops>(state, first.data(), 1);
  for (int i = 0; i < shabal::last_block_rounds; ++i) shabal::round<Ops>(state, last.data(), 2);
  const shabal::Digest<Word> digest = shabal::digest_of(state);
  return {digest[0], digest[1]};
}

}  // namespace cuseal::poc2
