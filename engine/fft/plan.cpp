#include "engine/fft/plan.hpp"

#include <algorithm>

namespace cuseal::engine {
namespace {

std::variant<PlanOf<float>, PlanOf<double>> make_plan(Stream stream, cuseal_dtype signal,
                                                      Extents lengths, Constants& constants) {
  const bool is_real = signal.code == CUSEAL_FLOAT;
  if (signal.bits == (is_real ? 32 : 64))
    return PlanOf<float>({stream, constants}, lengths, is_real);
  return PlanOf<double>({stream, constants}, lengths, is_real);
}

}  // namespace

template <class Real>
PlanOf<Real>::PlanOf(Tables<Real> tables, Extents lengths, bool is_real)
    : length_(lengths.back()), is_real_(is_real), is_paired_(is_real && lengths.back() % 2 == 0) {
  for (const std::int64_t length : lengths.first(lengths.size() - 1)) {
    axes_.emplace_back(tables, length);
    lines_ *= length;
  }
  const std::int64_t points = is_paired_ ? length_ / 2 : length_;
  axes_.emplace_back(tables, points, is_real ? fft::Use::staged : fft::Use::complex);
  if (is_paired_) pair_roots_ = tables.roots(length_, points);
  const fft::Planner& planner = planner_of<Real>(tables.stream());
  // Parting the pairs' spectra would take longer than the one stage, or a pass of its own.
  const auto pairs_are_slower = [&] {
    return axes_.back().is_split()
               ? planner.split(length_).parts.size() == 2
               : fft::can_halve(length_) && length_ <= 32 &&
                     planner.stages(length_, fft::Use::real).radices.size() == 1;
  };
  if (is_real && (!is_paired_ || pairs_are_slower()))
    of_reals_.emplace(tables, length_, fft::Use::real);
  if (!is_real && lengths.size() == 1) convolution_.emplace(tables, length_);
}

template <class Real>
void PlanOf<Real>::last_axis(Stream stream, const FftCall& call, bool is_inverse,
                             double scale) const {
  const bool takes_reals = of_reals_ && !is_inverse;
  const Transform<Real>& transform = takes_reals ? *of_reals_ : axes_.back();
  const std::int64_t half = length_ / 2 + 1;
  const auto lines = [&](const FftArray& array) {
    const bool is_spectrum = is_real_ && !array.is_real;
    fft::Lines<Real> made =
        lines_of<Real>(array, call.inner, takes_reals && is_spectrum ? half : transform.length(),
                       is_spectrum ? half : length_);
    made.sign = is_inverse ? -1 : 1;
    if (!is_real_ || takes_reals) return made;
    if (is_spectrum) {
      made.format = is_paired_ ? fft::Format::spectrum_of_pairs : fft::Format::half_spectrum;
      made.roots = pair_roots_;
    } else if (is_paired_) {
      made.pair_neighbours();
    }
    return made;
  };
  transform.run(stream, {{lines(call.in)},
                         {lines(call.out), static_cast<Real>(scale)},
                         call.outer * lines_,
                         static_cast<unsigned>(call.inner)});
}

template <class Real>
void PlanOf<Real>::earlier_axes(Stream stream, FftCall call, bool is_inverse) const {
  std::int64_t inner = call.in.length * call.inner;
  std::int64_t outer = call.outer * lines_;
  for (std::size_t axis = axes_.size() - 1; axis-- > 0;) {
    const unsigned length = axes_[axis].length();
    outer /= length;
    const auto lines = [&](void* data) {
      return fft::Lines<Real>{data,   length * inner,       length,
                              length, fft::Format::complex, is_inverse ? Real{-1} : Real{1}};
    };
    axes_[axis].run(
        stream,
        {{lines(call.in.data)}, {lines(call.out.data)}, outer, static_cast<unsigned>(inner)});
    call.in = call.out;
    inner *= length;
  }
}

template <class Real>
void PlanOf<Real>::transform(Stream stream, const FftCall& call, bool is_inverse,
                             double scale) const {
  if (!is_real_ || !is_inverse || axes_.size() == 1) {
    last_axis(stream, call, is_inverse, scale);
    return earlier_axes(stream, {call.out, call.out, call.outer, call.inner}, is_inverse);
  }
  // The real axis comes last, and the input stays as it is unless it is the output.
  const std::size_t bytes = call.outer * lines_ * call.in.length * sizeof(fft::Complex<Real>);
  const bool is_in_place = call.in.data == call.out.data;
  const Buffer work = make_buffer(stream, is_in_place ? 0 : bytes, "a transform's work");
  const FftArray spectrum{is_in_place ? call.in.data : work.get(), false, call.in.length};
  earlier_axes(stream, {call.in, spectrum, call.outer, 1}, true);
  last_axis(stream, {spectrum, call.out, call.outer, 1}, true, scale);
}

template <class Real>
void PlanOf<Real>::convolve(Stream stream, const LineBatch<Real>& batch,
                            const fft::Filter<Real>& filter) const {
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): `value` checks.
  convolution_.value().run(stream, axes_.back(), batch, filter);
}

template class PlanOf<float>;
template class PlanOf<double>;

FftPlan::FftPlan(Stream stream, cuseal_dtype signal, Extents lengths)
    : signal(signal),
      lengths(lengths.begin(), lengths.end()),
      constants(stream),
      of_precision(constants.fill(
          stream, [&](Stream writer) { return make_plan(writer, signal, lengths, constants); })) {}

}  // namespace cuseal::engine
