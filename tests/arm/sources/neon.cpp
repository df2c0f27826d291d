// The code that is written for NEON, against the standard library.
#include "cpu/array/quicksort.hpp"

#include <algorithm>
#include <cstdio>
#include <random>
#include <vector>

namespace {

using cuseal::cpu::Vectors;

template <class Word>
int count_wrong_sorts() {
  std::mt19937_64 random(sizeof(Word));  // NOLINT(bugprone-random-generator-seed)
  int wrong = 0;
  for (int length = 1; length < 3000; length += length / 4 + 1) {
    std::vector<Word> words(length);
    for (Word& word : words) word = static_cast<Word>(length % 3 == 0 ? random() % 5 : random());
    std::vector<Word> expected = words;
    std::ranges::sort(expected);
    cuseal::cpu::quicksort({1, {}}, Vectors(), words.data(), length, 1);
    wrong += words == expected ? 0 : 1;
  }
  return wrong;
}

template <class Word>
int count_wrong_searches() {
  int wrong = 0;
  Vectors().run([&]<class Width>(Width) {
    constexpr int lanes = Width::bytes / sizeof(Word);
    for (int place = 0; place <= 2 * lanes; ++place) {
      std::vector<Word> words(2 * lanes + 1);
      words[place] = 1;
      constexpr int bits = Width::match_bits * sizeof(Word);
      const std::uint64_t lane = ((std::uint64_t{1} << bits) - 1) << (place % lanes * bits);
      const std::uint64_t found = Width::template matches<2>(words.data(), Word{1});
      wrong += found == (place < 2 * lanes ? lane : 0) ? 0 : 1;
    }
  });
  return wrong;
}

}  // namespace

int main() {
  std::printf("%d sorts and %d searches are wrong\n",
              count_wrong_sorts<std::int32_t>() + count_wrong_sorts<std::int64_t>(),
              count_wrong_searches<std::uint8_t>() + count_wrong_searches<std::uint16_t>() +
                  count_wrong_searches<std::uint32_t>() + count_wrong_searches<std::uint64_t>());
}
