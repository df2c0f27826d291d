// The library that entry_test.cpp loads. It has no kernel, so it also runs on the mock driver.
#include <cuseal/kit.hpp>

#include <memory>
#include <thread>
#include <vector>

using cuseal::Stream;
using Numbers = cuseal::Array<std::int32_t>;
using Given = cuseal::View<const std::int32_t>;

struct Keeper {
  Numbers kept;
  std::int64_t bumps = 0;
};
CUSEAL_CLASS(Keeper);

struct Token {};
CUSEAL_CLASS(Token);

Numbers duplicate(Stream stream, Given x) {
  Numbers copy = cuseal::empty_like(stream, x);
  cuseal::copy_into(stream, x, copy);
  return copy;
}
CUSEAL_EXPORT(duplicate, "A copy.", x);

Keeper keep(Stream stream, Given x) { return {duplicate(stream, x)}; }
CUSEAL_EXPORT(keep, "Keeps a copy.", x);

Numbers recall(Stream stream, const Keeper& keeper) { return duplicate(stream, keeper.kept); }
CUSEAL_EXPORT(recall, "A copy of what it keeps.", keeper);

void replace(Stream stream, Keeper& keeper, Given x) { keeper.kept = duplicate(stream, x); }
CUSEAL_EXPORT(replace, "Keeps another.", keeper, x);

std::int64_t bump(Keeper& keeper, const Keeper* /*witness*/) {
  const std::int64_t before = keeper.bumps;
  std::this_thread::yield();  // A second writer would now lose a step.
  return keeper.bumps = before + 1;
}
CUSEAL_EXPORT(bump, "Counts its calls.", keeper, witness);

double halve(double x) { return x / 2; }
CUSEAL_EXPORT(halve, "Takes a real number.", x);

Token token() { return {}; }
CUSEAL_EXPORT(token, "An object of another class.");

enum class Failure : std::uint8_t { none, in_body, in_result };
CUSEAL_ENUM(Failure, none, in_body, in_result);

std::tuple<std::vector<Numbers>, std::string, std::unique_ptr<Keeper>, Numbers> bundle(
    Stream stream, Given x, Failure failure) {
  std::vector<Numbers> copies;
  copies.push_back(duplicate(stream, x));
  copies.push_back(cuseal::zeros_like(stream, x));
  auto keeper = std::make_unique<Keeper>(keep(stream, x));
  if (failure == Failure::in_body) throw std::runtime_error("it went wrong");
  return {std::move(copies), "a string that is too long to lie in its object", std::move(keeper),
          failure == Failure::in_result ? Numbers() : duplicate(stream, x)};
}
CUSEAL_EXPORT(bundle, "Makes four arrays.", x, failure);
