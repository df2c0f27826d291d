// NOLINTBEGIN(misc-no-recursion): a convolution is made of transforms, and the other way round.
#include "engine/fft/cyclic_convolution.hpp"

#include "engine/layouts.hpp"

#include <complex>

namespace cuseal::engine {

template <class Real>
CyclicConvolution<Real>::CyclicConvolution(Tables<Real>& tables, std::int64_t length)
    : length_(length) {
  using enum fft::Use;
  const fft::Planner& planner = planner_of<Real>(tables.stream());
  const fft::Capacity& capacity = planner.capacity();
  const bool may_split =
      length > (capacity.fewest_lines > 1 ? capacity.roomy_column : capacity.roomy_row);
  const fft::Split split = may_split ? planner.split_for_filter(length) : fft::Split();
  if (planner.cost_on_chip(length, filter, false) < split.cost) {
    whole_ = {tables.schedule(length, planner.stages(length, filter)),
              planner.cost_on_chip(length, filter, true) < fft::impossible,
              split.parts.empty() ? 1 : capacity.fewest_lines};
    if (whole_.fewest_lines == 1) return;
  }
  if (split.parts.empty()) return;
  columns_ = tables.schedule(split.parts[0], planner.stages(split.parts[0], staged));
  rows_ = tables.schedule(split.parts[1], planner.stages(split.parts[1], filter));
  roots_ = tables.roots(length, length);
}

template <class Real>
void CyclicConvolution<Real>::run(Stream stream, const Transform<Real>& transform,
                                  LineBatch<Real> batch, fft::Filter<Real> filter) const {
  // The way back is a forward transform between conjugates.
  batch.sink.scale /= static_cast<Real>(length_);
  batch.sink.given_sign = -batch.sink.given_sign;
  const bool fits = whole_.suits(batch);
  const bool takes_three = !fits && rows_.length > 0 && batch.inner == 1;
  const Buffer rearranged =
      takes_three ? transposed(stream, filter, batch.outer) : make_buffer(stream, 0, "");
  if (takes_three) filter.data = static_cast<const fft::Complex<Real>*>(rearranged.get());

  const std::int64_t at_once = fits ? points_on_chip_at_once : points_in_work_at_once(stream);
  batch.for_each_slab(length_, at_once, [&](const LineBatch<Real>& slab) {
    if (fits) {
      fft::Pass<Real> pass = slab.pass(whole_.schedule);
      pass.filter = filter;
      submit<Real>(stream, pass);
    } else {
      takes_three ? run_in_three_passes(stream, slab, filter)
                  : run_in_steps(stream, transform, slab, filter);
    }
    filter.skip(slab.outer);
  });
}

// Into the order in which the columns' pass leaves the frequencies.
template <class Real>
Buffer CyclicConvolution<Real>::transposed(Stream stream, const fft::Filter<Real>& filter,
                                           std::int64_t transforms) const {
  const std::int64_t count = filter.pitch == 0 ? 1 : transforms / filter.blocks.count;
  Buffer memory = make_buffer(stream, count * length_ * sizeof *filter.data, "a filter's spectrum");
  const auto tensor = [&](const void* data, const PerAxis& shape) {
    return tensor_of("filter", const_cast<void*>(data), stream.device(),
                     dtype_of<std::complex<Real>>(), shape);
  };
  copy_strided(stream,
               with_axes(tensor(filter.data, {count, rows_.length, columns_.length}), {0, 2, 1}),
               tensor(memory.get(), {count, columns_.length, rows_.length}));
  return memory;
}

template <class Real>
void CyclicConvolution<Real>::run_in_three_passes(Stream stream, const LineBatch<Real>& batch,
                                                  const fft::Filter<Real>& transposed) const {
  const Work work(stream, batch, length_);
  fft::Lines<Real> rows = work.lines();
  rows.transpose(rows_.length);
  const auto outer = static_cast<unsigned>(batch.outer);
  using Pass = fft::Pass<Real>;
  submit<Real>(stream,
               Pass{columns_, batch.source, {work.lines()}, outer, 1, rows_.length, roots_});
  submit<Real>(stream,
               Pass{rows_, {rows}, {rows}, outer, 1, columns_.length, roots_, 1, transposed});
  submit<Real>(stream, Pass{columns_, {work.lines()}, batch.sink, outer, 1, rows_.length});
}

template <class Real>
void CyclicConvolution<Real>::run_in_steps(Stream stream, const Transform<Real>& transform,
                                           const LineBatch<Real>& batch,
                                           const fft::Filter<Real>& filter) const {
  const Work work(stream, batch, length_);
  transform.run(stream, {batch.source, {work.lines()}, batch.outer, batch.inner});
  const fft::Sweep sweep{static_cast<unsigned>(batch.outer), length_, batch.inner};
  submit<Real>(stream,
               fft::SweepJob<Real>(fft::Multiply<Real>{sweep, work.lines().complexes(), filter}));
  transform.run(stream, {{work.lines()}, batch.sink, batch.outer, batch.inner});
}

template class CyclicConvolution<float>;
template class CyclicConvolution<double>;

}  // namespace cuseal::engine
// NOLINTEND(misc-no-recursion)
