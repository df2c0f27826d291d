// An enum, a struct, a class, a list, results and a plain function.
#include <cuseal/kit.hpp>

#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <utility>

enum class Sign : std::int8_t { minus = -1, plus = 1 };
CUSEAL_ENUM(Sign, minus, plus);

struct Ramp {
  int length = 3;
  Sign sign = Sign::plus;
};
CUSEAL_STRUCT(Ramp, length, sign);

struct Tally {
  std::int64_t total;
};
CUSEAL_CLASS(Tally);

cuseal::Array<float> ramp(cuseal::Stream stream, Ramp options, float step) {
  if (!stream.is_cpu()) cuseal::refuse("stream", "must be the CPU");
  auto result = cuseal::empty<float>(stream, {options.length});
  const cuseal::View<float> numbers = result;
  for (int i = 0; i < options.length; ++i)
    numbers[i] = step * static_cast<float>(i * static_cast<int>(options.sign));
  return result;
}
CUSEAL_EXPORT(ramp, "Evenly spaced numbers.", options, step = 0.5F);

Tally tally(std::int64_t start) { return {start}; }
CUSEAL_EXPORT(tally, "Starts a tally.", start);

std::pair<std::int64_t, std::string> add(Tally& tally, std::span<const int> numbers) {
  tally.total += std::accumulate(numbers.begin(), numbers.end(), 0);
  return {tally.total, tally.total % 2 == 0 ? "even" : "odd"};
}
CUSEAL_EXPORT(add, "Adds to it.", tally, numbers);

extern "C" double plain_mean(const float* numbers, int count) {
  return std::accumulate(numbers, numbers + count, 0.0) / count;
}
