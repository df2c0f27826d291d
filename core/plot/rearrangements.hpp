// Ways to move and combine scoops. Each is a number of independent cells, which a back end takes in
// pieces of the size that suits it.
#pragma once

#include "core/plot/poc2.hpp"

#include <variant>

namespace cuseal::poc2 {

inline constexpr std::int64_t group_nonces = 2 * scoop_count;

// One piece of every scoop of an array.
template <class Words>
struct Piece {
  static constexpr int per_scoop = scoop_bytes / sizeof(Words);

  [[nodiscard]] CUSEAL_INLINE Words of(const std::uint8_t* scoops, std::int64_t cell) const {
    return reinterpret_cast<const Words*>(scoops)[cell * per_scoop + number];
  }
  CUSEAL_INLINE void put(std::uint8_t* scoops, std::int64_t cell, Words words) const {
    reinterpret_cast<Words*>(scoops)[cell * per_scoop + number] = words;
  }
  CUSEAL_INLINE void put_xor(std::uint8_t* scoops, std::int64_t cell, Words a, Words b) const {
    CUSEAL_UNROLL
    for (std::size_t i = 0; i < a.size(); ++i) a[i] ^= b[i];
    put(scoops, cell, a);
  }

  int number;
};

// Scoops s and 4095 - s trade their second halves. A cell is such a pair, so `out` may be `in`.
struct SwapHalves {
  const std::uint8_t* in;
  std::uint8_t* out;
  std::int64_t nonces;

  [[nodiscard]] std::int64_t cells() const { return scoop_count / 2 * nonces; }

  template <class AnyPiece>
  CUSEAL_INLINE void operator()(std::int64_t cell, AnyPiece piece) const {
    const std::int64_t mirror = (scoop_count - 1 - cell / nonces) * nonces + cell % nonces;
    const bool is_traded = piece.number >= AnyPiece::per_scoop / 2;
    const auto own = piece.of(in, cell);
    const auto other = piece.of(in, mirror);
    piece.put(out, is_traded ? mirror : cell, own);
    piece.put(out, is_traded ? cell : mirror, other);
  }
};

// From (rows, columns) scoops to (columns, rows).
struct Transpose {
  const std::uint8_t* in;
  std::uint8_t* out;
  std::int64_t rows;
  std::int64_t columns;

  [[nodiscard]] std::int64_t cells() const { return rows * columns; }

  template <class AnyPiece>
  CUSEAL_INLINE void operator()(std::int64_t cell, AnyPiece piece) const {
    piece.put(out, cell, piece.of(in, cell % rows * columns + cell / rows));
  }
};

// Cell (y, x) of a group is scoop y of its nonce x, XOR scoop x of its nonce 4096 + y.
struct Compress {
  const std::uint8_t* plot;
  std::uint8_t* out;
  std::int64_t groups;

  [[nodiscard]] std::int64_t cells() const { return groups * scoop_count * scoop_count; }

  template <class AnyPiece>
  CUSEAL_INLINE void operator()(std::int64_t cell, AnyPiece piece) const {
    const std::int64_t x = cell % scoop_count;
    const std::int64_t y = cell / scoop_count / groups;
    const std::int64_t first = cell / scoop_count % groups * group_nonces;
    const std::int64_t nonces = groups * group_nonces;
    piece.put_xor(out, cell, piece.of(plot, y * nonces + first + x),
                  piece.of(plot, x * nonces + first + scoop_count + y));
  }
};

// One scoop of every nonce, from a row and a column of each group.
struct Recover {
  const std::uint8_t* compressed;
  const std::uint8_t* keys;  // Whole, nonces `scoop` and 4096 + `scoop` of each group.
  std::uint8_t* out;
  std::int64_t groups;
  std::int64_t scoop;

  [[nodiscard]] std::int64_t cells() const { return groups * group_nonces; }

  template <class AnyPiece>
  CUSEAL_INLINE void operator()(std::int64_t nonce, AnyPiece piece) const {
    const bool is_in_row = nonce % group_nonces < scoop_count;
    const std::int64_t y = is_in_row ? scoop : nonce % scoop_count;
    const std::int64_t x = is_in_row ? nonce % scoop_count : scoop;
    const std::int64_t cell = (y * groups + nonce / group_nonces) * scoop_count + x;
    // The key of either half of a group is the nonce from its other half.
    piece.put_xor(out, nonce, piece.of(compressed, cell), piece.of(keys, nonce ^ scoop_count));
  }
};

using Rearrangement = std::variant<SwapHalves, Transpose, Compress, Recover>;

}  // namespace cuseal::poc2
