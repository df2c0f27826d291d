// A parameter of each kind that the kit describes.
#include <cuseal/kit.hpp>

#include <cstdint>
#include <optional>

#ifndef BIAS
#define BIAS 1
#endif

void saxpy(cuseal::Stream stream, float a, cuseal::View<const float> x, cuseal::View<float> y) {
  if (!stream.is_cpu()) cuseal::refuse("stream", "must be the CPU");
  y.require_shape(x.shape());
  for (std::int64_t i = 0; i < y.size(); ++i) y[i] += a * x[i];
}
CUSEAL_EXPORT(saxpy, "y += a * x.", a, x, y);

void trace(cuseal::Stream /*stream*/, cuseal::StridedView<const void> matrix,
           std::optional<cuseal::StagedView<const std::int64_t>> extra, std::int16_t times,
           bool biased, cuseal::View<double> out) {
  matrix.require_rank(2);
  out.require_rank(0);
  double sum = (biased ? BIAS : 0) + static_cast<double>(extra ? (*extra)[0] : 0);
  cuseal::dispatch<std::int32_t, double>(matrix, [&]<class T>(T) {
    for (std::int64_t i = 0; i < matrix.shape(0); ++i) sum += times * matrix.as<T>()(i, i);
  });
  out[0] = sum;
}
CUSEAL_EXPORT(trace, "A multiple of the diagonal's sum.", matrix, extra, times, biased, out);
