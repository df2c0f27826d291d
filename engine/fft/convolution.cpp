#include "engine/fft/convolution.hpp"

#include "engine/fft/plan_cache.hpp"

#include <complex>

namespace cuseal::engine {
namespace {

template <class Real>
class Convolver {
 public:
  explicit Convolver(Stream stream) : stream_(stream), planner_(planner_of<Real>(stream)) {}

  [[nodiscard]] std::int64_t block_length(const ConvolutionWindow& window, std::int64_t lines,
                                          bool is_real, bool is_column) const {
    if (window.is_circular) return window.length;
    return planner_.block_length(
        {window.count, window.taps, window.whole(), lines, is_real, is_column});
  }

  void filter(const ConvolutionWindow& window, const FftCall& call, std::int64_t points,
              fft::Filter<Real> filter) const {
    LineBatch<Real> batch{{lines_of<Real>(call.in, call.inner, points, window.length)},
                          {lines_of<Real>(call.out, call.inner, points, window.count)},
                          call.outer,
                          static_cast<unsigned>(call.inner)};
    batch.sink.origin = -window.first;
    if (points < window.whole()) cut_into_blocks(window, batch);
    filter.blocks = batch.source.blocks;
    with_plan(false, points,
              [&](const PlanOf<Real>& plan) { plan.convolve(stream_, batch, filter); });
  }

  void convolve(std::span<const ConvolutionWindow> windows, Signals in, Signals taps,
                Signals out) const {
    const ConvolutionWindow& front = windows.front();
    const std::vector<Axis> later = later_axes(windows.subspan(1), out.is_real);
    Spectra signals = forward(later, in, in.count * front.length, &ConvolutionWindow::length);
    const Spectra rows = forward(later, taps, taps.count * front.taps, &ConvolutionWindow::taps);
    const std::int64_t inner = signals.inner;

    const std::int64_t points =
        block_length(front, in.count / taps.count, out.is_real && later.empty(), inner > 1);
    const Buffer spectrum = allocate_points(taps.count * points * inner);
    transform(
        false, points,
        {{rows.data, rows.is_real, front.taps}, {spectrum.get(), false, points}, taps.count, inner},
        false);

    Buffer filtered = allocate_points(later.empty() ? 0 : out.count * front.count * inner);
    const FftArray result = later.empty() ? FftArray{out.data, out.is_real, front.count}
                                          : FftArray{filtered.get(), false, front.count};
    filter(front, {{signals.data, signals.is_real, front.length}, result, in.count, inner}, points,
           {static_cast<const fft::Complex<Real>*>(spectrum.get()),
            taps.count == 1 ? 0 : points * inner, static_cast<unsigned>(inner)});
    signals.memory.reset();
    inverse(later, std::move(filtered), out.count * front.count, inner, out);
  }

 private:
  // One that is transformed whole.
  struct Axis {
    ConvolutionWindow window;
    std::int64_t points;
    bool is_real;

    [[nodiscard]] std::int64_t frequencies() const { return is_real ? points / 2 + 1 : points; }
  };

  struct Spectra {
    Buffer memory;
    void* data;
    bool is_real;
    std::int64_t inner;
  };

  // Each block starts with the taps' reach into the one before, whose results are dropped.
  static void cut_into_blocks(const ConvolutionWindow& window, LineBatch<Real>& batch) {
    const std::int64_t reach = window.taps - 1;
    std::int64_t hop = batch.source.points - reach;
    if (batch.sink.format == fft::Format::reals) {
      batch.source.gap = batch.sink.gap = hop;
      hop *= 2;
    }
    batch.source.blocks = batch.sink.blocks = {static_cast<unsigned>(divide_up(window.count, hop)),
                                               static_cast<unsigned>(hop)};
    batch.source.origin = window.first - reach;
    batch.sink.origin = -reach;
    batch.sink.first = reach;
    batch.outer *= batch.source.blocks.count;
  }

  [[nodiscard]] std::vector<Axis> later_axes(std::span<const ConvolutionWindow> windows,
                                             bool is_real) const {
    std::vector<Axis> axes;
    for (const ConvolutionWindow& window : windows) {
      const bool has_reals = is_real && &window == &windows.back();
      const std::int64_t pair = has_reals ? 2 : 1;
      const std::int64_t fast = pair * planner_.fast_length(divide_up(window.whole(), pair));
      axes.push_back({window, window.is_circular ? window.length : fast, has_reals});
    }
    return axes;
  }

  [[nodiscard]] Spectra forward(const std::vector<Axis>& axes, Signals given, std::int64_t outer,
                                std::int64_t ConvolutionWindow::* extent) const {
    for (const Axis& axis : axes) outer *= axis.window.*extent;
    Spectra latest{allocate_points(0), given.data, given.is_real, 1};
    for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
      outer /= axis->window.*extent;
      const std::int64_t inner = latest.inner * axis->frequencies();
      if (inner > 1 << 30)
        throw Error(CUSEAL_UNSUPPORTED,
                    "the convolved axes after the first may have at most 2^30 points");
      Buffer next = allocate_points(outer * inner);
      void* const data = next.get();
      transform(axis->is_real, axis->points,
                {{latest.data, latest.is_real, axis->window.*extent},
                 {data, false, axis->frequencies()},
                 outer,
                 latest.inner},
                false);
      latest = {std::move(next), data, false, inner};
    }
    return latest;
  }

  void inverse(const std::vector<Axis>& axes, Buffer latest, std::int64_t outer, std::int64_t inner,
               Signals out) const {
    for (const Axis& axis : axes) {
      const bool is_last = &axis == &axes.back();
      inner /= axis.frequencies();
      Buffer next = allocate_points(is_last ? 0 : outer * axis.window.count * inner);
      transform(
          axis.is_real, axis.points,
          {{latest.get(), false, axis.frequencies()},
           {is_last ? out.data : next.get(), axis.is_real, axis.window.count, axis.window.first},
           outer,
           inner},
          true);
      latest = std::move(next);
      outer *= axis.window.count;
    }
  }

  void transform(bool is_real, std::int64_t points, const FftCall& call, bool is_inverse) const {
    with_plan(is_real, points, [&](const PlanOf<Real>& plan) {
      plan.transform(stream_, call, is_inverse, is_inverse ? 1 / static_cast<double>(points) : 1);
    });
  }

  template <class Body>
  void with_plan(bool is_real, std::int64_t points, const Body& body) const {
    const auto plan = cached_plan(
        stream_, is_real ? dtype_of<Real>() : dtype_of<std::complex<Real>>(), {&points, 1});
    plan->constants.use(stream_, [&] { body(std::get<PlanOf<Real>>(plan->of_precision)); });
  }

  [[nodiscard]] Buffer allocate_points(std::int64_t count) const {
    return make_buffer(stream_, count * sizeof(fft::Complex<Real>), "a convolution's work");
  }

  Stream stream_;
  const fft::Planner& planner_;
};

template <class Body>
auto with_precision(cuseal_dtype complex, const Body& body) {
  return complex.bits == 64 ? body(float{}) : body(double{});
}

}  // namespace

std::int64_t filter_length(Stream stream, cuseal_dtype complex, const ConvolutionWindow& window,
                           bool is_real, std::int64_t rows) {
  return with_precision(complex, [&]<class Real>(Real) {
    return Convolver<Real>(stream).block_length(window, rows, is_real, false);
  });
}

void filter_rows(Stream stream, cuseal_dtype complex, const ConvolutionWindow& window,
                 const void* spectrum, std::int64_t points, Signals in, Signals out) {
  with_precision(complex, [&]<class Real>(Real) {
    Convolver<Real>(stream).filter(
        window,
        {{in.data, in.is_real, window.length}, {out.data, out.is_real, window.count}, in.count, 1},
        points, {static_cast<const fft::Complex<Real>*>(spectrum)});
  });
}

void convolve(Stream stream, cuseal_dtype complex, std::span<const ConvolutionWindow> windows,
              Signals in, Signals taps, Signals out) {
  with_precision(
      complex, [&]<class Real>(Real) { Convolver<Real>(stream).convolve(windows, in, taps, out); });
}

}  // namespace cuseal::engine
