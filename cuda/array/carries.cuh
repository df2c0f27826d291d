// What a scan carries from thread to thread, and from tile to tile.
#pragma once

#include "cuda/array/mail.cuh"

#include <algorithm>

namespace cuseal::cuda {
namespace {  // NOLINT(misc-anonymous-namespace-in-header): as Mail is.

// A block's threads, as `chunks` rows of `width`. Each column is scanned by itself.
template <class Op>
class Team {
 public:
  using State = typename Op::State;

  // `shared` has two States for each thread.
  __device__ Team(Op op, State* shared, int width, int chunks, int column, int chunk)
      : op(op), width(width), chunks(chunks), chunk(chunk), shared_(shared + column) {}

  // Joins each State with those of the `reach` chunks before it. No reach is above `longest`.
  __device__ void scan(State state, int reach, int longest) {
    share(state);
#pragma unroll 1
    for (int step = 1; step <= longest; step *= 4) {
#pragma unroll
      for (int steps = 1; steps < 4; ++steps) {
        if (steps * step <= reach) state = op.join(scanned(chunk - steps * step), state);
      }
      share(state);
    }
  }

  // Until the next scan.
  [[nodiscard]] __device__ State scanned(int of_chunk) const {
    return shared_[(side_ + of_chunk) * width];
  }

  Op op;
  int width;
  int chunks;
  int chunk;

 private:
  __device__ void share(State state) {
    side_ = chunks - side_;
    shared_[(side_ + chunk) * width] = state;
    __syncthreads();
  }

  State* shared_;
  int side_ = 0;
};

// A Fenwick tree of messages. With the tiles numbered in base 2^digit_bits, one whose number ends
// in z highest digits sends the total of the last base^z tiles. So no tile waits on a long chain,
// and unlike in a decoupled look-back the order of the additions is fixed.
template <class Op>
struct TileTree {
  using State = typename Op::State;

  Mail<State> mail;
  int digit_bits;
  unsigned tiles;

  // Where a tile is, for one column.
  struct Place {
    unsigned tile;
    unsigned origin;        // The tile in which the segment of its first row starts.
    std::size_t first_box;  // Tile 0's. The others follow, `box_step` apart.
    std::size_t box_step;
    bool exists;
  };

  // `total` is of the tile's last segment, which may start in it. Returns that of its first segment
  // in the earlier tiles.
  __device__ State exchange(Team<Op>& team, const Place& place, State total,
                            bool starts_here) const {
    int count = 0;
    int in_own_message = 0;
    bool closes = !starts_here;
#pragma unroll 1
    for (int shift = 0; place.tile >> shift << shift > place.origin; shift += digit_bits) {
      const unsigned digit = digit_of(place.tile, shift);
      count += std::min(digit, (place.tile >> shift) - (place.origin >> shift));
      closes = closes && digit == (1U << digit_bits) - 1;
      if (closes) in_own_message = count;
    }
    const State near = gather(team, place, 0, in_own_message);
    if (team.chunk == 0 && place.exists && place.tile + 1 < tiles)
      mail.send(place.first_box + place.tile * place.box_step, team.op.join(near, total));
    return team.op.join(gather(team, place, in_own_message, count), near);
  }

 private:
  [[nodiscard]] __device__ unsigned digit_of(unsigned tile, int shift) const {
    return tile >> shift & ((1U << digit_bits) - 1);
  }

  // Of a tile's messages, the nearest first.
  [[nodiscard]] __device__ unsigned sender(unsigned tile, unsigned message) const {
    int shift = 0;
#pragma unroll 1
    for (; message >= digit_of(tile, shift); shift += digit_bits) message -= digit_of(tile, shift);
    return (((tile >> shift) - message) << shift) - 1;
  }

  __device__ State gather(Team<Op>& team, const Place& place, int first, int end) const {
    State state = team.op.empty();
    if (first == end) return state;
#pragma unroll 1
    for (int message = first + team.chunk; message < end && place.exists; message += team.chunks) {
      const std::size_t box = place.first_box + sender(place.tile, message) * place.box_step;
      state = team.op.join(mail.receive(box), state);
    }
    const int last = std::min(team.chunks, end - first) - 1;
    team.scan(state, team.chunk <= last ? team.chunk : 0, last);
    return team.scanned(last);
  }
};

}  // namespace
}  // namespace cuseal::cuda
