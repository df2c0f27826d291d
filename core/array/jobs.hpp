// What the array primitives are asked to do, checked, and in memory that the back end can reach.
#pragma once

#include <cuseal/types.h>
#include <cuseal/kit/portable.hpp>

#include <cstddef>
#include <cstdint>

namespace cuseal::array {

// A contiguous array of shape (outer, length, inner), as its lines along the middle axis. A line's
// elements are `inner` apart. No extent is 0, but for the length in a reduction.
struct Lines {
  std::int64_t outer;
  std::int64_t length;
  std::int64_t inner;

  [[nodiscard]] CUSEAL_INLINE std::int64_t count() const { return outer * inner; }
  [[nodiscard]] CUSEAL_INLINE std::int64_t rows() const { return outer * length; }
  [[nodiscard]] CUSEAL_INLINE std::int64_t size() const { return rows() * inner; }

  [[nodiscard]] CUSEAL_INLINE std::int64_t start(std::int64_t line) const {
    return inner == 1 ? line * length : line / inner * (length - 1) * inner + line;
  }
  [[nodiscard]] CUSEAL_INLINE Lines with_length(std::int64_t other) const {
    return {outer, other, inner};
  }
};

// The rows of (outer * length, inner) that belong together: those of a line, or in a single line
// those between cuts. There is a piece before the first cut and one after the last, so every row
// has its segment, whatever the cuts are.
struct Segments {
  Lines lines;
  const std::int64_t* cuts = nullptr;
  std::int64_t cut_count = 0;

  [[nodiscard]] CUSEAL_INLINE std::int64_t count() const {
    return cuts == nullptr ? lines.outer : cut_count + 1;
  }

  // From 0 to count(), where it is the number of rows.
  [[nodiscard]] CUSEAL_INLINE std::int64_t start(std::int64_t segment) const {
    if (cuts == nullptr) return segment * lines.length;
    return segment == 0 ? 0 : segment > cut_count ? lines.length : cuts[segment - 1];
  }

  [[nodiscard]] CUSEAL_INLINE std::int64_t segment_of(std::int64_t row) const {
    if (cuts == nullptr) return row / lines.length;
    std::int64_t low = 0;
    for (std::int64_t high = cut_count; low < high;) {
      const std::int64_t middle = (low + high) / 2;
      cuts[middle] <= row ? low = middle + 1 : high = middle;
    }
    return low;
  }
};

// A sort's values are given, or are the keys' indices along their line as int64, or are absent.
struct Sort {
  Segments segments;
  cuseal_dtype dtype;
  bool descending;
  const void* keys;
  void* sorted_keys;  // May be NULL.
  std::size_t value_bytes = 0;
  const void* values = nullptr;
  void* sorted_values = nullptr;

  [[nodiscard]] CUSEAL_INLINE std::size_t key_bytes() const { return dtype.bits / 8; }
  [[nodiscard]] CUSEAL_INLINE bool wants_indices() const {
    return value_bytes > 0 && values == nullptr;
  }
};

// Only the first `k` of each sorted line. It has no cuts, and gives keys and indices.
struct TopK : Sort {
  std::int64_t k;

  // For when the outputs hold the right elements, with equal keys in their first order.
  [[nodiscard]] Sort sort_of_chosen() const {
    return {{segments.lines.with_length(k)},
            dtype,
            descending,
            sorted_keys,
            sorted_keys,
            value_bytes,
            sorted_values,
            sorted_values};
  }
};

enum class Operation : std::uint8_t { sum, min, max, argmin, argmax };

struct Fold {
  Operation operation;
  cuseal_dtype in_dtype;
  cuseal_dtype out_dtype;
  const void* in;
  void* out;
};

struct Scan : Fold {
  Segments segments;
  bool exclusive;
};

// One more element for every line of a reduction, in the dtype of the result.
struct Initial {
  bool is_given = false;
  std::uint64_t bits = 0;
  const void* address = nullptr;  // If the bits are on the GPU.
};

struct Reduce : Fold {
  Lines lines;
  Initial initial;
};

struct Compress {
  std::int64_t size;
  std::size_t element_bytes;
  const void* in;  // NULL for the indices, as int64.
  const std::uint8_t* mask;
  void* out;
  std::int64_t* count;
};

// The elements of each line at `count` indices.
struct Take {
  Lines lines;
  std::size_t element_bytes;
  const void* in;
  const std::int64_t* indices;
  std::int64_t count;
  void* out;

  [[nodiscard]] CUSEAL_INLINE std::int64_t size() const { return lines.count() * count; }
  // Of the first element in a row of the result.
  [[nodiscard]] CUSEAL_INLINE std::int64_t source_of(std::int64_t row) const {
    return (row / count * lines.length + indices[row % count]) * lines.inner;
  }
};

struct Unique {
  std::int64_t size;
  cuseal_dtype dtype;
  const void* in;
  void* values;
  std::int64_t* count;
  // These may be NULL.
  std::int64_t* counts;
  std::int64_t* first_indices;
  std::int64_t* inverse;

  [[nodiscard]] bool needs_sources() const {
    return first_indices != nullptr || inverse != nullptr;
  }
};

}  // namespace cuseal::array
