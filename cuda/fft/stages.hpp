// A thread's butterflies in one stage of a tile.
#pragma once

#include "cuda/fft/tile.hpp"

#include <algorithm>

namespace cuseal::cuda {

template <class Real, bool IsWide, bool Filters>
struct StageRunner : TileThread<Real> {
  using Point = fft::Complex<Real>;
  using Step = cuda::Step<Real>;
  using TileThread<Real>::tile, TileThread<Real>::points, TileThread<Real>::thread,
      TileThread<Real>::threads;

  CUSEAL_INLINE void run(const Step& step) const {
    if constexpr (!Filters) {
      if (step.has_matrix()) return multiply_by_matrix(step);
    }
    fft::with_radix<fft::radices_of_kernel(IsWide, Filters) | primes>(step.radix, [&](auto radix) {
      CUSEAL_KEEP_ROLLED
      for (unsigned number = thread; number < step.count; number += threads)
        butterfly<radix.value>(step, number);
    });
  }

 private:
  static constexpr fft::RadixSet primes =
      Filters ? 0 : fft::unrolled_primes(IsWide, sizeof(Real) == 8);

  // A butterfly's column, the index of its first point or of its twiddle, and its place in the
  // tile.
  struct Spot {
    unsigned column;
    unsigned index;
    unsigned place;
  };

  [[nodiscard]] CUSEAL_INLINE Spot locate(const Step& step, unsigned number) const {
    if (step.does(Step::is_first | Step::is_in_order)) {
      const auto [column, index] = step.spread(number);
      const unsigned place = step.does(Step::is_first) ? index : tile.pass.schedule.places[index];
      return {column, index, column * tile.column_pitch + place};
    }
    // Neighbouring threads take the same butterfly of different blocks, and so the same twiddles.
    const auto [later, first] = tile.by_first(number);
    const auto [within, second] = tile.by_second(later);
    const unsigned column = tile.columns_go_first ? first : second;
    const unsigned block = tile.columns_go_first ? second : first;
    const auto [group, index] = step.spread.fastest(within);
    return {column, index,
            column * tile.column_pitch + block * tile.pass.schedule.block_pitch +
                group * step.radix * step.span + index};
  }

  // Of a butterfly's first point, in plain lines.
  [[nodiscard]] CUSEAL_INLINE std::int64_t offset_of(const fft::Lines<Real>& lines,
                                                     PlainLayout layout, Spot spot) const {
    if (tile.has_rows) {
      const unsigned row = std::min(this->first_column + spot.column, tile.last_column);
      return static_cast<std::int64_t>(std::uint64_t{row} * static_cast<unsigned>(lines.pitch) +
                                       spot.index);
    }
    const fft::Column column = this->find(spot.column);
    return column.outer * lines.pitch + column.inner_index +
           static_cast<std::int64_t>(std::uint64_t{column.rest_index} * layout.rest_step +
                                     std::uint64_t{spot.index} * layout.stride);
  }

  template <std::size_t Radix>
  static CUSEAL_INLINE void scale(std::array<Point, Radix>& own, Real of_re, Real of_im) {
    if (of_re == 1 && of_im == 1) return;
    CUSEAL_UNROLL
    for (Point& z : own) z = z.scaled(of_re, of_im);
  }

  template <int Radix>
  CUSEAL_INLINE void butterfly(const Step& step, unsigned number) const {
    const Spot spot = locate(step, number);
    fft::Points<Real, Radix> own;
    if (step.does(Step::loads)) {
      load(step, spot, own);
    } else {
      CUSEAL_UNROLL
      for (int k = 0; k < Radix; ++k) own[k] = fft::read(points + spot.place + k * step.stride);
    }

    if constexpr (fft::contains(primes, Radix)) {
      using Twiddles = fft::Twiddles<Real, Radix>;
      const Twiddles twiddles = step.does(Step::twiddles_after)
                                    ? Twiddles(step.twiddles + spot.index, step.span)
                                    : Twiddles();
      const Outlet outlet = outlet_of(step, spot);
      fft::Butterfly<Real>::of_odd_prime(
          own, [&](int k, Point z) { outlet.put(k, twiddles.turn(k, z)); });
    } else {
      transform_and_give(step, spot, own);
    }
  }

  template <std::size_t Radix>
  CUSEAL_INLINE void transform_and_give(const Step& step, Spot spot,
                                        std::array<Point, Radix>& own) const {
    if (Filters && step.does(Step::twiddles_before))
      fft::twiddle(own, step.twiddles + spot.index, step.span);
    // A loop, so that the butterfly is compiled once.
    CUSEAL_KEEP_ROLLED
    for (bool filters = Filters && step.does(Step::filters);; filters = false) {
      fft::Butterfly<Real>::run(own);
      if (!filters) break;
      filter(step, spot, own);
    }
    if constexpr (!Filters && fft::can_halve(Radix)) {
      if (step.does(Step::halves)) return keep<Radix / 2 + 1>(step, spot, own);
    }
    if (!step.does(Step::stores)) return keep<Radix>(step, spot, own);
    if (this->exists(spot.column)) store(step, spot, own);
  }

  template <int Count, std::size_t Radix>
  CUSEAL_INLINE void keep(const Step& step, Spot spot, std::array<Point, Radix>& own) const {
    if (step.does(Step::twiddles_after))
      fft::twiddle<Count>(own, step.twiddles + spot.index, step.span);
    CUSEAL_UNROLL
    for (int k = 0; k < Count; ++k) fft::write(points + spot.place + k * step.stride, own[k]);
  }

  template <std::size_t Radix>
  CUSEAL_INLINE void filter(const Step& step, Spot spot, std::array<Point, Radix>& own) const {
    const fft::Filter<Real>& filter = tile.pass.filter;
    const Point* from = filter.of(this->find(spot.column), tile.pass.schedule.length) +
                        std::uint64_t{spot.index} * filter.inner;
    CUSEAL_UNROLL
    for (unsigned k = 0; k < Radix; ++k)
      own[k] =
          (own[k] * fft::read(from + k * std::size_t{step.per_column * filter.inner})).conjugate();
  }

  template <std::size_t Radix>
  CUSEAL_INLINE void load(const Step& step, Spot spot, std::array<Point, Radix>& own) const {
    const fft::Source<Real>& source = tile.pass.source;
    if constexpr (reaches_any_lines(Filters, Radix)) {
      if (!tile.is_source_plain) return load_any(step, this->find(spot.column), spot.index, own);
    }
    const std::int64_t offset = offset_of(source, tile.source, spot);
    const std::size_t stride = step.per_column * tile.source.stride;
    if constexpr (!Filters && fft::can_halve(Radix)) {
      if (step.does(Step::halves)) {
        CUSEAL_UNROLL
        for (unsigned k = 0; k < Radix; ++k) own[k] = {source.reals()[offset + k * stride], 0};
        return;
      }
    }
    CUSEAL_UNROLL
    for (unsigned k = 0; k < Radix; ++k)
      own[k] = fft::read(source.complexes() + offset + k * stride);
    scale(own, 1, source.sign);
  }

  // The indices of a line that are in memory, for elements that follow each other.
  struct Window {
    CUSEAL_INLINE Window(const fft::Lines<Real>& lines, int first_element, int first_point) {
      const int end =
          std::min<std::int64_t>(lines.points, std::int64_t{lines.length} - first_element);
      first = std::max(first_point, -first_element);
      count = std::max(end - first, 0);
    }
    [[nodiscard]] CUSEAL_INLINE bool has(unsigned index) const { return index - first < count; }

    int first;
    unsigned count;
  };

  // Gives each point, or each part of it, with whether it is in memory and its address.
  template <std::size_t Radix, class OfComplex, class OfReals>
  CUSEAL_INLINE void for_each_address(const Step& step, const fft::Lines<Real>& lines,
                                      fft::Column column, unsigned index, unsigned first_point,
                                      std::array<Point, Radix>& own, const OfComplex& of_complex,
                                      const OfReals& of_reals) const {
    const fft::Line line = lines.line(column);
    const int element = static_cast<int>(line.first_element);
    const std::int64_t offset =
        line.start + std::int64_t{element + static_cast<int>(index)} * line.stride;
    const std::size_t stride = step.per_column * line.stride;
    const Window window(lines, element, first_point);
    if (lines.format == fft::Format::complex) {
      Point* const address = lines.complexes() + offset;
      CUSEAL_UNROLL
      for (unsigned k = 0; k < Radix; ++k, index += step.per_column)
        of_complex(own[k], window.has(index), address + k * stride);
    } else {
      const bool has_second = lines.gap != lines.no_second;
      const Window second(lines, has_second ? element + lines.gap : lines.length, first_point);
      Real* const address = lines.reals() + offset;
      CUSEAL_UNROLL
      for (unsigned k = 0; k < Radix; ++k, index += step.per_column) {
        of_reals(own[k].re, window.has(index), address + k * stride);
        of_reals(own[k].im, second.has(index), address + lines.gap + k * stride);
      }
    }
  }

  template <std::size_t Radix>
  static CUSEAL_INLINE void weigh(const Step& step, const fft::Lines<Real>& lines, unsigned index,
                                  std::array<Point, Radix>& own) {
    if (lines.weights == nullptr) return;
    // A padded length is at least half as long again, so the points beyond count for nothing.
    CUSEAL_UNROLL
    for (unsigned k = 0; k < Radix * 3 / 4; ++k, index += step.per_column)
      own[k] = own[k] * fft::read(lines.weights + std::min(index, lines.points - 1));
  }

  template <std::size_t Radix>
  CUSEAL_INLINE void load_any(const Step& step, fft::Column column, unsigned index,
                              std::array<Point, Radix>& own) const {
    const fft::Source<Real>& source = tile.pass.source;
    for_each_address(
        step, source, column, index, 0, own,
        [](Point& z, bool exists, const Point* from) { z = exists ? fft::read(from) : Point{}; },
        [](Real& part, bool exists, const Real* from) { part = exists ? *from : 0; });
    scale(own, 1, source.sign);
    weigh(step, source, index, own);
  }

  template <std::size_t Radix>
  CUSEAL_INLINE void store(const Step& step, Spot spot, std::array<Point, Radix>& own) const {
    const fft::Pass<Real>& pass = tile.pass;
    if constexpr (reaches_any_lines(Filters, Radix)) {
      if (!tile.is_sink_plain) return store_any(step, this->find(spot.column), spot.index, own);
    }
    if constexpr (!Filters || reaches_any_lines(Filters, Radix)) {
      if (pass.twiddles()) {
        const unsigned power = this->find(spot.column).rest_index * pass.root_step;
        const unsigned once = Radix > 1 ? power * step.per_column : 0;
        fft::twiddle_by_powers(own, pass.roots[power * spot.index], pass.roots[once],
                               pass.roots[Radix > 4 ? 4 * once : 0]);
      }
    }
    scale(own, pass.sink.scale, pass.sink.scale * pass.sink.given_sign * pass.sink.sign);
    Point* const to = pass.sink.complexes() + offset_of(pass.sink, tile.sink, spot);
    CUSEAL_UNROLL
    for (unsigned k = 0; k < Radix; ++k)
      fft::write(to + k * std::size_t{step.per_column * tile.sink.stride}, own[k]);
  }

  template <std::size_t Radix>
  CUSEAL_INLINE void store_any(const Step& step, fft::Column column, unsigned index,
                               std::array<Point, Radix>& own) const {
    const fft::Sink<Real>& sink = tile.pass.sink;
    CUSEAL_UNROLL
    for (Point& z : own) z = z.scaled(sink.scale, sink.scale * sink.given_sign);
    weigh(step, sink, index, own);
    scale(own, 1, sink.sign);
    for_each_address(
        step, sink, column, index, sink.first, own,
        [](Point z, bool exists, Point* to) {
          if (exists) fft::write(to, z);
        },
        [](Real part, bool exists, Real* to) {
          if (exists) *to = part;
        });
  }

  // A large prime's results leave one by one, since the registers cannot hold them all.
  struct Outlet {
    Point* to;
    unsigned stride;
    unsigned kept;
    Real of_re;
    Real of_im;

    CUSEAL_INLINE void put(unsigned k, Point z) const {
      z = z.scaled(of_re, of_im);
      if (k < kept) fft::write(to + std::size_t{k} * stride, z);
    }
  };

  [[nodiscard]] CUSEAL_INLINE Outlet outlet_of(const Step& step, Spot spot) const {
    const fft::Sink<Real>& sink = tile.pass.sink;
    if (!step.does(Step::stores))
      return {points + step.to + spot.place, step.stride,
              step.does(Step::halves) ? step.radix / 2 + 1 : step.radix, 1, 1};
    return {sink.complexes() + offset_of(sink, tile.sink, spot), step.per_column * tile.sink.stride,
            this->exists(spot.column) ? step.radix : 0, sink.scale,
            sink.scale * sink.given_sign * sink.sign};
  }

  // The threads of a warp take the same group of results, and so the same entries of the matrix.
  CUSEAL_INLINE void multiply_by_matrix(const Step& step) const {
    constexpr int group = matrix_group<Real>(IsWide);
    CUSEAL_KEEP_ROLLED
    for (unsigned number = thread, first = 0;; number += threads) {
      for (; number >= step.count; number -= step.count) first += group;
      if (first >= step.radix / 2) return;
      const Spot spot = locate(step, number);
      const Point* const from = points + step.from + spot.place;
      const fft::MatrixProduct<Real, Real, group> product(
          step.radix, step.matrix, first,
          [&](unsigned n) { return fft::read(from + n * step.stride); });
      const Outlet outlet = outlet_of(step, spot);
      product.for_each([&](unsigned k, Point z) {
        if (step.does(Step::twiddles_after))
          z = z * fft::read_table(step.twiddles + (k * step.span + spot.index));
        outlet.put(k, z);
      });
    }
  }
};

}  // namespace cuseal::cuda
