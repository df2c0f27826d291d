#include "core/fft/planner.hpp"

#include "core/fft/jobs.hpp"

#include <algorithm>
#include <bit>
#include <map>

namespace cuseal::fft {
namespace {

// Without libm, which the archive must not need. It is exact at powers of two.
double rough_log2(double number) {
  double doublings = 0;
  while (number > 2) {
    number /= 2;
    ++doublings;
  }
  return doublings + number - 1;
}

double crowding(std::int64_t length, int roomy) {
  const double excess = length > roomy ? rough_log2(static_cast<double>(length) / roomy) : 0;
  return 1 + 0.06 * excess * excess;
}

double butterfly_cost(int radix) {
  return butterfly_instructions(radix) / static_cast<double>(radix);
}

// The cheapest radices of one kernel, in falling order.
class RadixSearch {
 public:
  RadixSearch(RadixSet set, int most) : set_(set), most_(most) {}

  // NOLINTNEXTLINE(misc-no-recursion): once for each stage.
  void extend(int rest, double cost) {
    if (cost >= best.cost) return;
    if (rest == 1) return void(best = {chosen_, false, cost});
    if (std::ssize(chosen_) == most_) return;
    for (int radix = chosen_.empty() ? 32 : chosen_.back(); radix > 1; --radix) {
      if (!contains(set_, radix) || rest % radix != 0) continue;
      chosen_.push_back(radix);
      extend(rest / radix, cost + butterfly_cost(radix));
      chosen_.pop_back();
    }
  }

  Stages best;

 private:
  RadixSet set_;
  int most_;
  std::vector<int> chosen_;
};

// Those from 2 to `limit`.
std::vector<int> divisors_of(std::int64_t number, int limit) {
  std::vector<int> divisors;
  for (int divisor = 2; divisor <= std::min<std::int64_t>(limit, number); ++divisor) {
    if (static_cast<unsigned>(number) % divisor == 0) divisors.push_back(divisor);
  }
  return divisors;
}

std::vector<int> divide_out_large_primes(int& rest) {
  std::vector<int> primes;
  for (int prime = 17; prime <= largest_prime; prime += 2) {
    const bool is_prime = is_large_prime(prime) && prime % 7 != 0 && prime % 11 != 0;
    for (; is_prime && rest % prime == 0; rest /= prime) primes.push_back(prime);
  }
  return primes;
}

// Moves the multiples of 16 to the front, in their order. False if there is none.
bool lead_with_sixteens(std::vector<int>& radices) {
  auto others = radices.begin();
  for (auto radix = radices.begin(); radix != radices.end(); ++radix) {
    if (*radix % 16 == 0) std::rotate(others++, radix, radix + 1);
  }
  return others != radices.begin();
}

// `rest` is the product of the small radices.
void add_prime(Stages& stages, int prime, bool is_unrolled, int rest) {
  std::vector<int>& radices = stages.radices;
  if (is_unrolled) {
    // Last it needs no twiddles, but it stores runs as long as the other radices make.
    radices.insert(rest < 4 ? radices.begin() : radices.end(), prime);
    stages.cost += butterfly_cost(prime);
  } else {
    radices.push_back(prime);
    stages.cost +=
        matrix_instructions(prime, 5) * divide_up(prime / 2, 5) / static_cast<double>(prime);
    ++stages.matrices;
  }
}

// With half as many threads, a wide kernel waits more.
double wide_penalty(Use use) {
  if (use == Use::staged) return 1.5;
  return use == Use::filter ? 1.22 : 1.12;
}

}  // namespace

int butterfly_instructions(int radix) {
  // The arithmetic is the same however the factors are grouped.
  int tenths = 120;
  for (int factor = 2, rest = radix; rest > 1; ++factor) {
    for (; rest % factor == 0; rest /= factor) tenths += factor == 2 ? 25 : 10 * factor + 23;
  }
  return 60 + radix * tenths / 10;
}

int matrix_instructions(int prime, int group) {
  return 70 + 30 * group + prime / 2 * (4 * group + 18);
}

bool is_smooth(std::int64_t length) {
  for (const int prime : {2, 3, 5, 7, 11, 13}) {
    while (length % prime == 0) length /= prime;
  }
  return length == 1;
}

Stages Planner::stages(std::int64_t length, Use use) const {
  if (length == 1) return {{1}, false, 1};
  if (length > capacity_.longest_row) return {};
  int rest = length;
  std::vector<int> primes;
  if (use != Use::filter) primes = divide_out_large_primes(rest);
  const auto with_kernel = [&](bool is_wide) {
    RadixSearch search(radices_of_kernel(is_wide, use == Use::filter), most_stages - primes.size());
    search.extend(rest, 0);
    Stages& found = search.best;
    found.is_wide = is_wide;
    std::vector<int>& radices = found.radices;
    // Only with these does a convolution read and write padded lines as it goes.
    if (use == Use::filter && !lead_with_sixteens(radices)) found.cost += 12;
    const auto unrolled = is_wide ? unrolled_primes(true, false) : capacity_.unrolled_primes;
    for (const int prime : primes) add_prime(found, prime, contains(unrolled, prime), rest);
    const int span = radices.empty() ? 1 : length / radices[0];
    found.block_pitch = span % capacity_.colliding_span == 0 ? span + 1 : span;
    if (is_wide) found.cost *= wide_penalty(use);
    return found;
  };
  return capacity_.has_wide_radices
             ? std::ranges::min(with_kernel(false), with_kernel(true), {}, &Stages::cost)
             : with_kernel(false);
}

double Planner::cost_on_chip(std::int64_t length, Use use, bool is_column) const {
  const Stages chosen = stages(length, use);
  if (chosen.cost == impossible) return impossible;
  // A matrix needs room for its results.
  const std::int64_t room = chosen.matrices > 0 ? 2 * length : length;
  if (room > (is_column ? capacity_.longest_column : capacity_.longest_row)) return impossible;
  const double computing = use == Use::filter ? 2 * chosen.cost
                           : use == Use::real ? 0.7 * chosen.cost
                                              : chosen.cost;
  const auto [less, more] = std::minmax(computing, capacity_.trip_cost);
  return (more + less / 4) *
         crowding(room, is_column ? capacity_.roomy_column : capacity_.roomy_row);
}

Split Planner::split(std::int64_t length) const {
  std::map<int, double> costs;
  for (const int part : divisors_of(length, capacity_.longest_column)) {
    // Strips that start within a sector share it with their neighbours.
    const double cost = cost_on_chip(part, Use::complex, true) * (length / part % 4 == 0 ? 1 : 1.1);
    if (cost < impossible) costs[part] = cost;
  }
  std::map<std::int64_t, Split> known{{1, {{}, 0}}};
  const auto best_of = [&](const auto& self, std::int64_t rest) -> const Split& {
    if (const auto found = known.find(rest); found != known.end()) return found->second;
    Split best;
    for (const auto& [part, cost] : costs) {
      if (rest % part != 0 || part == length) continue;
      const Split& others = self(self, rest / part);
      if (others.cost + cost >= best.cost) continue;
      best = {others.parts, others.cost + cost};
      best.parts.push_back(part);
    }
    return known[rest] = best;
  };
  return best_of(best_of, length);
}

Split Planner::split_for_filter(std::int64_t length) const {
  Split best;
  for (const int column : divisors_of(length, capacity_.longest_column)) {
    const std::int64_t row = length / column;
    if (row < 64 || row > capacity_.longest_row) continue;
    const double cost = 2 * cost_on_chip(column, Use::staged, true) * (row % 4 == 0 ? 1 : 1.1) +
                        cost_on_chip(row, Use::filter, false);
    if (cost < best.cost) best = {{column, static_cast<int>(row)}, cost};
  }
  return best;
}

double Planner::cost_of(Work work, std::int64_t length) const {
  if (work == Work::transform)
    return std::min(cost_on_chip(length, Use::complex, false), split(length).cost);
  double cost = cost_on_chip(length, Use::filter, work == Work::filter_columns);
  if (work == Work::filter_rows && length > capacity_.roomy_row)
    cost = std::min(cost, split_for_filter(length).cost);
  // Or else two whole transforms, and the product between them.
  return cost < impossible ? cost : 2 * split(length).cost + capacity_.trip_cost;
}

template <class Transforms>
Planner::Padded Planner::cheapest(Work work, std::int64_t least, std::int64_t most,
                                  const Transforms& transforms) const {
  Padded best;
  for (std::size_t rung = (std::bit_width<std::uint64_t>(least) - 1) * sixteenths.size();; ++rung) {
    const std::int64_t scaled = std::int64_t{sixteenths.at(rung % sixteenths.size())}
                                << rung / sixteenths.size();
    const std::int64_t length = scaled / 16;
    if (scaled % 16 != 0 || length < least) continue;
    std::atomic<float>& each = costs_.at(static_cast<int>(work)).at(rung);
    if (each == 0) each = static_cast<float>(cost_of(work, length));
    const double cost = static_cast<double>(transforms(length) * length) * each;
    if (cost < best.cost) best = {length, cost};
    if (length >= most) return best;
  }
}

Planner::Padded Planner::padded(std::int64_t least) const {
  return cheapest(Work::filter_rows, least, least + least / 3, [](std::int64_t) { return 1; });
}

std::int64_t Planner::fast_length(std::int64_t least) const {
  return cheapest(Work::transform, least, least + least / 8, [](std::int64_t) { return 1; }).length;
}

std::int64_t Planner::block_length(const Window& window) const {
  // One more is the taps' own.
  const auto transforms = [&](std::int64_t length) {
    const std::int64_t blocks =
        length >= window.whole ? 1 : divide_up(window.count, length - window.taps + 1);
    return divide_up<std::int64_t>(blocks, window.is_real ? 2 : 1) * window.lines + 1;
  };
  return cheapest(window.is_column ? Work::filter_columns : Work::filter_rows,
                  std::min(window.whole, window.taps + window.taps / 4),
                  std::min(window.whole, std::max<std::int64_t>(32 * window.taps, 256)), transforms)
      .length;
}

std::int64_t next_fast_len(std::int64_t least) {
  const auto cost = [](std::int64_t length) {
    RadixSearch radices(radices_of_kernel(false, false), 32);
    radices.extend(length, 0);
    return static_cast<double>(length) * radices.best.cost;
  };
  const auto power_of_two = static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(least));
  const std::int64_t step = std::max<std::int64_t>(power_of_two / 128, 1);
  std::int64_t best = power_of_two;
  double lowest = cost(best);
  for (std::int64_t length = best - step; length >= least; length -= step) {
    if (!is_smooth(length)) continue;
    if (const double own = cost(length); own < lowest)
      std::tie(best, lowest) = std::pair(length, own);
  }
  return best;
}

}  // namespace cuseal::fft
