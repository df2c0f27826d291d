// The forms that take any layout and return their result, as C calls them.
#include "numbers.hpp"

#include <complex>

using namespace test;

namespace {

using Ints = std::vector<std::int32_t>;

// Releases the array too.
template <class T>
std::vector<T> taken(cuseal_array* array, const Shape& shape) {
  REQUIRE_MESSAGE(array != nullptr, std::string(cuseal_last_error()));
  cuseal_tensor host = array->tensor;
  REQUIRE(Shape(host.shape, host.shape + host.ndim) == shape);
  REQUIRE(host.dtype == cuseal::dtype_of<T>());
  std::vector<T> values(std::reduce(shape.begin(), shape.end(), 1L, std::multiplies()));
  host.data = values.data();
  host.device = {CUSEAL_CPU, 0};
  REQUIRE_OK(cuseal_copy(backend, &array->tensor, &host));
  array->release(array);
  return values;
}

template <class T>
std::vector<T> transposed(const std::vector<T>& matrix, std::size_t width) {
  std::vector<T> result(matrix.size());
  for (std::size_t i = 0; i < matrix.size(); ++i)
    result[i % width * (matrix.size() / width) + i / width] = matrix[i];
  return result;
}

}  // namespace

TEST_SUITE_BEGIN("any-backend");

TEST_CASE("a result is returned, for any axis") {
  Numbers<std::int32_t> a({2, 3}, {5, 1, 4, 2, 6, 3});
  const std::int64_t first = 0;
  CHECK(taken<std::int32_t>(cuseal_array_sort(backend, a, nullptr, &first, false, nullptr).value,
                            {2, 3}) == Ints{2, 1, 3, 5, 6, 4});
  CHECK(taken<std::int32_t>(
            cuseal_array_scan(backend, a, nullptr, nullptr, CUSEAL_SUM, false, "int32", nullptr)
                .value,
            {6}) == Ints{5, 6, 10, 12, 18, 21});
  Numbers<std::int8_t> initial({}, {10});
  const cuseal_int64_list axes{&first, 1};
  CHECK(
      taken<std::int64_t>(
          cuseal_array_reduce(backend, a, initial, &axes, CUSEAL_SUM, true, nullptr, nullptr).value,
          {1, 3}) == Shape{17, 17, 17});
  const cuseal_pair top = cuseal_array_topk(backend, a, &first, 1, true).value;
  CHECK(taken<std::int32_t>(top.first, {1, 3}) == Ints{5, 6, 4});
  CHECK(taken<std::int64_t>(top.second, {1, 3}) == Shape{0, 1, 0});
  Numbers<float> condition({2}, {0, 0.5});
  CHECK(taken<std::int32_t>(cuseal_array_compress(backend, a, condition, &first).value, {1, 3}) ==
        Ints{2, 6, 3});

  using Complex = std::complex<double>;
  const cuseal_result spectrum = cuseal_array_fft(backend, a, nullptr, 0, CUSEAL_FFT_REAL, nullptr);
  CHECK(taken<Complex>(spectrum.value, {2, 3}) == std::vector<Complex>{7, 7, 7, 3, -5, 1});
  cuseal_fft_clear_plans();
}

// Each shape takes other kernels, which is what compute-sanitizer needs.
TEST_CASE("columns give what the rows of their transpose do") {
  for (const Shape& shape : {Shape{3, 90}, Shape{300, 70}, Shape{17000, 2}}) {
    CAPTURE(shape[0]);
    const Shape flipped{shape[1], shape[0]};
    Ints numbers(shape[0] * shape[1]);
    for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = i * 7919 % 1009;
    Numbers<std::int32_t> columns(shape, numbers);
    Numbers<std::int32_t> rows(flipped, transposed(numbers, shape[1]));
    const auto compare = [&](std::int64_t length, const auto& work) {
      const Shape expected = taken<std::int64_t>(work(rows, 1), {shape[1], length});
      CHECK(transposed(taken<std::int64_t>(work(columns, 0), {length, shape[1]}), shape[1]) ==
            expected);
    };
    compare(shape[0], [](cuseal_tensor* a, std::int64_t axis) {
      return cuseal_array_argsort(backend, a, nullptr, &axis, false, nullptr).value;
    });
    compare(shape[0], [](cuseal_tensor* a, std::int64_t axis) {
      return cuseal_array_scan(backend, a, nullptr, &axis, CUSEAL_SUM, false, nullptr, nullptr)
          .value;
    });
    compare(1, [](cuseal_tensor* a, std::int64_t axis) {
      const cuseal_int64_list axes{&axis, 1};
      return cuseal_array_reduce(backend, a, nullptr, &axes, CUSEAL_ARGMAX, true, nullptr, nullptr)
          .value;
    });
    for (const std::int64_t k : {std::int64_t{2}, shape[0] / 3}) {
      compare(k, [k](cuseal_tensor* a, std::int64_t axis) {
        const cuseal_pair top = cuseal_array_topk(backend, a, &axis, k, true).value;
        REQUIRE(top.first != nullptr);
        top.first->release(top.first);
        return top.second;
      });
    }
  }
}

TEST_CASE("results whose length only the kernel knows") {
  for (const int distinct : {2, 50}) {
    Ints numbers(100);
    for (int i = 0; i < 100; ++i) numbers[i] = i % distinct;
    Numbers<std::int32_t> a({100}, numbers);
    const cuseal_unique_arrays all = cuseal_array_unique(backend, a, false, true, true).value;
    CHECK(taken<std::int32_t>(all.values, {distinct}) ==
          Ints(numbers.begin(), numbers.begin() + distinct));
    CHECK(all.indices == nullptr);
    CHECK(taken<std::int64_t>(all.inverse, {100}) == Shape(numbers.begin(), numbers.end()));
    CHECK(taken<std::int64_t>(all.counts, {distinct}) == Shape(distinct, 100 / distinct));
    std::erase(numbers, 0);
    CHECK(taken<std::int32_t>(cuseal_array_compress(backend, a, a, nullptr).value,
                              {std::ssize(numbers)}) == numbers);
  }
}

TEST_CASE("`out` may be strided and overlap the input, on the host or on the device") {
  Ints on_host{4, 3, 2, 1, 0, 0, 0};
  Numbers<std::int32_t> on_device({7}, on_host);
  const OwnStream stream;
  std::int64_t length = 4;
  std::int64_t stride = 2;
  for (cuseal_tensor a : {*static_cast<cuseal_tensor*>(on_device),
                          {on_host.data(), {CUSEAL_CPU, 0}, 1, int32, nullptr, nullptr, 0}}) {
    a.shape = &length;
    cuseal_tensor out = a;
    out.strides = &stride;
    const cuseal_result result = cuseal_array_sort(stream, &a, nullptr, nullptr, false, &out);
    CHECK((result.status == CUSEAL_OK && result.value == nullptr));
  }
  CHECK(on_host == Ints{1, 3, 2, 1, 3, 0, 4});
  REQUIRE_OK(cuseal_stream_synchronize(stream));
  CHECK(on_device.read() == on_host);
}

TEST_CASE("a refusal gives no array") {
  Numbers<float> a({2, 3});
  const std::int64_t axis = 2;
  const cuseal_result result = cuseal_array_argsort(backend, a, nullptr, &axis, false, nullptr);
  CHECK_REFUSED(result.status, "`axis` names axis 2, but `a` has 2 dimensions");
  CHECK(result.value == nullptr);
  CHECK_REFUSED(cuseal_array_scan(backend, a, nullptr, nullptr, 3, false, nullptr, nullptr).status,
                "`operation`");
  CHECK_REFUSED(cuseal_array_fft(backend, a, nullptr, 0, 12, nullptr).status, "`flags`");
}

TEST_SUITE_END();
