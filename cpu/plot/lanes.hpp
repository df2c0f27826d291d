// The plot kernels for any width of vector: each lane works on its own message or nonce.
#pragma once

#include "cpu/plot/kernels.hpp"

#include <bit>
#include <cstdint>
#include <cstring>

namespace cuseal::cpu {

static_assert(std::endian::native == std::endian::little, "message words are read in place");

template <class Ops>
class LaneKernels {
 public:
  static constexpr PlotKernels table() noexcept { return {lanes, shabal256, nonces, hits}; }

 private:
  using Word = typename Ops::Word;
  using Block = shabal::Block<Word>;
  using Digest = shabal::Digest<Word>;
  static constexpr std::size_t lanes = sizeof(Word) / 4;

  [[gnu::flatten]] static void shabal256(const shabal::Batch& batch, Checkpoint checkpoint) {
    Block last{};
    for (std::size_t lane = 0; lane < batch.count; ++lane) {
      write_lane(last, lane, batch.last_block(lane).data());
    }
    Block block{};
    const Digest digest = hash(batch.full_blocks(), last, [&](std::size_t index) {
      if (index % 8192 == 8191) checkpoint.call(checkpoint.context);
      for (std::size_t lane = 0; lane < batch.count; ++lane) {
        write_lane(block, lane, batch.messages + lane * batch.length + index * shabal::block_bytes);
      }
      return block.data();
    });
    for (std::size_t lane = 0; lane < batch.count; ++lane) {
      read_lane(digest, lane, batch.digests + lane * shabal::digest_bytes);
    }
  }

  [[gnu::flatten]] static void nonces(const poc2::Range& range, void* scratch,
                                      Checkpoint checkpoint) {
    poc2::Seed<Word> seed{};
    for (std::size_t lane = 0; lane < range.count; ++lane) {
      write_lane(seed, lane, poc2::seed_of(range.account, range.start + lane).data());
    }

    // The hashes lie in order, so every block of an input is already in place.
    Word* const words = static_cast<Word*>(scratch);
    const auto words_of = [words](int index) { return words + index * shabal::digest_words; };
    const auto load = [&](int index) {
      Digest digest;
      std::memcpy(digest.data(), words_of(index), sizeof digest);
      return digest;
    };

    Digest digest{};
    for (int index = poc2::hash_count - 1; index >= poc2::final_hash; --index) {
      if (index % 512 == 0) checkpoint.call(checkpoint.context);
      const poc2::Input input(index);
      const Block last = input.last_block(seed, [&] { return load(poc2::hash_count - 1); });
      digest = hash(input.full_blocks(), last, [&](std::size_t block) {
        return words_of(index + 1) + block * shabal::block_words;
      });
      if (index != poc2::final_hash) std::memcpy(words_of(index), digest.data(), sizeof digest);
    }

    for (int scoop = 0; scoop < poc2::scoop_count; ++scoop) {
      // In fresh memory, each of these may be the first touch of a huge page.
      if (scoop % 16 == 0) checkpoint.call(checkpoint.context);
      Block scoops;
      for (int i = 0; i < shabal::digest_words; ++i) {
        scoops[i] = words_of(2 * scoop)[i] ^ digest[i];
        scoops[i + shabal::digest_words] = words_of(poc2::second_hash_of(scoop))[i] ^ digest[i];
      }
      for (std::size_t lane = 0; lane < range.count; ++lane) {
        read_lane(scoops, lane, range.out + scoop * range.row_bytes + lane * poc2::scoop_bytes);
      }
    }
  }

  [[gnu::flatten]] static void hits(const poc2::Hits& hits) {
    Digest gensig{};
    Block scoop{};
    for (std::size_t lane = 0; lane < hits.count; ++lane) {
      write_lane(gensig, lane, hits.gensig);
      write_lane(scoop, lane, hits.scoops + lane * poc2::scoop_bytes);
    }
    const std::array<Word, 2> hit = poc2::hit_of<Ops>(gensig, scoop);
    for (std::size_t lane = 0; lane < hits.count; ++lane) read_lane(hit, lane, hits.out + lane);
  }

  template <class BlockAt>
  static Digest hash(std::size_t full_blocks, const Block& last, const BlockAt& block_at) {
    shabal::State<Word> state = shabal::initial_state<Word>();
    for (std::size_t index = 0; index < shabal::round_count(full_blocks); ++index) {
      shabal::round<Ops>(state, index < full_blocks ? block_at(index) : last.data(),
                         shabal::counter_of(index, full_blocks));
    }
    return shabal::digest_of(state);
  }

  template <std::size_t Count>
  static void write_lane(std::array<Word, Count>& words, std::size_t lane, const void* source) {
    for (std::size_t i = 0; i < Count; ++i) {
      std::memcpy(reinterpret_cast<char*>(&words[i]) + 4 * lane,
                  static_cast<const char*>(source) + 4 * i, 4);
    }
  }

  template <std::size_t Count>
  static void read_lane(const std::array<Word, Count>& words, std::size_t lane, void* destination) {
    for (std::size_t i = 0; i < Count; ++i) {
      std::memcpy(static_cast<char*>(destination) + 4 * i,
                  reinterpret_cast<const char*>(&words[i]) + 4 * lane, 4);
    }
  }
};

}  // namespace cuseal::cpu
