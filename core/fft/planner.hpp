// Chooses how a length is transformed, by a model of what each way costs. A cost is for one point,
// in about the time of an instruction.
#pragma once

#include "core/fft/butterflies.hpp"

#include <array>
#include <atomic>
#include <cstdint>
#include <limits>
#include <vector>

namespace cuseal::fft {

// What a back end can keep on chip, in points of one transform.
struct Capacity {
  int longest_row;
  int longest_column;        // Several neighbours go together, to use whole lines of the cache.
  int fewest_lines;          // With fewer, splitting the length gives it more to work on at once.
  RadixSet unrolled_primes;  // Without the wide radices.
  bool has_wide_radices;
  // Longer ones fit, but crowd each other out.
  int roomy_row;
  int roomy_column;
  int colliding_span;  // Blocks that are a multiple of it apart get a gap.
  double trip_cost;    // Of reading a point from memory, and writing it.
};

inline constexpr double impossible = std::numeric_limits<double>::infinity();

enum class Use : std::uint8_t {
  complex,
  staged,  // The lines are not plain, as when pairs of real numbers are parted at the end.
  real,    // One number in each point. Half of the first stage's blocks fall away.
  filter,
};

struct Stages {
  std::vector<int> radices;  // Those that need a matrix come last.
  bool is_wide = false;
  double cost = impossible;
  int matrices = 0;
  unsigned block_pitch = 1;
};

// The lengths of some passes through memory.
struct Split {
  std::vector<int> parts;
  double cost = impossible;
};

// Of a radix.
constexpr bool is_large_prime(int radix) {
  return radix > 16 && radix % 2 != 0 && radix % 3 != 0 && radix % 5 != 0;
}

// Whether it has no prime factor above 13.
bool is_smooth(std::int64_t length);

// For a butterfly, with its loads, twiddles and stores.
int butterfly_instructions(int radix);
// For `group` pairs of a prime's results.
int matrix_instructions(int prime, int group);

class Planner {
 public:
  explicit Planner(const Capacity& capacity) : capacity_(capacity) {}

  [[nodiscard]] const Capacity& capacity() const { return capacity_; }

  [[nodiscard]] Stages stages(std::int64_t length, Use use) const;
  // Of one pass.
  [[nodiscard]] double cost_on_chip(std::int64_t length, Use use, bool is_column) const;
  // Into two passes or more.
  [[nodiscard]] Split split(std::int64_t length) const;
  // Of a convolution, into columns that are transformed forth and back, and rows in between.
  [[nodiscard]] Split split_for_filter(std::int64_t length) const;

  // The cheapest length from `least` on: of a convolution, with the cost of all its points.
  struct Padded {
    std::int64_t length = 0;
    double cost = impossible;
  };
  [[nodiscard]] Padded padded(std::int64_t least) const;
  // And of a transform.
  [[nodiscard]] std::int64_t fast_length(std::int64_t least) const;

  // For `count` results of a convolution with `taps`: the cheapest length of overlap-save's blocks,
  // or of one block that is no shorter than `whole`. Real blocks go in pairs.
  struct Window {
    std::int64_t count;
    std::int64_t taps;
    std::int64_t whole;
    std::int64_t lines;  // That share the taps.
    bool is_real;
    bool is_column;
  };
  [[nodiscard]] std::int64_t block_length(const Window& window) const;

 private:
  enum class Work : std::uint8_t { transform, filter_rows, filter_columns };

  // A convolution chooses at every call, so it does so among a few lengths in each octave, whose
  // costs are remembered.
  static constexpr std::array sixteenths{16, 18, 20, 24, 25, 27, 28, 30};
  static constexpr int octaves = 33;

  [[nodiscard]] double cost_of(Work work, std::int64_t length) const;
  // `transforms(length)` is how many of that length it takes. It looks just beyond `most`.
  template <class Transforms>
  Padded cheapest(Work work, std::int64_t least, std::int64_t most,
                  const Transforms& transforms) const;

  Capacity capacity_;
  mutable std::array<std::array<std::atomic<float>, octaves * sixteenths.size()>, 3> costs_{};
};

// A length from `least` on that transforms quickly on any back end.
std::int64_t next_fast_len(std::int64_t least);

}  // namespace cuseal::fft
