// NOLINTBEGIN(misc-no-recursion): a convolution is made of transforms, and the other way round.
#include "engine/fft/transform.hpp"

#include "engine/fft/cyclic_convolution.hpp"

#include <utility>

namespace cuseal::engine {

// A length with a large prime factor is a convolution of a longer one.
template <class Real>
struct Transform<Real>::Bluestein {
  Transform padded;
  CyclicConvolution<Real> convolution;
  const fft::Complex<Real>* chirp;
  const fft::Complex<Real>* spectrum;
};

template <class Real>
Transform<Real>::Transform(Tables<Real>& tables, std::int64_t length, fft::Use use)
    : length_(length), use_(use) {
  const fft::Planner& planner = planner_of<Real>(tables.stream());
  const fft::Capacity& capacity = planner.capacity();
  const double as_row = planner.cost_on_chip(length, use, false);
  const double as_column = planner.cost_on_chip(length, use, true);
  const bool may_split = length > capacity.roomy_column || as_column == fft::impossible;
  fft::Split split = may_split ? planner.split(length) : fft::Split();
  if (use == fft::Use::real) split.cost *= 0.7;

  // With no prime that needs a matrix, Bluestein's method never wins.
  if (!fft::is_smooth(length)) {
    const unsigned results = use == fft::Use::real ? length / 2 + 1 : length;
    const auto [padded, cost] = planner.padded(length + results - 1);
    if (cost / length_ < std::min(as_row, split.cost)) {
      plan_bluestein(tables, padded, results);
      return;
    }
  }

  if (as_row < split.cost) {
    whole_ = {tables.schedule(length, planner.stages(length, use), use), as_column < split.cost,
              split.parts.empty() ? 1 : capacity.fewest_lines};
    if (whole_.takes_columns && whole_.fewest_lines == 1) return;
  }
  // Real neighbours go as one complex number where a row of the first pass is even.
  if (use == fft::Use::real && split.parts.back() % 2 != 0) std::ranges::reverse(split.parts);
  for (const int part : split.parts)
    parts_.push_back(tables.schedule(
        part, planner.stages(part, use == fft::Use::complex ? use : fft::Use::staged)));
  roots_ = tables.roots(length, length);
}

template <class Real>
void Transform<Real>::plan_bluestein(Tables<Real>& tables, std::int64_t padded, unsigned results) {
  const auto points = static_cast<unsigned>(padded);
  const fft::Chirp<Real> chirp{{1, points, 1},
                               length_,
                               results,
                               tables.roots(2 * length_, 2 * length_),
                               tables.reserve(length_),
                               tables.reserve(points)};
  bluestein_ = std::make_shared<const Bluestein>(
      Bluestein{{tables, padded}, {tables, padded}, chirp.weights, chirp.taps});
  submit<Real>(tables.stream(), fft::SweepJob<Real>(chirp));
  const fft::Lines<Real> taps{chirp.taps, points, points, points};
  bluestein_->padded.run(tables.stream(), {{taps}, {taps}, 1, 1});
}

template <class Real>
void Transform<Real>::run(Stream stream, const LineBatch<Real>& batch) const {
  if (whole_.suits(batch)) {
    return batch.for_each_slab(length_, points_on_chip_at_once, [&](const LineBatch<Real>& slab) {
      submit<Real>(stream, slab.pass(whole_.schedule));
    });
  }
  // A pass that has only some of a transform's results cannot pair each with its mirror image.
  const bool ends_whole = bluestein_ != nullptr && bluestein_->convolution.is_one_pass(batch);
  const bool unpairs = batch.sink.format == fft::Format::spectrum_of_pairs && !ends_whole;
  if (bluestein_ != nullptr && !unpairs) return run_by_bluestein(stream, batch);
  batch.for_each_slab(length_, points_in_work_at_once(stream), [&](const LineBatch<Real>& slab) {
    if (unpairs) return run_and_unpair(stream, slab);
    use_ == fft::Use::real&& parts_.size() == 2 ? run_on_real_columns(stream, slab)
                                                : run_in_passes(stream, slab);
  });
}

template <class Real>
void Transform<Real>::run_by_bluestein(Stream stream, LineBatch<Real> batch) const {
  batch.source.weights = bluestein_->chirp;
  batch.sink.weights = bluestein_->chirp;
  // A sink conjugates before it weighs, so one that was to conjugate must do so afterwards.
  batch.sink.sign *= std::exchange(batch.sink.given_sign, 1);
  bluestein_->convolution.run(stream, bluestein_->padded, batch, {bluestein_->spectrum});
}

template <class Real>
void Transform<Real>::run_and_unpair(Stream stream, const LineBatch<Real>& batch) const {
  const Work work(stream, batch, length_);
  run(stream, {batch.source, {work.lines()}, batch.outer, 1});
  const fft::Sweep sweep{static_cast<unsigned>(batch.outer), batch.sink.end_item(length_, 1), 1};
  submit<Real>(stream,
               fft::SweepJob<Real>(fft::Unpair<Real>{sweep, work.lines().complexes(), batch.sink}));
}

// In Stockham's order: each pass but the last turns (length, rest) into (rest, length). So only the
// last can work in place.
template <class Real>
void Transform<Real>::run_in_passes(Stream stream, const LineBatch<Real>& batch) const {
  std::vector<Work<Real>> work;
  const auto work_other_than = [&](const void* busy) {
    const auto found = std::ranges::find_if(
        work, [&](const Work<Real>& each) { return each.lines().data != busy; });
    return (found != work.end() ? *found : work.emplace_back(stream, batch, length_)).lines();
  };

  LineBatch<Real> step = batch;
  unsigned done = 1;
  for (std::size_t i = 0; i + 1 < parts_.size(); ++i) {
    const bool uses_sink = i + 2 == parts_.size() && batch.sink.is_plain(length_) &&
                           step.source.data != batch.sink.data;
    const fft::Lines<Real> between =
        uses_sink ? fft::Lines<Real>{batch.sink.data, batch.sink.pitch, length_, length_}
                  : work_other_than(step.source.data);
    step.sink = {between};
    step.sink.transpose(parts_[i].length);
    step.inner = batch.inner * done;
    // What is done counts as part of the inner axis.
    step.sink.length = step.sink.points = length_ / done;
    if (i > 0) step.source.length = step.source.points = length_ / done;
    fft::Pass<Real> pass = step.pass(parts_[i], length_ / done / parts_[i].length);
    pass.roots = roots_;
    pass.root_step = done;
    submit<Real>(stream, pass);
    step.source = {between};
    done *= parts_[i].length;
  }
  step = {step.source, batch.sink, batch.outer, batch.inner};
  submit<Real>(stream, step.pass(parts_.back(), done));
}

// The first pass takes the columns in pairs, and keeps half of each one's spectrum. The second
// then finds the missing results as the mirror images of its upper half.
template <class Real>
void Transform<Real>::run_on_real_columns(Stream stream, const LineBatch<Real>& batch) const {
  const unsigned height = parts_[0].length;
  const unsigned width = parts_[1].length;
  const unsigned kept = height / 2 + 1;
  const unsigned pairs = divide_up(width, 2U);
  const Work work(stream, batch, kept * width);

  LineBatch<Real> first{batch.source, {work.lines()}, batch.outer, 1};
  first.source.points = height * pairs;
  first.source.spacing = width;
  first.source.pair_neighbours();
  first.sink.format = fft::Format::two_half_spectra;
  first.sink.transpose(2 * kept);
  first.sink.gap = kept;
  first.sink.points = height;
  first.sink.roots = roots_;
  submit<Real>(stream, first.pass(parts_[0], pairs));

  LineBatch<Real> second{{work.lines()}, batch.sink, batch.outer, 1};
  second.sink.format = fft::Format::half_spectrum;
  second.sink.points = length_;
  second.sink.spacing = height;
  submit<Real>(stream, second.pass(parts_[1], kept));
}

template class Transform<float>;
template class Transform<double>;

}  // namespace cuseal::engine
// NOLINTEND(misc-no-recursion)
