// The array primitives beside the standard library, between guard bytes. NumPy judges the rest.
#include "numbers.hpp"

#include <algorithm>
#include <complex>
#include <numeric>
#include <random>

using namespace test;

namespace {

using Integers = std::vector<std::int64_t>;

std::vector<std::int32_t> random_numbers(std::int64_t count) {
  std::minstd_rand random(count);
  std::vector<std::int32_t> numbers(count);
  for (std::int32_t& number : numbers)
    number = static_cast<std::int32_t>(random() % 2001 * 1000003) - 1000000000;
  return numbers;
}

template <class T>
std::vector<T> first_of_rows(const std::vector<T>& rows, std::int64_t length, std::int64_t k) {
  std::vector<T> firsts;
  for (auto row = rows.begin(); row < rows.end(); row += length)
    firsts.insert(firsts.end(), row, row + k);
  return firsts;
}

// Each takes another way through a back end.
std::vector<Shape> shapes() { return {{1, 1}, {50, 97}, {1, 4096}, {3, 4097}, {1, 270001}}; }

}  // namespace

TEST_SUITE_BEGIN("any-backend");

TEST_CASE("rows are sorted stably, in place too") {
  for (const Shape& shape : shapes()) {
    CAPTURE(shape[1]);
    const auto numbers = random_numbers(shape[0] * shape[1]);
    Integers expected_indices(numbers.size());
    std::vector<std::int32_t> expected;
    for (std::int64_t start = 0; start < std::ssize(numbers); start += shape[1]) {
      const std::span row(&expected_indices[start], shape[1]);
      std::iota(row.begin(), row.end(), 0);
      std::ranges::sort(row, {}, [&](auto i) { return std::pair(-numbers[start + i], i); });
      for (const std::int64_t index : row) expected.push_back(numbers[start + index]);
    }

    Numbers<std::int32_t> keys(shape, numbers);
    Numbers<std::int32_t> values(shape, numbers);
    Numbers<std::int32_t> sorted(shape);
    Numbers<std::int64_t> indices(shape);
    REQUIRE_OK(cuseal_argsort(backend, keys, nullptr, true, indices));
    REQUIRE_OK(cuseal_sort(backend, keys, nullptr, true, sorted));
    REQUIRE_OK(cuseal_sort_pairs(backend, keys, values, nullptr, true, keys, values));
    CHECK(indices.read() == expected_indices);
    CHECK(sorted.read() == expected);
    CHECK(keys.read() == expected);
    CHECK(values.read() == expected);

    const std::int64_t k = (shape[1] + 49) / 50;
    Numbers<std::int32_t> unsorted(shape, numbers);
    Numbers<std::int32_t> largest({shape[0], k});
    Numbers<std::int64_t> places({shape[0], k});
    REQUIRE_OK(cuseal_topk(backend, unsorted, true, largest, places));
    CHECK(largest.read() == first_of_rows(expected, shape[1], k));
    CHECK(places.read() == first_of_rows(expected_indices, shape[1], k));
  }
}

TEST_CASE("rows are scanned and reduced") {
  for (const Shape& shape : shapes()) {
    CAPTURE(shape[1]);
    const auto numbers = random_numbers(shape[0] * shape[1]);
    Integers expected_sums(numbers.size());
    Integers expected_places;
    for (std::int64_t start = 0; start < std::ssize(numbers); start += shape[1]) {
      const std::span row(&numbers[start], shape[1]);
      std::exclusive_scan(row.begin(), row.end(), &expected_sums[start], std::int64_t{0});
      expected_places.push_back(std::ranges::min_element(row) - row.begin());
    }

    Numbers<std::int32_t> input(shape, numbers);
    Numbers<std::int64_t> sums(shape);
    Numbers<std::int64_t> places({shape[0]});
    REQUIRE_OK(cuseal_scan(backend, input, nullptr, CUSEAL_SUM, true, sums));
    REQUIRE_OK(cuseal_reduce(backend, input, CUSEAL_ARGMIN, places));
    CHECK(sums.read() == expected_sums);
    CHECK(places.read() == expected_places);
  }
}

TEST_CASE("compress and unique count what they write") {
  constexpr std::int64_t size = 270001;
  auto numbers = random_numbers(size);
  Bytes flags(size);
  std::vector<std::int32_t> chosen;
  for (std::int64_t i = 0; i < size; ++i) {
    flags[i] = numbers[i] > 0 ? 7 : 0;
    if (numbers[i] > 0) chosen.push_back(numbers[i]);
  }
  Numbers<std::int32_t> input({size}, numbers);
  Numbers<std::int32_t> out({size});
  Numbers<std::int64_t> count({});
  Array mask(backend, {size}, 1);
  mask.write(flags);
  REQUIRE_OK(cuseal_compress(backend, input, mask, out, count));
  CHECK(out.read(count.read()[0]) == chosen);

  REQUIRE_OK(cuseal_unique(backend, input, input, nullptr, count));
  std::ranges::sort(numbers);
  numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
  CHECK(input.read(count.read()[0]) == numbers);
}

TEST_CASE("wrong offsets are refused on the CPU, and harmless on a GPU") {
  Numbers<std::int32_t> input({5000}, random_numbers(5000));
  Numbers<std::int32_t> out({5000});
  Numbers<std::int64_t> offsets({4}, {INT64_MAX, -7, 4000, 30});
  const cuseal_status expected =
      backend.device_type == CUSEAL_CPU ? CUSEAL_INVALID_ARGUMENT : CUSEAL_OK;
  CHECK(cuseal_sort(backend, input, offsets, false, out) == expected);
  CHECK(cuseal_scan(backend, input, offsets, CUSEAL_MAX, true, out) == expected);
}

TEST_CASE("the array primitives name a bad argument") {
  Numbers<std::int32_t> input({2, 3}, {1, 2, 3, 4, 5, 6});
  Numbers<std::int32_t> other({2, 3});
  Numbers<std::int64_t> wide({3});
  Numbers<std::complex<double>> complex({2, 3});
  Numbers<std::int32_t> nothing({0});
  Numbers<std::int32_t> one({});
  CHECK_REFUSED(cuseal_sort(backend, complex, nullptr, false, complex),
                "`input` must have dtype bool,");
  CHECK_REFUSED(cuseal_sort(backend, one, nullptr, false, one), "`input` must have an axis");
  CHECK_REFUSED(cuseal_sort(backend, input, wide, false, other), "`input` must have 1 dimensions");
  CHECK_REFUSED(cuseal_sort_pairs(backend, input, other, nullptr, false, other, input),
                "must not overlap");
  CHECK_REFUSED(cuseal_sort_pairs(backend, input, complex, nullptr, false, other, complex),
                "`values`");
  CHECK_REFUSED(cuseal_scan(backend, input, nullptr, CUSEAL_ARGMIN, false, other), "`operation`");
  CHECK_REFUSED(cuseal_reduce(backend, input, CUSEAL_SUM, wide), "`out` must have shape (2,)");
  CHECK_REFUSED(cuseal_reduce(backend, input, CUSEAL_MAX, wide), "`out` must have dtype int32");
  CHECK_REFUSED(cuseal_topk(backend, wide, true, one, wide), "`values` must have 1 dimensions");
  CHECK_REFUSED(cuseal_reduce(backend, nothing, CUSEAL_MAX, one), "`input` has no elements");
  CHECK_REFUSED(cuseal_compress(backend, input, input, other, wide), "`mask` must have dtype");
  CHECK_REFUSED(cuseal_unique(backend, input, other, nullptr, wide),
                "`count` must have 1 elements");

  cuseal_tensor misplaced = *static_cast<cuseal_tensor*>(other);
  misplaced.byte_offset += 2;
  CHECK_REFUSED(cuseal_sort(backend, input, nullptr, false, &misplaced),
                "`out` must start at a multiple");
}

TEST_SUITE_END();
