// Interleaving through the C API, between guard bytes. NumPy and ffmpeg judge the pictures.
#include "support.hpp"

#include <cmath>
#include <memory>

using namespace test;

namespace {

using Pattern =
    std::unique_ptr<cuseal_interleave_pattern, decltype(&cuseal_interleave_pattern_release)>;

template <class Create, class... Arguments>
Pattern pattern_of(Create* create, Arguments... arguments) {
  cuseal_interleave_pattern* pattern = nullptr;
  REQUIRE_OK(create(arguments..., &pattern));
  return {pattern, cuseal_interleave_pattern_release};
}

Pattern seven_views_as_a_mask() {
  Bytes table(49);
  for (int i = 0; i < 49; ++i) table[i] = (2 * (i % 7) + 7 - i / 7) % 7;
  Array entries(cpu, {7, 7});
  entries.write(table);
  const cuseal_tensor tensor = entries.tensor();
  const OwnStream short_lived;
  return pattern_of(cuseal_interleave_pattern_mask, static_cast<cuseal_stream>(short_lived), 7,
                    &tensor, 0, 0, 0);
}

Bytes quilt_to_panel(cuseal_stream stream, const Pattern& pattern, int flags, double aspect) {
  const Shape shape{2, 23, 31, 3};
  Array quilt(stream, shape, 1);
  quilt.write(random_bytes(2UL * 23 * 31 * 3, 1));
  Array out(stream, {2, 19, 45, 3}, 1);
  REQUIRE_OK(cuseal_interleave_quilt(stream, pattern.get(), quilt, 3, 3, flags, aspect, out));
  return out.read();
}

}  // namespace

TEST_SUITE_BEGIN("any-backend");

TEST_CASE("seven views follow their table, whether or not the rows are whole vectors") {
  constexpr std::int64_t height = 9;
  for (const auto& [width, channels] : {std::pair{16L, 3L}, {13L, 3L}, {176L, 3L}, {20L, 4L}}) {
    const std::int64_t size = height * width * channels;
    const Bytes source = random_bytes(7 * size, 7);
    Bytes expected(size);
    for (std::int64_t i = 0; i < size; ++i) {
      const std::int64_t k = i / channels % width * 3 + (i % channels == 3 ? 1 : i % channels);
      expected[i] = source[(2 * k + 6 * (i / channels / width)) % 7 * size + i];
    }
    Array views(backend, {7, height, width, channels});
    views.write(source);
    const Pattern lens = pattern_of(cuseal_interleave_pattern_seven_views, 0);
    const Pattern mask = seven_views_as_a_mask();
    for (const auto* pattern : {lens.get(), mask.get()}) {
      Array out(backend, {height, width, channels});
      REQUIRE_OK(cuseal_interleave_stacked(backend, pattern, views, 0, 0, out));
      CHECK(out.read() == expected);
    }
  }
}

TEST_CASE("sampling stays within a quilt, and gives the bytes that the CPU gives") {
  const Pattern pattern = pattern_of(cuseal_interleave_pattern_lens, 9, 5.3, -0.21, 0.4, 0);
  constexpr int both = CUSEAL_INTERLEAVE_BILINEAR | CUSEAL_INTERLEAVE_BLEND;
  for (const double aspect : {0.0, 1.0 / 16384, 0.7, 3.0, 16384.0}) {
    const Bytes nearest = quilt_to_panel(backend, pattern, 0, aspect);
    const Bytes mixed = quilt_to_panel(backend, pattern, both, aspect);
    CHECK(nearest == quilt_to_panel(cpu, pattern, 0, aspect));
    CHECK(mixed == quilt_to_panel(cpu, pattern, both, aspect));
    CHECK(mixed != nearest);
  }
}

TEST_CASE(
    "separate views in padded host memory go through any back end, and an eye gets one back") {
  Array both(cpu, {2, 2, 4});
  both.write(Bytes{1, 2, 3, 0, 4, 5, 6, 0, 7, 8, 9, 0, 10, 11, 12, 0});
  Shape shape{2, 1, 3};
  Shape strides{4, 3, 1};
  std::vector views(2, both.tensor());
  for (cuseal_tensor& view : views) {
    view.shape = shape.data();
    view.strides = strides.data();
  }
  views[1].byte_offset += 8;
  const Pattern pattern =
      pattern_of(cuseal_interleave_pattern_stereo, CUSEAL_INTERLEAVE_CHECKERBOARD, 0);
  Array panel(cpu, {2, 2, 3});
  REQUIRE_OK(cuseal_interleave_separate(backend, pattern.get(), views.data(), 2, 0, 0, panel));
  CHECK(panel.read() == Bytes{1, 2, 3, 7, 8, 9, 10, 11, 12, 4, 5, 6});
  Array seen(backend, {2, 2, 3});
  REQUIRE_OK(cuseal_interleave_eye(backend, pattern.get(), panel, 1, seen));
  CHECK(seen.read() == Bytes{7, 8, 9, 7, 8, 9, 10, 11, 12, 10, 11, 12});

  CHECK_REFUSED(cuseal_interleave_separate(backend, pattern.get(), views.data(), 1, 0, 0, panel),
                "`views` has 1 views");
  CHECK_REFUSED(cuseal_interleave_separate(backend, pattern.get(), nullptr, 2, 0, 0, panel),
                "NULL");
  CHECK_REFUSED(cuseal_interleave_eye(backend, pattern.get(), panel, 0, panel), "overlap");
  views[1].strides = nullptr;
  CHECK_REFUSED(cuseal_interleave_separate(backend, pattern.get(), views.data(), 2, 0, 0, panel),
                "cuseal_interleave_separate: `views[1]` must have the strides");
  strides[0] = 0;
  CHECK_REFUSED(cuseal_interleave_eye(backend, pattern.get(), views.data(), 0, seen),
                "rows in order");
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("library");

TEST_CASE("a pattern's parameters are checked") {
  cuseal_interleave_pattern* none = nullptr;
  CHECK_REFUSED(cuseal_interleave_pattern_lens(257, 3, 0, 0, 0, &none), "`views`");
  CHECK_REFUSED(cuseal_interleave_pattern_lens(2, NAN, 0, 0, 0, &none), "`pitch`");
  CHECK_REFUSED(cuseal_interleave_pattern_seven_views(CUSEAL_INTERLEAVE_BLEND, &none), "`flags`");
  CHECK_REFUSED(cuseal_interleave_pattern_stereo(3, 0, &none), "`layout`");
  CHECK_REFUSED(cuseal_interleave_pattern_stereo(0, 0, nullptr), "`pattern`");
  cuseal_interleave_calibration calibration{0, 4, 4, 0, 50, 0, 0, 300, 0, 0, 0, 1, nullptr};
  CHECK_REFUSED(cuseal_interleave_pattern_looking_glass(2, &calibration, &none), "`size`");
  calibration.size = sizeof calibration;
  CHECK_REFUSED(cuseal_interleave_pattern_looking_glass(2, &calibration, &none), "`slope`");
  calibration.slope = 5;
  CHECK_REFUSED(cuseal_interleave_pattern_looking_glass(2, &calibration, &none), "`cells`");
  CHECK(none == nullptr);
  cuseal_interleave_pattern_release(nullptr);
}

TEST_SUITE_END();
