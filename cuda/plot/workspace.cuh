// Where a thread keeps its nonce's hashes while it makes them: in the output itself.
//
// A warp owns 32 columns of the plot, which is 2 KiB of each row. Until the nonces are finished,
// row s holds hashes 2s and 2s + 1 as four 16-byte pieces, and each piece of all the lanes lies
// together, so that every access is one contiguous run. No scratch memory is needed.
#pragma once

#include "core/plot/poc2.hpp"
#include "cuda/plot/ops.cuh"

#include <cstddef>
#include <cstdint>

namespace cuseal::cuda {

// A hash re-reads the 64 blocks before it, and the windows of all threads are several times the
// size of the caches, so caching them all would keep none. The newest blocks stay, the rest stream.
struct CacheTiers {
  unsigned in_l1;  // Blocks below this index stay in L1,
  unsigned in_l2;  // and from there to this one in L2.
};

class Workspace {
 public:
  static constexpr unsigned warp_lanes = 32;
  static constexpr unsigned piece_bytes = sizeof(uint4);

  __device__ Workspace(const poc2::Range& range, std::size_t column) : row_bytes_(range.row_bytes) {
    const poc2::Range warp = range.slice(column / warp_lanes * warp_lanes, warp_lanes);
    piece_stride_ = static_cast<unsigned>(warp.count) * piece_bytes;
    columns_ = warp.out;
    pieces_ = warp.out + column % warp_lanes * piece_bytes;
  }

  [[nodiscard]] __device__ Digest load(int hash) const {
    Digest digest;
    load_cached(digest.data(), address_of(hash));
    load_cached(digest.data() + 4, address_of(hash) + piece_stride_);
    return digest;
  }

  __device__ void store(int hash, const Digest& digest) const {
    store_piece(address_of(hash), digest.data());
    store_piece(address_of(hash) + piece_stride_, digest.data() + 4);
  }

  // Reads blocks of two hashes each, one after another.
  class Reader {
   public:
    __device__ Reader(const Workspace& workspace, int first_hash, CacheTiers tiers)
        : first_(workspace.address_of(first_hash)),
          second_(workspace.address_of(first_hash + 1)),
          row_bytes_(workspace.row_bytes_),
          piece_stride_(workspace.piece_stride_),
          tiers_(tiers) {}

    __device__ void read(unsigned index, Block& block) {
      const std::array pieces{first_, first_ + piece_stride_, second_, second_ + piece_stride_};
      if (index < tiers_.in_l1) {
#pragma unroll
        for (int i = 0; i < 4; ++i) load_cached(&block[4 * i], pieces[i]);
      } else {
#pragma unroll
        for (int i = 0; i < 4; ++i) load_past_l1(&block[4 * i], pieces[i], index < tiers_.in_l2);
      }
      first_ += row_bytes_;
      second_ += row_bytes_;
    }

   private:
    const std::uint8_t* first_;
    const std::uint8_t* second_;
    std::size_t row_bytes_;
    unsigned piece_stride_;
    CacheTiers tiers_;
  };

  // XORs in the final hash and rewrites the warp's columns as PoC2 scoops. Rows s and 4095 - s
  // hold between them just the four hashes that they need, so this too works in place. Here four
  // lanes share a scoop, so that loads and stores are still contiguous runs.
  __device__ void finish(const Digest& final_hash) const {
    const unsigned lane = threadIdx.x % warp_lanes;
    const bool second_hash = lane % 4 >= 2;
    const unsigned half = lane % 2;
    const auto nonce_of = [lane](int part) { return part * (warp_lanes / 4) + lane / 4; };
    const auto exists = [&](int part) { return nonce_of(part) * piece_bytes < piece_stride_; };

    Block masks;
#pragma unroll
    for (int i = 0; i < 16; ++i) {
      const std::uint32_t low = __shfl_sync(~0U, final_hash[i % 4], nonce_of(i / 4));
      const std::uint32_t high = __shfl_sync(~0U, final_hash[4 + i % 4], nonce_of(i / 4));
      masks[i] = half == 0 ? low : high;
    }

    __syncwarp();
    for (int low = 0; low < poc2::scoop_count / 2; ++low) {
      const std::array rows{low, poc2::scoop_count - 1 - low};
      std::array<Block, 2> words{};
#pragma unroll
      for (int i = 0; i < 8; ++i) {
        const int hash = second_hash ? poc2::second_hash_of(rows[i / 4]) : 2 * rows[i / 4];
        const std::uint8_t* pieces = columns_ + offset_of(hash) + half * piece_stride_;
        if (exists(i % 4))
          load_cached(&words[i / 4][i % 4 * 4], pieces + nonce_of(i % 4) * piece_bytes);
      }
      __syncwarp();  // A scoop covers other lanes' pieces.
#pragma unroll
      for (int i = 0; i < 8; ++i) {
        std::uint32_t* piece = &words[i / 4][i % 4 * 4];
#pragma unroll
        for (int word = 0; word < 4; ++word) piece[word] ^= masks[i % 4 * 4 + word];
        std::uint8_t* row = columns_ + rows[i / 4] * row_bytes_;
        if (exists(i % 4)) store_piece(row + (i % 4 * warp_lanes + lane) * piece_bytes, piece);
      }
    }
  }

 private:
  [[nodiscard]] __device__ std::size_t offset_of(unsigned hash) const {
    return hash / 2 * row_bytes_ + hash % 2 * 2 * piece_stride_;
  }

  [[nodiscard]] __device__ std::uint8_t* address_of(unsigned hash) const {
    return pieces_ + offset_of(hash);
  }

  static __device__ void store_piece(std::uint8_t* address, const std::uint32_t* words) {
    *reinterpret_cast<uint4*>(address) = {words[0], words[1], words[2], words[3]};
  }

// NOLINTBEGIN(readability-non-const-parameter): it does not see what the assembly writes.
#define CUSEAL_LOAD_PIECE(instruction, ...)                                     \
  asm volatile(instruction                                                      \
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3]) \
               : __VA_ARGS__                                                    \
               : "memory")

  static __device__ void load_cached(std::uint32_t* words, const std::uint8_t* address) {
    CUSEAL_LOAD_PIECE("ld.global.v4.u32 {%0, %1, %2, %3}, [%4];", "l"(address));
  }

  static __device__ void load_past_l1(std::uint32_t* words, const std::uint8_t* address,
                                      [[maybe_unused]] bool keep_in_l2) {
#if __CUDA_ARCH__ >= 800
    std::uint64_t keep = 0;
    std::uint64_t stream = 0;
    asm("createpolicy.fractional.L2::evict_normal.b64 %0;" : "=l"(keep));
    asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(stream));
    CUSEAL_LOAD_PIECE("ld.global.L1::no_allocate.L2::cache_hint.v4.u32 {%0, %1, %2, %3}, [%4], %5;",
                      "l"(address), "l"(keep_in_l2 ? keep : stream));
#else
    CUSEAL_LOAD_PIECE("ld.global.L1::no_allocate.v4.u32 {%0, %1, %2, %3}, [%4];", "l"(address));
#endif
  }

#undef CUSEAL_LOAD_PIECE
  // NOLINTEND(readability-non-const-parameter)

  std::size_t row_bytes_;
  std::uint8_t* columns_ = nullptr;
  std::uint8_t* pieces_ = nullptr;
  unsigned piece_stride_ = 0;
};

}  // namespace cuseal::cuda
