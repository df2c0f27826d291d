// A tile of columns, one in each lane of a vector. It is compiled once for each instruction set.
#pragma once

#include "cpu/fft/fft.hpp"

namespace cuseal::cpu {

template <class Real, int Bytes>
struct VectorOf {
  // NOLINTNEXTLINE(modernize-use-using): an alias would drop the attribute.
  typedef Real Type __attribute__((vector_size(Bytes)));
};

template <class Real, int VectorBytes>
class FftTile {
 public:
  static constexpr unsigned lanes = VectorBytes / sizeof(Real);

  FftTile(const fft::Pass<Real>& pass, void* memory)
      : pass_(pass), schedule_(pass.schedule), points_(static_cast<Point*>(memory)) {}

  // Spare lanes repeat the last column.
  void transform(unsigned first, unsigned count) {
    locate(first, count);
    load();
    for (int stage = 0; stage < schedule_.count; ++stage) run_stage(stage, false);
    if (pass_.filter != nullptr) {
      for (unsigned k = 0; k < schedule_.length; ++k) {
        Point& point = points_[schedule_.places[k]];
        point = (point * pass_.filter[k]).conjugate();
      }
      for (int stage = schedule_.count; stage-- > 0;) run_stage(stage, true);
    }
    if (pass_.rest > 1) twiddle_for_the_rest();
    store(count);
  }

 private:
  using Vector = typename VectorOf<Real, VectorBytes>::Type;
  using Point = fft::Complex<Vector>;
  using Scalar = fft::Complex<Real>;

  void locate(unsigned first, unsigned count) {
    const unsigned width = pass_.rest * pass_.inner;
    for (unsigned lane = 0; lane < lanes; ++lane) {
      const unsigned column = first + (lane < count ? lane : count - 1);
      rests_[lane] = column % width / pass_.inner;
      from_[lane] = pass_.source_line(column / width, column % width);
      to_[lane] = pass_.sink_line(column / width, rests_[lane], column % width);
    }
  }

  // Calls `body` with each point of the signal, and its place.
  template <class Body>
  CUSEAL_INLINE void in_natural_order(const Body& body) {
    const auto [blocks, block_length, twiddles] = schedule_.stages[0];
    for (unsigned block = 0; block < blocks; ++block) {
      Point* const start = points_ + block * schedule_.block_pitch();
      for (unsigned i = 0; i < block_length; ++i) body(block * block_length + i, start[i]);
    }
  }

  template <class At>
  static CUSEAL_INLINE Point gathered(const At& at) {
    return [&]<unsigned... Lane>(std::integer_sequence<unsigned, Lane...>) CUSEAL_INLINE_LAMBDA {
      const std::array<Scalar, lanes> all{at(Lane)...};
      return Point{Vector{all[Lane].re...}, Vector{all[Lane].im...}};
    }(std::make_integer_sequence<unsigned, lanes>());
  }

  void load() {
    const fft::Source<Real> source = pass_.source;
    if (source.is_plain()) {
      const std::int64_t stride = from_[0].stride;
      std::array<const Scalar*, lanes> starts{};
      for (unsigned lane = 0; lane < lanes; ++lane)
        starts[lane] = source.complexes() + from_[lane].start;
      return in_natural_order([&](unsigned index, Point& point) CUSEAL_INLINE_LAMBDA {
        point = gathered([&](unsigned lane) CUSEAL_INLINE_LAMBDA {
                  return starts[lane][index * stride];
                }).scaled(Real{1}, source.sign);
      });
    }
    fft::with_format(source.format, [&](auto as) {
      in_natural_order([&](unsigned index, Point& point) {
        for (unsigned lane = 0; lane < lanes; ++lane) {
          const Scalar z = source.template load<as.value>(from_[lane], index);
          point.re[lane] = z.re;
          point.im[lane] = z.im;
        }
      });
    });
  }

  void run_stage(int number, bool is_way_back) {
    const fft::Stage<Real> stage = schedule_.stages[number];
    const unsigned pitch = schedule_.block_pitch();
    const unsigned stride = number == 0 ? pitch : stage.span;
    const unsigned blocks = number == 0 ? 1 : schedule_.stages[0].radix;
    const unsigned block_length = number == 0 ? 1 : schedule_.stages[0].span;
    fft::with_radix(stage.radix, [&](auto radix) {
      for (unsigned block = 0; block < blocks; ++block) {
        for (unsigned group = 0; group < block_length; group += radix * stage.span) {
          butterflies<radix.value>(points_ + block * pitch + group, stride, stage, is_way_back);
        }
      }
    });
  }

  template <int Radix>
  static void butterflies(Point* first, unsigned stride, fft::Stage<Real> stage, bool is_way_back) {
    for (unsigned index = 0; index < stage.span; ++index) {
      fft::Points<Vector, Radix> own;
      CUSEAL_UNROLL
      for (int k = 0; k < Radix; ++k) own[k] = first[index + k * std::size_t{stride}];
      if (index > 0 && is_way_back) fft::twiddle(own, stage.twiddles + index, stage.span);
      fft::Butterfly<Real>::run(own);
      if (index > 0 && !is_way_back) fft::twiddle(own, stage.twiddles + index, stage.span);
      CUSEAL_UNROLL
      for (int k = 0; k < Radix; ++k) first[index + k * std::size_t{stride}] = own[k];
    }
  }

  void twiddle_for_the_rest() {
    constexpr unsigned run = 16;
    const auto root = [&](unsigned k) {
      return gathered([&](unsigned lane) {
        return pass_.roots[k < schedule_.length ? k * rests_[lane] * pass_.root_step : 0];
      });
    };
    const Point once = root(1);
    const Point four_times = root(4);
    for (unsigned first = 0; first < schedule_.length; first += run) {
      const unsigned count = schedule_.length - first < run ? schedule_.length - first : run;
      fft::Points<Vector, run> own{};
      for (unsigned k = 0; k < count; ++k) own[k] = points_[schedule_.places[first + k]];
      fft::twiddle_by_powers(own, root(first), once, four_times);
      for (unsigned k = 0; k < count; ++k) points_[schedule_.places[first + k]] = own[k];
    }
  }

  [[nodiscard]] const Point& result(unsigned k) const {
    const unsigned block_length = schedule_.stages[0].span;
    if (pass_.filter == nullptr) return points_[schedule_.places[k]];
    return points_[k / block_length * schedule_.block_pitch() + k % block_length];
  }

  void store(unsigned count) {
    const fft::Sink<Real> sink = pass_.sink;
    if (sink.is_plain()) {
      const std::int64_t stride = to_[0].stride;
      std::array<Scalar*, lanes> starts{};
      for (unsigned lane = 0; lane < lanes; ++lane)
        starts[lane] = sink.complexes() + to_[lane].start;
      for (unsigned k = 0; k < schedule_.length; ++k) {
        const Point point = result(k).scaled(sink.scale, sink.scale * sink.sign * sink.given_sign);
        CUSEAL_UNROLL
        for (unsigned lane = 0; lane < lanes; ++lane)
          starts[lane][k * stride] = {point.re[lane], point.im[lane]};
      }
      return;
    }
    fft::with_format(sink.format, [&](auto as) {
      for (unsigned item = 0; item < sink.items(); ++item) {
        for (unsigned lane = 0; lane < count; ++lane) {
          sink.template store<as.value>(to_[lane], item, [&](unsigned k) {
            const Point& point = result(k);
            return Scalar{point.re[lane], point.im[lane]};
          });
        }
      }
    });
  }

  const fft::Pass<Real>& pass_;
  const fft::Schedule<Real>& schedule_;
  Point* points_;
  std::array<fft::Line, lanes> from_{};
  std::array<fft::Line, lanes> to_{};
  std::array<unsigned, lanes> rests_{};
};

template <class Real, int VectorBytes>
void transform_columns(const fft::Pass<Real>& pass, unsigned first, unsigned end, void* tile) {
  FftTile<Real, VectorBytes> worker(pass, tile);
  for (; first < end; first += worker.lanes)
    worker.transform(first, end - first < worker.lanes ? end - first : worker.lanes);
}

}  // namespace cuseal::cpu
