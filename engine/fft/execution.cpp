#include "engine/fft/execution.hpp"

#include "engine/fft/limits.hpp"
#include "engine/layouts.hpp"
#include "engine/memory.hpp"
#include "engine/placement.hpp"

#include <functional>
#include <numeric>

namespace cuseal::engine {
namespace {

std::int64_t product_of(Extents extents) {
  return std::reduce(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies());
}

bool is_real(const Tensor& tensor) { return tensor.dtype().code == CUSEAL_FLOAT; }

void require_dtype(const Tensor& tensor, const FftPlan& plan, bool real) {
  tensor.require_dtype(floats_of(plan.precision(), !real));
  tensor.require_alignment(tensor.is_on_host() ? plan.precision() / 8 : tensor.element_bytes());
}

// Returns the axis, counted from the front.
int checked_axis(const FftPlan& plan, const Tensor& input, std::int32_t axis) {
  const int rank = static_cast<int>(plan.lengths.size());
  const int last = axis < 0 ? axis + input.rank() : axis;
  if (last < rank - 1 || last >= input.rank() || (plan.is_real() && last != input.rank() - 1)) {
    refuse("axis", "is ", axis, ", which does not suit a plan of ", describe(plan.signal),
           " and lengths ", describe(plan.lengths), " on shape ", describe(input.shape()));
  }
  if (!std::ranges::equal(input.shape().subspan(last + 1 - rank, rank - 1),
                          Extents(plan.lengths).first(rank - 1))) {
    refuse("input", "has shape ", describe(input.shape()), ", but `plan` is for lengths ",
           describe(plan.lengths));
  }
  return last;
}

template <class Work>
void with_arrays(Stream stream, const FftPlan& plan, const StagedView<const void>& input,
                 const StagedView<void>& out, int axis, const Work& work) {
  // No points, padded with zeros.
  if (input.size() == 0) return zero(stream, out);
  Placement place(stream);
  const Extents shape = out.shape();
  const FftCall call{{const_cast<void*>(place(input)), is_real(input), input.shape(axis)},
                     {place(out), is_real(out), shape[axis]},
                     product_of(shape.first(axis + 1 - plan.lengths.size())),
                     product_of(shape.subspan(axis + 1))};
  plan.constants.use(stream, [&] {
    std::visit([&](const auto& typed) { work(typed, call, place); }, plan.of_precision);
  });
  place.finish();
}

}  // namespace

void transform(Stream stream, const FftPlan& plan, const StagedView<const void>& input,
               std::int32_t given_axis, double scale, const StagedView<void>& out,
               bool is_inverse) {
  const int axis = checked_axis(plan, input, given_axis);
  const bool shares_rows = plan.is_real() && input.size() > 0 && input.is_same_memory_as(out);
  const bool gives_reals = plan.is_real() && is_inverse && !shares_rows;
  require_dtype(input, plan, plan.is_real() ? !is_inverse && !shares_rows : is_real(input));
  require_dtype(out, plan, gives_reals);
  const std::int64_t length = plan.lengths.back();
  out.require_shape(
      with_extent(input.shape(), axis, plan.is_real() && !gives_reals ? length / 2 + 1 : length));
  if (out.size() == 0) return;
  // A pass numbers its columns in 31 bits, and a length with a large prime factor is padded.
  const int first_axis = axis + 1 - static_cast<int>(plan.lengths.size());
  if (product_of(out.shape().subspan(first_axis)) > std::int64_t{1} << 32 ||
      product_of(out.shape().subspan(first_axis + 1)) > 1 << 30) {
    throw Error(CUSEAL_UNSUPPORTED,
                text("`out` has shape ", describe(out.shape()),
                     ", and from the first axis that is transformed on it may have 2^32 elements"));
  }

  with_arrays(stream, plan, input, out, axis,
              [&](const auto& typed, FftCall call, auto& /*place*/) {
                FftArray& signal = is_inverse ? call.out : call.in;
                if (shares_rows) signal = {signal.data, true, 2 * signal.length};
                typed.transform(stream, call, is_inverse, scale);
              });
}

void filter_by_plan(Stream stream, const FftPlan& plan, const StagedView<const void>& input,
                    const StagedView<const void>& filter, std::int64_t first,
                    const StagedView<void>& out) {
  if (plan.is_real() || plan.lengths.size() != 1)
    refuse("plan", "must be of one axis and complex signals");
  const int axis = checked_axis(plan, input, -1);
  const std::int64_t length = plan.lengths[0];
  require_dtype(input, plan, is_real(input));
  require_dtype(filter, plan, false);
  require_dtype(out, plan, is_real(out));
  filter.require_shape(plan.lengths);
  out.require_apart_from(filter);
  out.require_rank(input.rank());
  out.require_shape(with_extent(input.shape(), axis, out.shape(axis)));
  if (input.shape(axis) > length)
    refuse("input", "has rows of ", input.shape(axis), ", and `plan` only of ", length);
  if (first < 0 || first > length - out.shape(axis)) {
    refuse("first", "is ", first, ", so rows of ", out.shape(axis),
           " do not lie within the plan's ", length);
  }
  if (out.size() == 0) return;
  with_arrays(stream, plan, input, out, axis,
              [&]<class Real>(const PlanOf<Real>& typed, FftCall call, auto& place) {
                call.out.first = first;
                typed.convolve(stream,
                               {{lines_of<Real>(call.in, 1, length, length)},
                                {lines_of<Real>(call.out, 1, length, length)},
                                call.outer,
                                1},
                               {static_cast<const fft::Complex<Real>*>(place(filter))});
              });
}

}  // namespace cuseal::engine
