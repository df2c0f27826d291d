// What the array primitives are asked to do, checked, and in memory that the back end can reach.
#pragma once

#include <cuseal/types.h>
#include <cuseal/kit/portable.hpp>

#include <cstddef>
#include <cstdint>

namespace cuseal::array {

// Rows of one length, or the pieces between cuts. There is a piece before the first cut and one
// after the last, so every element has its segment, whatever the cuts are.
struct Segments {
  std::int64_t size;  // In elements, and never 0.
  std::int64_t row_length;
  const std::int64_t* cuts = nullptr;
  std::int64_t cut_count = 0;

  [[nodiscard]] CUSEAL_INLINE std::int64_t count() const {
    return cuts == nullptr ? size / row_length : cut_count + 1;
  }

  // From 0 to count(), where it is `size`.
  [[nodiscard]] CUSEAL_INLINE std::int64_t start(std::int64_t segment) const {
    if (cuts == nullptr) return segment * row_length;
    return segment == 0 ? 0 : segment > cut_count ? size : cuts[segment - 1];
  }

  [[nodiscard]] CUSEAL_INLINE std::int64_t segment_of(std::int64_t index) const {
    if (cuts == nullptr) return index / row_length;
    std::int64_t low = 0;
    for (std::int64_t high = cut_count; low < high;) {
      const std::int64_t middle = (low + high) / 2;
      cuts[middle] <= index ? low = middle + 1 : high = middle;
    }
    return low;
  }

  // What an index that argsort returns is counted from.
  [[nodiscard]] CUSEAL_INLINE std::int64_t origin(std::int64_t index) const {
    return cuts == nullptr ? index - index % row_length : 0;
  }
};

// A sort's values are given, or are the keys' indices as int64, or are absent.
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

  // The elements from `first` on, as one segment.
  [[nodiscard]] Sort part(std::int64_t first, std::int64_t size) const {
    const auto from = [first](const void* start, std::size_t bytes) {
      return start == nullptr ? nullptr
                              : static_cast<char*>(const_cast<void*>(start)) + first * bytes;
    };
    return {{size, size},
            dtype,
            descending,
            from(keys, key_bytes()),
            from(sorted_keys, key_bytes()),
            value_bytes,
            from(values, value_bytes),
            from(sorted_values, value_bytes)};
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

struct Reduce : Fold {
  std::int64_t rows;
  std::int64_t row_length;
};

struct Compress {
  std::int64_t size;
  std::size_t element_bytes;
  const void* in;
  const std::uint8_t* mask;
  void* out;
  std::int64_t* count;
};

struct Unique {
  std::int64_t size;
  cuseal_dtype dtype;
  const void* in;
  void* values;
  std::int64_t* counts;  // May be NULL.
  std::int64_t* count;
};

}  // namespace cuseal::array
