#include "core/fft/factors.hpp"

#include "core/fft/butterflies.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace cuseal::fft {
namespace {

constexpr std::array primes{13, 11, 7, 5, 3, 2};

int sum_of(const std::vector<int>& numbers) { return std::reduce(numbers.begin(), numbers.end()); }

// NOLINTNEXTLINE(misc-no-recursion): at most 29 deep.
void search(std::int64_t rest, std::vector<int>& chosen, std::vector<int>& best) {
  if (rest == 1) {
    const bool is_better =
        best.empty() || chosen.size() < best.size() || sum_of(chosen) < sum_of(best);
    if (is_better) best = chosen;
    return;
  }
  if (!best.empty() && chosen.size() >= best.size()) return;
  for (const int radix : radices) {
    if (radix == 1 || rest % radix != 0 || (!chosen.empty() && radix > chosen.back())) continue;
    chosen.push_back(radix);
    search(rest / radix, chosen, best);
    chosen.pop_back();
  }
}

}  // namespace

bool is_smooth(std::int64_t length) {
  for (const int prime : primes) {
    while (length % prime == 0) length /= prime;
  }
  return length == 1;
}

std::vector<int> radices_of(std::int64_t length) {
  if (length == 1) return {1};
  // In one stage, each thread of a GPU would read a row by itself.
  if (length == 8 || length == 12 || length == 16) return {static_cast<int>(length / 4), 4};
  std::vector<int> chosen;
  std::vector<int> best;
  search(length, chosen, best);
  // The first stage reads runs as long as the rest of the length.
  if (best.size() == 2) std::ranges::reverse(best);
  return best;
}

std::vector<int> wide_radices_of(std::int64_t length) {
  switch (length) {
    case 1 << 9:
      return {16, 32};
    case 1 << 10:
      return {32, 32};
    case 1 << 13:
      return {32, 16, 16};
    case 1 << 14:
      return {32, 32, 16};
    default:
      return radices_of(length);
  }
}

std::vector<int> split(std::int64_t length, int limit) {
  for (std::size_t count = 2;; ++count) {
    std::vector<int> parts(count, 1);
    std::int64_t rest = length;
    for (const int prime : primes) {
      for (; rest % prime == 0; rest /= prime) *std::ranges::min_element(parts) *= prime;
    }
    if (std::ranges::max(parts) <= limit) return parts;
  }
}

std::int64_t next_fast_len(std::int64_t least) {
  const auto cost = [](std::int64_t length) { return length * std::ssize(radices_of(length)); };
  const auto power_of_two =
      static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(least)));
  const std::int64_t step = std::max<std::int64_t>(power_of_two / 128, 1);
  std::int64_t best = power_of_two;
  std::int64_t lowest = cost(best);
  for (std::int64_t length = best - step; length >= least; length -= step) {
    if (is_smooth(length) && cost(length) < lowest) lowest = cost(best = length);
  }
  return best;
}

}  // namespace cuseal::fft
