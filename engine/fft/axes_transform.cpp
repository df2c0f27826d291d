#include "engine/fft/axes_transform.hpp"

#include "engine/fft/execution.hpp"
#include "engine/fft/limits.hpp"
#include "engine/fft/plan_cache.hpp"
#include "engine/memory.hpp"

#include <cmath>

namespace cuseal::engine {

AxesTransform::Result AxesTransform::run(const PerAxis& axes, const char* name, PerAxis lengths,
                                         const Tensor* out) const {
  const int count = static_cast<int>(axes.size());
  if (count == 0) return converted(out);
  bool is_one_step = count <= most_fft_axes && (!kind_.is_real || axes.back() == a_.rank() - 1);
  for (int i = 0; i < count; ++i) {
    const std::int64_t extent = a_.shape(axes[i]);
    const bool is_last = i == count - 1;
    const std::int64_t usual =
        is_last && kind_.is_real && kind_.is_inverse ? 2 * (extent - 1) : extent;
    lengths[i] =
        lengths[i] == usual_length ? checked_length("a", usual) : checked_length(name, lengths[i]);
    is_one_step = is_one_step && (is_last || (axes[i + 1] == axes[i] + 1 && lengths[i] == extent));
  }
  if (is_one_step) return step(a_, axes.back(), lengths, kind_.is_real, out);

  Result latest;
  for (int done = 0; done < count; ++done) {
    const int i = kind_.is_inverse ? done : count - 1 - done;
    latest = step(latest ? *latest : a_, axes[i], PerAxis{lengths[i]},
                  kind_.is_real && i == count - 1, done == count - 1 ? out : nullptr);
  }
  return latest;
}

AxesTransform::Result AxesTransform::run(const FftPlan& plan, const Tensor* out) const {
  PerAxis expected(plan.lengths);
  if (kind_.is_real && kind_.is_inverse) expected[expected.size() - 1] = expected.back() / 2 + 1;
  if (a_.shape().size() < expected.size() ||
      !std::ranges::equal(a_.shape().last(expected.size()), expected)) {
    refuse("a", "has shape ", describe(a_.shape()), ", which must end in ", describe(expected));
  }
  return step(a_, a_.rank() - 1, plan, out);
}

AxesTransform::Result AxesTransform::step(const Tensor& source, int axis, const PerAxis& lengths,
                                          bool is_real, const Tensor* out) const {
  return step(source, axis, *cached_plan(stream_, floats_of(kind_.precision, !is_real), lengths),
              out);
}

AxesTransform::Result AxesTransform::step(const Tensor& source, int axis, const FftPlan& plan,
                                          const Tensor* out) const {
  const bool is_real = plan.is_real();
  const int precision = plan.precision();
  const Extents lengths = plan.lengths;
  // The kernels take a real signal only along the last axis.
  const PerAxis moved = is_real ? PerAxis{axis} : PerAxis();
  const Input input(stream_, with_axes_last(source, moved),
                    floats_of(precision, is_complex(source) || (is_real && kind_.is_inverse)));
  const std::int64_t extent =
      is_real && !kind_.is_inverse ? lengths.back() / 2 + 1 : lengths.back();
  Output output(stream_, out, source, with_extent(source.shape(), axis, extent),
                kind_.is_inverse ? plan.signal : floats_of(precision, true));
  output.may_be(input.tensor());
  transform(stream_, plan, input, is_real ? -1 : axis, scale_for(lengths),
            output.as(with_axes_last(output.tensor(), moved)), kind_.is_inverse);
  return output.finish();
}

double AxesTransform::scale_for(Extents lengths) const {
  double points = 1;
  for (const std::int64_t length : lengths) points *= static_cast<double>(length);
  if (kind_.norm == Norm::ortho) return 1 / std::sqrt(points);
  return kind_.is_inverse == (kind_.norm == Norm::backward) ? 1 / points : 1;
}

AxesTransform::Result AxesTransform::converted(const Tensor* out) const {
  Output output(stream_, out, a_, a_.shape(), floats_of(kind_.precision, is_complex(a_)));
  const Input input(stream_, a_, output.tensor().dtype());
  output.keep_apart_from(input.tensor());
  copy(stream_, View<const void>(input.tensor()), output.whole());
  return output.finish();
}

}  // namespace cuseal::engine
