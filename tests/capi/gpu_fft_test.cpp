// Each way in which a GPU tiles a transform, against the definition. On the mock driver the tiles
// run on the host, where a sanitizer sees any index that strays.
#include "plans.hpp"

#include <cmath>
#include <numbers>

using namespace test;

namespace {

using Signal = std::vector<Complex>;

// By the definition, split at the smallest factor. `roots` are those of the whole length.
// NOLINTNEXTLINE(misc-no-recursion): once for each factor.
void transform_by_definition(const Complex* in, std::size_t stride, std::size_t length,
                             const Signal& roots, Complex* out) {
  if (length == 1) return void(*out = *in);
  std::size_t factor = 2;
  while (length % factor != 0) ++factor;
  const std::size_t rest = length / factor;
  Signal parts(length);
  for (std::size_t i = 0; i < factor; ++i)
    transform_by_definition(in + i * stride, stride * factor, rest, roots, &parts[i * rest]);
  for (std::size_t k = 0; k < length; ++k) {
    out[k] = 0;
    for (std::size_t i = 0; i < factor; ++i)
      out[k] += parts[i * rest + k % rest] * roots[i * k % length * stride];
  }
}

Signal spectrum_of(const Signal& signal) {
  Signal roots(signal.size());
  for (std::size_t k = 0; k < roots.size(); ++k)
    roots[k] = std::polar(1.0, -2 * std::numbers::pi * k / roots.size());
  Signal spectrum(signal.size());
  transform_by_definition(signal.data(), 1, signal.size(), roots, spectrum.data());
  return spectrum;
}

Signal random_signal(std::int64_t length, bool is_real = false) {
  const Bytes bytes = random_bytes(2 * length, length);
  Signal signal(length);
  for (std::int64_t i = 0; i < length; ++i)
    signal[i] = {bytes[2 * i] - 127.5, is_real ? 0 : bytes[2 * i + 1] - 127.5};
  return signal;
}

// A tensor (outer, length, inner), or (outer, length) if `inner` is 1, in which each line is
// another multiple of one signal. It has no guard bytes, which would hide a stray read from a
// sanitizer.
class Lines {
 public:
  Lines(cuseal_dtype dtype, std::int64_t outer, std::int64_t length, std::int64_t inner)
      : shape_{outer, length, inner},
        tensor_{nullptr,
                {CUSEAL_CUDA, backend.device_id},
                inner == 1 ? 2 : 3,
                dtype,
                shape_.data(),
                nullptr,
                0},
        parts_(dtype.code == CUSEAL_FLOAT ? 1 : 2),
        is_single_(dtype.bits == 32 * parts_),
        bytes_(outer * length * inner * dtype.bits / 8) {
    REQUIRE_OK(cuseal_buffer_allocate(backend, bytes_.size(), &tensor_.data));
  }
  ~Lines() { cuseal_buffer_release(backend, tensor_.data); }
  Lines(const Lines&) = delete;
  Lines& operator=(const Lines&) = delete;

  operator cuseal_tensor*() { return &tensor_; }

  void write(const Signal& signal) {
    for_each_part(signal, [](auto& part, double wanted) { part = wanted; });
    const cuseal_tensor host = on_host();
    REQUIRE_OK(cuseal_copy(backend, &host, &tensor_));
  }

  void check_equals(const Signal& signal) {
    cuseal_tensor host = on_host();
    REQUIRE_OK(cuseal_copy(backend, &tensor_, &host));
    double error = 0;
    double energy = 0;
    for_each_part(signal, [&](double part, double wanted) {
      error += (part - wanted) * (part - wanted);
      energy += wanted * wanted;
    });
    CHECK(std::sqrt(error / energy) < (is_single_ ? 2e-6 : 1e-14));
  }

 private:
  cuseal_tensor on_host() {
    cuseal_tensor host = tensor_;
    host.data = bytes_.data();
    host.device = {CUSEAL_CPU, 0};
    return host;
  }

  template <class Visit>
  void for_each_part(const Signal& signal, const Visit& visit) {
    const auto* wanted = reinterpret_cast<const double*>(signal.data());
    const std::int64_t length = shape_[1];
    const std::int64_t inner = shape_[2];
    const std::int64_t count = shape_[0] * length * inner * parts_;
    void* data = bytes_.data();
    for (std::int64_t i = 0; i < count; ++i) {
      const std::int64_t point = i / parts_;
      const std::int64_t line = point / inner / length * inner + point % inner;
      const double value = wanted[point / inner % length * 2 + i % parts_] * (line + 1);
      is_single_ ? visit(static_cast<float*>(data)[i], value)
                 : visit(static_cast<double*>(data)[i], value);
    }
  }

  Shape shape_;
  cuseal_tensor tensor_;
  int parts_;
  bool is_single_;
  Bytes bytes_;
};

// There and back, in both precisions.
void check_transform(std::int64_t outer, std::int64_t length, std::int64_t inner, bool is_real) {
  INFO("shape (", outer, ", ", length, ", ", inner, ")");
  const Signal signal = random_signal(length, is_real);
  const Signal spectrum = spectrum_of(signal);
  for (const std::uint8_t bits : {64, 128}) {
    const cuseal_dtype complex{CUSEAL_COMPLEX, bits, 1};
    const cuseal_dtype real{CUSEAL_FLOAT, static_cast<std::uint8_t>(bits / 2), 1};
    const Plan plan = plan_of(is_real ? real : complex, {length});
    Lines in(is_real ? real : complex, outer, length, inner);
    Lines out(complex, outer, is_real ? length / 2 + 1 : length, inner);
    in.write(signal);
    REQUIRE_OK(cuseal_fft_forward(backend, plan.get(), in, 1, 1, out));
    out.check_equals(spectrum);
    REQUIRE_OK(cuseal_zero(backend, in));
    REQUIRE_OK(cuseal_fft_inverse(backend, plan.get(), out, 1, 1.0 / length, in));
    in.check_equals(signal);
  }
}

// The filter is the spectrum of two taps, so the answer is a sum of two shifts.
void check_convolution(std::int64_t rows, std::int64_t length) {
  INFO("shape (", rows, ", ", length, ")");
  const Signal signal = random_signal(length);
  Signal taps(length);
  taps[1] = 2;
  taps[5] = {0, 1};
  Signal expected(length);
  for (std::int64_t i = 0; i < length; ++i) {
    expected[(i + 1) % length] += taps[1] * signal[i];
    expected[(i + 5) % length] += taps[5] * signal[i];
  }
  const Signal spectrum = spectrum_of(taps);
  for (const std::uint8_t bits : {64, 128}) {
    const cuseal_dtype complex{CUSEAL_COMPLEX, bits, 1};
    Lines lines(complex, rows, length, 1);
    Lines filter(complex, 1, length, 1);
    lines.write(signal);
    filter.write(spectrum);
    cuseal_tensor row = *filter;
    row.ndim = 1;
    row.shape = &length;
    REQUIRE_OK(
        cuseal_fft_convolve(backend, plan_of(complex, {length}).get(), lines, &row, 0, lines));
    lines.check_equals(expected);
  }
}

}  // namespace

TEST_SUITE_BEGIN("gpu-fft");

TEST_CASE("rows of every radix, in whole tiles and with columns to spare") {
  for (std::int64_t length = 1; length <= 32; ++length) check_transform(35, length, 1, false);
  for (const std::int64_t length : {60, 143, 256, 1001, 2187}) check_transform(5, length, 1, false);
}

TEST_CASE("rows with the wide radices, and a row that fills shared memory") {
  for (const std::int64_t length : {512, 1024, 8000}) check_transform(3, length, 1, false);
}

TEST_CASE("columns, whose neighbours share a tile") {
  for (const std::int64_t inner : {2, 5, 19}) {
    for (const std::int64_t length : {7, 60, 512}) check_transform(2, length, inner, false);
  }
}

TEST_CASE("lengths that take several passes") {
  check_transform(2, 1 << 14, 1, false);
  check_transform(1, 2310, 3, false);
}

TEST_CASE("real signals, in pairs, by halves and in two passes") {
  for (const std::int64_t length : {2, 10, 15, 23, 30, 121, 202, 1024})
    check_transform(5, length, 1, true);
  for (const std::int64_t length : {18000, 10395}) check_transform(1, length, 1, true);
}

TEST_CASE("large primes, as stages of their own and by Bluestein's method") {
  for (const std::int64_t inner : {1, 3}) {
    for (const std::int64_t length : {3 * 17, 4 * 29, 43, 19 * 37, 251})
      check_transform(3, length, inner, false);
  }
  for (const bool is_real : {false, true}) check_transform(1, 5003, 1, is_real);
}

TEST_CASE("a convolution in one trip through memory, in three, and in steps") {
  for (const std::int64_t length : {7, 60, 143, 1024, 1500}) check_convolution(5, length);
  check_convolution(2, 10240);
}

TEST_CASE("a real row in blocks, against the sum of its shifts") {
  constexpr std::int64_t length = 3001;
  const Signal signal = random_signal(length, true);
  const Signal taps = random_signal(9, true);
  Signal expected(length + taps.size() - 1);
  for (std::size_t i = 0; i < length * taps.size(); ++i)
    expected[i % length + i / length] += signal[i % length] * taps[i / length];
  for (const std::uint8_t bits : {32, 64}) {
    const cuseal_dtype real{CUSEAL_FLOAT, bits, 1};
    Lines rows(real, 3, length, 1);
    Lines filter(real, 1, std::ssize(taps), 1);
    Lines out(real, 3, std::ssize(expected), 1);
    rows.write(signal);
    filter.write(taps);
    REQUIRE_OK(
        cuseal_array_convolve(backend, rows, filter, CUSEAL_CONVOLVE_FULL, nullptr, out).status);
    out.check_equals(expected);
  }
}

TEST_SUITE_END();
