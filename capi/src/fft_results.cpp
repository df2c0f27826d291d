// The module `fft` with NumPy's arguments, and plans from the cache.
#include <cuseal/fft.h>

#include "capi/src/fft.hpp"
#include "capi/src/results.hpp"
#include "engine/fft/plan_cache.hpp"

#include <cmath>

void cuseal_fft_clear_plans() { cuseal::guarded(__func__, cuseal::engine::clear_cached_plans); }

namespace cuseal::capi {
namespace {

constexpr int64_t usual_length = INT64_MIN;

// One call, as steps that each transform some neighbouring axes.
class Transform {
 public:
  Transform(Stream stream, const Tensor& a, int32_t flags)
      : stream_(stream),
        a_(a),
        precision_(precision_of(a)),
        is_inverse_((flags & CUSEAL_FFT_INVERSE) != 0),
        is_real_((flags & CUSEAL_FFT_REAL) != 0),
        norm_(flags & ~(CUSEAL_FFT_INVERSE | CUSEAL_FFT_REAL)) {
    if (norm_ != 0 && norm_ != CUSEAL_FFT_NORM_ORTHO && norm_ != CUSEAL_FFT_NORM_FORWARD) {
      refuse("flags", "must have only CUSEAL_FFT's bits, and one norm at most, but is ", flags);
    }
    if (is_real_ && !is_inverse_ && is_complex(a))
      refuse("a", "must hold real numbers, not ", describe(a.dtype()));
  }

  // `name` is the argument that gave the lengths.
  Made run(const PerAxis& axes, const char* name, PerAxis lengths, const Tensor* out) const {
    const int count = static_cast<int>(axes.size());
    if (count == 0) return converted(out);
    bool is_one_step = count <= CUSEAL_FFT_MAX_RANK && (!is_real_ || axes.back() == a_.rank() - 1);
    for (int i = 0; i < count; ++i) {
      const int64_t extent = a_.shape(axes[i]);
      const bool is_last = i == count - 1;
      const int64_t usual = is_last && is_real_ && is_inverse_ ? 2 * (extent - 1) : extent;
      lengths[i] = lengths[i] == usual_length ? checked_length("a", usual)
                                              : checked_length(name, lengths[i]);
      is_one_step =
          is_one_step && (is_last || (axes[i + 1] == axes[i] + 1 && lengths[i] == extent));
    }
    if (is_one_step) return step(a_, axes.back(), lengths, is_real_, out);

    Made latest;
    for (int done = 0; done < count; ++done) {
      const int i = is_inverse_ ? done : count - 1 - done;
      latest = step(latest ? *latest : a_, axes[i], PerAxis{lengths[i]}, is_real_ && i == count - 1,
                    done == count - 1 ? out : nullptr);
    }
    return latest;
  }

  // Of the last axes, in the plan's precision.
  Made run(const engine::FftPlan& plan, const Tensor* out) const {
    PerAxis expected(plan.lengths);
    if (is_real_ && is_inverse_) expected[expected.size() - 1] = expected.back() / 2 + 1;
    if (a_.shape().size() < expected.size() ||
        !std::ranges::equal(a_.shape().last(expected.size()), expected)) {
      refuse("a", "has shape ", describe(a_.shape()), ", which must end in ", describe(expected));
    }
    return step(a_, a_.rank() - 1, plan, out);
  }

 private:
  Made step(const Tensor& source, int axis, const PerAxis& lengths, bool is_real,
            const Tensor* out) const {
    return step(source, axis,
                *engine::cached_plan(stream_, floats_of(precision_, !is_real), lengths), out);
  }

  Made step(const Tensor& source, int axis, const engine::FftPlan& plan, const Tensor* out) const {
    const bool is_real = plan.is_real();
    const int precision = plan.signal.bits / (is_real ? 1 : 2);
    const Extents lengths = plan.lengths;
    // The kernels take a real signal only along the last axis.
    const PerAxis moved = is_real ? PerAxis{axis} : PerAxis();
    const Input input(stream_, engine::with_axes_last(source, moved),
                      floats_of(precision, is_complex(source) || (is_real && is_inverse_)));
    PerAxis shape(source.shape());
    shape[axis] = is_real && !is_inverse_ ? lengths.back() / 2 + 1 : lengths.back();
    Output output(stream_, out, source, shape,
                  is_inverse_ ? plan.signal : floats_of(precision, true));
    output.may_be(input.tensor());
    transform(stream_, &plan, input, is_real ? -1 : axis, scale_for(lengths),
              output.as(engine::with_axes_last(output.tensor(), moved)), is_inverse_);
    return output.finish();
  }

  [[nodiscard]] double scale_for(Extents lengths) const {
    double points = 1;
    for (const int64_t length : lengths) points *= static_cast<double>(length);
    if (norm_ == CUSEAL_FFT_NORM_ORTHO) return 1 / std::sqrt(points);
    return is_inverse_ == (norm_ == 0) ? 1 / points : 1;
  }

  // The transform of no axes.
  Made converted(const Tensor* out) const {
    Output output(stream_, out, a_, a_.shape(), floats_of(precision_, is_complex(a_)));
    const Input input(stream_, a_, output.tensor().dtype());
    output.keep_apart_from(input.tensor());
    engine::copy(stream_, View<const void>(input.tensor()), output.whole());
    return output.finish();
  }

  Stream stream_;
  const Tensor& a_;
  int precision_;
  bool is_inverse_;
  bool is_real_;
  int norm_;
};

}  // namespace

static Made array_fft(Stream stream, const AnyIn& a, std::optional<int64_t> n, int64_t axis,
                      int32_t flags, const AnyOut& out) {
  const Transform transform(stream, a, flags);
  const PerAxis axes = engine::checked_axes("axis", {&axis, 1}, a);
  return transform.run(axes, "n", {n ? checked_length("n", *n) : usual_length}, given(out));
}
CUSEAL_EXPORT(array_fft, "A transform along one axis.", a, n, axis, flags, out = std::nullopt);

static Made array_fftn(Stream stream, const AnyIn& a, std::optional<Extents> s,
                       std::optional<Extents> axes, int32_t flags, const AnyOut& out) {
  const Transform transform(stream, a, flags);
  const int64_t count = s ? std::ssize(*s) : a.rank();
  if (!axes && count > a.rank()) engine::checked_axes("s", PerAxis{-count}, a);
  PerAxis at_the_end;
  for (int64_t axis = -count; !axes && axis < 0; ++axis) at_the_end.push_back(axis);
  const PerAxis chosen = engine::checked_axes("axes", axes.value_or(at_the_end), a);
  if (s && s->size() != chosen.size()) refuse("s", "and `axes` differ in length");

  PerAxis lengths;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    lengths.push_back(!s ? usual_length : (*s)[i] == -1 ? a.shape(chosen[i]) : (*s)[i]);
  }
  return transform.run(chosen, "s", lengths, given(out));
}
CUSEAL_EXPORT(array_fftn, "A transform along any axes.", a, s, axes, flags, out = std::nullopt);

static Made array_fft_planned(Stream stream, const AnyIn& a, const cuseal_fft_plan* plan,
                              int32_t flags, const AnyOut& out) {
  if ((flags & CUSEAL_FFT_REAL) != 0) refuse("flags", "must leave CUSEAL_FFT_REAL to the plan");
  return Transform(stream, a, flags | (plan->is_real() ? CUSEAL_FFT_REAL : 0))
      .run(*plan, given(out));
}
CUSEAL_EXPORT(array_fft_planned, "A transform by a plan.", a, plan, flags, out = std::nullopt);

}  // namespace cuseal::capi
