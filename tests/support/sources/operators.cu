// Functions for operators, which run on either back end.
#include <cuseal/kit.hpp>

#include <optional>
#include <span>
#include <tuple>

using In = cuseal::View<const float>;
using Out = cuseal::View<float>;
using Floats = cuseal::Array<float>;

template <class Step>
__global__ void each_on_gpu(Step step, std::int64_t count) {
  const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) step(i);
}

template <class Step>
void each(cuseal::Stream stream, const Out& out, const Step& step) {
  if (stream.is_cpu()) {
    for (std::int64_t i = 0; i < out.size(); ++i) step(i);
  } else if (out.size() > 0) {
    each_on_gpu<<<(out.size() + 255) / 256, 256, 0, stream>>>(step, out.size());
  }
}

Floats times(cuseal::Stream stream, In x, In y) {
  y.require_shape(x.shape());
  Floats product = cuseal::empty_like(stream, x);
  const Out out = product;
  each(stream, out, [=] __host__ __device__(std::int64_t i) { out[i] = x[i] * y[i]; });
  return product;
}
CUSEAL_EXPORT(times, "x * y.", x, y);

// Its results are made in the other order, and after a temporary of their shape.
std::tuple<Floats, Floats> times_backward(cuseal::Stream stream, In y, In grad, In x) {
  const Floats temporary = times(stream, x, x);
  Floats y_grad = times(stream, grad, x);
  return {times(stream, grad, y), std::move(y_grad)};
}
CUSEAL_EXPORT(times_backward, "The gradients of `times`.", y, grad, x);

enum class Sign : std::uint8_t { plus, minus };
CUSEAL_ENUM(Sign, plus, minus);
struct Line {
  float slope = 2, offset = 1;
};
CUSEAL_STRUCT(Line, slope, offset);

void affine(cuseal::Stream stream, In x, Out out, Sign sign, Line line) {
  out.require_shape(x.shape());
  const float factor = sign == Sign::plus ? 1 : -1;
  each(stream, out, [=] __host__ __device__(std::int64_t i) {
    out[i] = factor * (line.slope * x[i] + line.offset);
  });
}
CUSEAL_EXPORT(affine, "A line.", x, out, sign = Sign::plus, line = Line{});

void add_all(cuseal::Stream stream, std::span<const In> terms, Out total, std::optional<In> more) {
  const auto add = [&](In term) {
    term.require_shape(total.shape());
    each(stream, total, [=] __host__ __device__(std::int64_t i) { total[i] += term[i]; });
  };
  for (const In& term : terms) add(term);
  if (more) add(*more);
}
CUSEAL_EXPORT(add_all, "Adds each to the total.", terms, total, more = std::nullopt);

Floats row_sums(cuseal::Stream stream, In x) {
  Floats sums = cuseal::zeros<float>(stream, {x.shape(0)});
  const Out out = sums;
  each(stream, out, [=] __host__ __device__(std::int64_t row) {
    for (std::int64_t i = 0; i < x.shape(1); ++i) out[row] += x[row * x.shape(1) + i];
  });
  return sums;
}
CUSEAL_EXPORT(row_sums, "The sum of each row.", x);

void row_sums_backward(cuseal::Stream stream, In grad, Out x_grad) {
  each(stream, x_grad,
       [=] __host__ __device__(std::int64_t i) { x_grad[i] = grad[i / x_grad.shape(1)]; });
}
CUSEAL_EXPORT(row_sums_backward, "It needs only the shape of x.", grad, x_grad);

// Its names are none of its forward function's, and the gradient is not first.
void square_backward(cuseal::Stream stream, Out dinp, In inp, In dout) {
  each(stream, dinp,
       [=] __host__ __device__(std::int64_t i) { dinp[i] = 2 * inp[i] * dout[i] * 3; });
}
CUSEAL_EXPORT(square_backward, "The gradient of 3 * x * x.", dinp, inp, dout);
CUSEAL_EXPORT_AS(unclear_backward, square_backward, "The same.", a, b, c);

void y_backward(cuseal::Stream stream, In grad, In x, Out dy) {
  each(stream, dy, [=] __host__ __device__(std::int64_t i) { dy[i] = grad[i] * x[i]; });
}
CUSEAL_EXPORT(y_backward, "The second gradient of `times` alone.", grad, x, dy);

int rank(In x) { return x.rank(); }
CUSEAL_EXPORT(rank, "No operator's result.", x);
