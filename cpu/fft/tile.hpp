// A tile of columns, one in each lane of a vector. It is compiled once for each instruction set.
#pragma once

#include "cpu/fft/fft.hpp"
#include "cpu/fft/lanes.hpp"

namespace cuseal::cpu {

template <class Real, int VectorBytes>
class FftTile {
 public:
  using Lanes = cpu::Lanes<Real, VectorBytes>;

  FftTile(const fft::Pass<Real>& pass, void* memory)
      : pass_(pass),
        schedule_(pass.schedule),
        points_(static_cast<Point*>(memory)),
        spare_(points_ + schedule_.footprint()) {}

  void transform(const Lanes& lanes) {
    load(lanes);
    for (int stage = 0; stage < schedule_.count; ++stage) run_stage(stage, false);
    if (pass_.filters()) {
      filter(lanes);
      for (int stage = schedule_.count; stage-- > 0;) run_stage(stage, true);
      // Closes the gaps between the blocks.
      const unsigned span = schedule_.stages[0].span;
      for (unsigned block = 1; block < schedule_.blocks && schedule_.block_pitch > span; ++block)
        std::copy_n(points_ + block * (span + 1), span, points_ + block * span);
    }
    if (pass_.twiddles()) twiddle_for_the_rest(lanes);
    lanes.store({points_, pass_.filters() ? nullptr : &schedule_});
  }

 private:
  using Vector = typename Lanes::Vector;
  using Point = typename Lanes::Point;

  void load(const Lanes& lanes) {
    const unsigned span = schedule_.stages[0].span;
    if (schedule_.block_pitch == span) return lanes.load(0, schedule_.length, points_);
    for (unsigned block = 0; block < schedule_.stages[0].radix; ++block)
      lanes.load(block * span, (block + 1) * span, points_ + block);
  }

  void filter(const Lanes& lanes) {
    std::array<const fft::Complex<Real>*, Lanes::count> starts{};
    for (unsigned lane = 0; lane < Lanes::count; ++lane)
      starts[lane] = pass_.filter.of(lanes.column(lane), schedule_.length);
    const bool is_shared = starts.front() == starts.back() && pass_.rest * pass_.filter.inner == 1;
    for (std::size_t k = 0; k < schedule_.length; ++k) {
      Point& point = points_[schedule_.places[k]];
      const auto address = [&](unsigned lane) CUSEAL_INLINE_LAMBDA {
        return starts[lane] + k * pass_.filter.inner;
      };
      if (is_shared) {
        fft::write(&point, (fft::read(&point) * *address(0)).conjugate());
      } else {
        fft::write(&point, (fft::read(&point) * Lanes::read(address)).conjugate());
      }
    }
  }

  void run_stage(int number, bool is_way_back) {
    const fft::Stage<Real> stage = schedule_.stages[number];
    const unsigned pitch = schedule_.block_pitch;
    const unsigned stride = number == 0 ? pitch : stage.span;
    const auto for_each_group = [&](const auto& body) {
      const unsigned blocks = number == 0 ? 1 : schedule_.blocks;
      const unsigned block_length = number == 0 ? 1 : schedule_.stages[0].span;
      for (unsigned block = 0; block < blocks; ++block) {
        for (unsigned group = 0; group < block_length; group += stage.radix * stage.span)
          body(block * pitch + group);
      }
    };
    if (stage.has_matrix()) {
      for_each_group([&](unsigned first) { multiply_by_matrix(first, stride, stage); });
      return std::swap(points_, spare_);
    }
    fft::with_radix<fft::radices_of_kernel(false, false)>(stage.radix, [&](auto radix) {
      for_each_group([&](unsigned first) {
        butterflies<radix.value>(points_ + first, stride, stage, is_way_back);
      });
    });
  }

  template <int Radix>
  static void butterflies(Point* first, unsigned stride, fft::Stage<Real> stage, bool is_way_back) {
    for (unsigned index = 0; index < stage.span; ++index) {
      fft::Points<Vector, Radix> own;
      CUSEAL_UNROLL
      for (int k = 0; k < Radix; ++k) own[k] = fft::read(first + index + k * std::size_t{stride});
      if (index > 0 && is_way_back) fft::twiddle(own, stage.twiddles + index, stage.span);
      fft::Butterfly<Real>::run(own);
      if (index > 0 && !is_way_back) fft::twiddle(own, stage.twiddles + index, stage.span);
      CUSEAL_UNROLL
      for (int k = 0; k < Radix; ++k) fft::write(first + index + k * std::size_t{stride}, own[k]);
    }
  }

  void multiply_by_matrix(unsigned start, unsigned stride, fft::Stage<Real> stage) {
    constexpr int group = 2;  // As many as sixteen registers hold.
    for (unsigned index = 0; index < stage.span; ++index) {
      const Point* const from = points_ + start + index;
      Point* const to = spare_ + start + index;
      for (unsigned first = 0; first < stage.radix / 2; first += group) {
        const auto at = [&](std::size_t n)
                            CUSEAL_INLINE_LAMBDA { return fft::read(from + n * stride); };
        fft::MatrixProduct<Real, Vector, group>(stage.radix, stage.matrix, first, at)
            .for_each([&](std::size_t k, Point z) CUSEAL_INLINE_LAMBDA {
              if (index > 0) z = z * stage.twiddles[k * stage.span + index];
              fft::write(to + k * stride, z);
            });
      }
    }
  }

  void twiddle_for_the_rest(const Lanes& lanes) {
    constexpr unsigned run = 16;
    const auto root = [&](unsigned k) CUSEAL_INLINE_LAMBDA {
      return lanes.roots_of(pass_.roots, k < schedule_.length ? k * pass_.root_step : 0);
    };
    fft::Points<Vector, run> steps;
    for (unsigned k = 0; k < run; ++k) fft::write(&steps[k], root(k));
    for (unsigned first = 0; first < schedule_.length; first += run) {
      const Point base = root(first);
      for (unsigned k = first; k < std::min(first + run, schedule_.length); ++k) {
        Point* const point = points_ + (pass_.filters() ? k : schedule_.places[k]);
        fft::write(point, fft::read(point) * (base * fft::read(&steps[k - first])));
      }
    }
  }

  const fft::Pass<Real>& pass_;
  const fft::Schedule<Real>& schedule_;
  Point* points_;
  Point* spare_;
};

template <class Real, int VectorBytes>
void transform_columns(const fft::Pass<Real>& pass, unsigned first, unsigned end, void* tile) {
  using Tile = FftTile<Real, VectorBytes>;
  Tile worker(pass, tile);
  typename Tile::Lanes lanes(pass, first, end);
  do {
    worker.transform(lanes);
  } while (lanes.advance());
}

}  // namespace cuseal::cpu
