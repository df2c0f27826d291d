// Moves the points of several lines to and from the lanes of vectors.
#pragma once

#include "core/fft/jobs.hpp"
#include "cpu/vector.hpp"

#include <algorithm>

namespace cuseal::cpu {

template <class Real, int VectorBytes>
class Lanes {
 public:
  static constexpr unsigned count = VectorBytes / sizeof(Real);
  using Vector = typename cpu::Vector<Real, VectorBytes>::Lanes;
  using Point = fft::Complex<Vector>;
  using Scalar = fft::Complex<Real>;

  // Where a tile has its results.
  struct Results {
    const Point* points;
    const fft::Schedule<Real>* schedule;  // NULL if they are in order.

    CUSEAL_INLINE Point operator[](unsigned k) const {
      if (schedule == nullptr) return fft::read(points + k);
      return schedule->result(points, k);
    }
  };

  Lanes(const fft::Pass<Real>& pass, unsigned first, unsigned end)
      : pass_(pass), first_(first), end_(end) {
    locate();
  }

  // To the next columns, if there are any.
  bool advance() {
    first_ += count;
    if (first_ >= end_) return false;
    const bool has_rows = pass_.rest * pass_.inner == 1 && pass_.source.blocks.count == 1;
    if (has_rows && first_ + count <= end_) {
      for (fft::Column& column : columns_) column.outer += count;
      from_.shift(count * pass_.source.pitch);
      to_.shift(count * pass_.sink.pitch);
    } else {
      locate();
    }
    return true;
  }

  [[nodiscard]] const fft::Column& column(unsigned lane) const { return columns_[lane]; }

  // Two floats move as one double.
  template <class Address>
  static CUSEAL_INLINE Point read(const Address& address) {
    return [&]<int... Lane>(std::integer_sequence<int, Lane...>) CUSEAL_INLINE_LAMBDA {
      if constexpr (sizeof(Real) == 8) {
        return Point{Vector{address(Lane)->re...}, Vector{address(Lane)->im...}};
      } else {
        const Shuffled low{pairs_of(address, 0, every_pair)};
        const Shuffled high{pairs_of(address, 2, every_pair)};
        return Point{low.template shuffled<real_part_of(Lane)...>(high).lanes,
                     low.template shuffled<(real_part_of(Lane) + 1)...>(high).lanes};
      }
    }(every_lane);
  }

  // To the power of each lane's rest index times `factor`.
  [[nodiscard]] CUSEAL_INLINE Point roots_of(fft::Roots<Real> roots, unsigned factor) const {
    const auto power = [&](unsigned lane)
                           CUSEAL_INLINE_LAMBDA { return columns_[lane].rest_index * factor; };
    return read([&](unsigned lane)
                    CUSEAL_INLINE_LAMBDA { return roots.low + power(lane) % roots.low_count; }) *
           read([&](unsigned lane)
                    CUSEAL_INLINE_LAMBDA { return roots.high + power(lane) / roots.low_count; });
  }

  // Points `first` to `end`, each to its own index.
  [[gnu::noinline]] void load(unsigned first, unsigned end, Point* to) const {
    const fft::Source<Real>& source = pass_.source;
    const unsigned low = std::clamp(from_.first, first, end);
    const unsigned high = std::clamp(from_.end, low, end);
    const unsigned in_memory = std::clamp(from_.last, high, end);
    load_checked(first, low, to);
    load_inside(low, high, to);
    load_checked(high, in_memory, to);
    for (unsigned i = in_memory; i < end; ++i) fft::write(to + i, Point{});
    if (source.sign == 1 && source.weights == nullptr) return;
    for (unsigned i = first; i < in_memory; ++i) {
      Point z = fft::read(to + i).scaled(Real{1}, source.sign);
      if (source.weights != nullptr) z = z * weights_of(source, from_, i);
      fft::write(to + i, z);
    }
  }

  [[gnu::noinline]] void store(Results results) const {
    using enum fft::Format;
    const fft::Sink<Real> sink = pass_.sink;
    const auto finished = [&](unsigned index) CUSEAL_INLINE_LAMBDA {
      const Point z = results[index];
      if (sink.weights == nullptr)
        return z.scaled(sink.scale, sink.scale * sink.given_sign * sink.sign);
      return (z.scaled(sink.scale, sink.scale * sink.given_sign) * weights_of(sink, to_, index))
          .scaled(Real{1}, sink.sign);
    };
    const unsigned first = sink.first_item(pass_.rest);
    const unsigned end = sink.end_item(pass_.schedule.length, pass_.rest);
    if (sink.format == spectrum_of_pairs || sink.format == two_half_spectra)
      return store_parted(sink, end, finished);

    const unsigned low = std::clamp(to_.first, first, end);
    const unsigned high = std::clamp(to_.end, low, end);
    const auto store_checked = [&](unsigned from, unsigned until) {
      fft::with_format_among<complex, reals, half_spectrum>(sink.format, [&](auto as) {
        for (unsigned i = from; i < until; ++i) {
          const Point z = finished(i);
          for (unsigned lane = 0; lane < count; ++lane)
            sink.template put<as.value>(to_.lines[lane], i, {z.re[lane], z.im[lane]});
        }
      });
    };
    store_checked(first, low);
    if (sink.format == reals) {
      const Grid<Real> grid = to_.grid(sink.reals());
      for (unsigned i = low; i < high; ++i) {
        const Point z = finished(i);
        CUSEAL_UNROLL
        for (unsigned lane = 0; lane < count; ++lane) *grid(lane, i) = z.re[lane];
        if (to_.second == 0) continue;
        CUSEAL_UNROLL
        for (unsigned lane = 0; lane < count; ++lane) grid(lane, i)[to_.second] = z.im[lane];
      }
    } else {
      const Grid<Scalar> grid = to_.grid(sink.complexes());
      for (unsigned i = low; i < high; ++i) write(finished(i), grid, i);
    }
    store_checked(high, end);
  }

 private:
  using Shuffled = cpu::Vector<Real, VectorBytes>;
  using Pairs = typename cpu::Vector<double, VectorBytes>::Lanes;
  typedef double Pair __attribute__((may_alias, aligned(4)));  // NOLINT(modernize-use-using)
  static constexpr auto every_lane = std::make_integer_sequence<int, count>();
  static constexpr auto every_pair = std::make_integer_sequence<int, count / 2>();

  // The addresses of the lanes' elements.
  template <class Element>
  struct Grid {
    std::array<Element*, count> starts;
    std::int64_t stride;
    const Element* ahead;
    std::int64_t ahead_stride;

    CUSEAL_INLINE Element* operator()(unsigned lane, unsigned index) const {
      return starts[lane] + index * stride;
    }
    // The processor would not foresee the next tile's columns, or its short rows.
    CUSEAL_INLINE void prefetch(unsigned index) const {
      __builtin_prefetch(ahead + index * ahead_stride);
    }
  };

  // The lanes' lines. From `first` to `end` all have their points in memory, and from `last` none.
  struct Side {
    void locate(const fft::Lines<Real>& of, const std::array<fft::Column, count>& columns,
                unsigned first_point) {
      const auto steps_to = [](std::int64_t distance, unsigned step) {
        return distance > 0 ? (static_cast<unsigned>(distance) - 1) / step + 1 : 0;
      };
      const std::int64_t gap = of.gap == of.no_second ? 0 : of.gap;
      std::int64_t lowest = INT32_MAX;
      std::int64_t highest = INT32_MIN;
      std::int64_t last_point = 0;
      for (unsigned lane = 0; lane < count; ++lane) {
        lines[lane] = of.line(columns[lane]);
        lowest = std::min(lowest, element_of(lane));
        highest = std::max(highest, element_of(lane) + gap);
        last_point = std::max<std::int64_t>(last_point, lines[lane].first_point);
      }
      const fft::Line& line = lines[0];
      second = gap * line.stride;
      first = std::max(steps_to(-lowest, line.spacing), steps_to(first_point, line.rest));
      end = std::min(steps_to(of.length - highest, line.spacing),
                     steps_to(of.points - last_point, line.rest));
      last = steps_to(of.points, line.rest);
    }

    void shift(std::int64_t elements) {
      for (fft::Line& line : lines) line.start += elements;
    }

    [[nodiscard]] CUSEAL_INLINE std::int64_t element_of(unsigned lane) const {
      return static_cast<int>(lines[lane].first_element);
    }

    template <class Element>
    [[nodiscard]] CUSEAL_INLINE Grid<Element> grid(Element* data) const {
      Grid<Element> made;  // NOLINT(*-member-init)
      CUSEAL_UNROLL
      for (unsigned lane = 0; lane < count; ++lane)
        made.starts[lane] = data + lines[lane].start + element_of(lane) * lines[0].stride;
      made.stride = std::int64_t{lines[0].spacing} * lines[0].stride;
      const std::int64_t apart = made.starts[count - 1] - made.starts[count - 2];
      const bool has_short_rows = made.stride == 1 && apart < 512;
      made.ahead = made.starts[count - 1] + (has_short_rows ? apart : count);
      made.ahead_stride = has_short_rows ? count : made.stride;
      return made;
    }

    std::array<fft::Line, count> lines;
    std::int64_t second;  // From a point's first real element, or 0.
    unsigned first;
    unsigned end;
    unsigned last;
  };

  // Shuffles stay within 16 bytes, so each of those gets two of its own four lanes.
  template <class Address, int... Slot>
  static CUSEAL_INLINE Vector pairs_of(const Address& address, unsigned first,
                                       std::integer_sequence<int, Slot...> /*slots*/) {
    return reinterpret_cast<Vector>(
        Pairs{*reinterpret_cast<const Pair*>(address(Slot / 2 * 4 + first + Slot % 2))...});
  }
  static constexpr int real_part_of(int lane) {
    return lane / 2 % 2 * count + lane / 4 * 4 + lane % 2 * 2;
  }
  static constexpr int part_in_pairs(int slot) {
    return slot % 2 * count + slot / 4 * 4 + slot / 2 % 2;
  }

  static CUSEAL_INLINE void write(Point point, const Grid<Scalar>& grid, unsigned index) {
    grid.prefetch(index);
    [&]<int... Lane>(std::integer_sequence<int, Lane...>) CUSEAL_INLINE_LAMBDA {
      if constexpr (sizeof(Real) == 8) {
        ((*grid(Lane, index) = {point.re[Lane], point.im[Lane]}), ...);
      } else {
        const Shuffled re{point.re};
        const auto low =
            reinterpret_cast<Pairs>(re.template shuffled<part_in_pairs(Lane)...>({point.im}).lanes);
        const auto high = reinterpret_cast<Pairs>(
            re.template shuffled<(part_in_pairs(Lane) + 2)...>({point.im}).lanes);
        ((*reinterpret_cast<Pair*>(grid(Lane, index)) =
              (Lane / 2 % 2 == 0 ? low : high)[Lane / 4 * 2 + Lane % 2]),
         ...);
      }
    }(every_lane);
  }

  static CUSEAL_INLINE Point read(const Grid<Scalar>& grid, unsigned index) {
    grid.prefetch(index);
    return read([&](unsigned lane) CUSEAL_INLINE_LAMBDA { return grid(lane, index); });
  }

  // Spare lanes repeat the last column.
  void locate() {
    const unsigned width = pass_.rest * pass_.inner;
    fft::Column next{first_ / width, first_ % width / pass_.inner, pass_.rest, first_ % pass_.inner,
                     pass_.inner};
    for (unsigned lane = 0; lane < count; ++lane) {
      columns_[lane] = next;
      if (first_ + lane + 1 >= end_ || ++next.inner_index < next.inner) continue;
      next.inner_index = 0;
      if (++next.rest_index < next.rest) continue;
      next.rest_index = 0;
      ++next.outer;
    }
    from_.locate(pass_.source, columns_, 0);
    to_.locate(pass_.sink, columns_, pass_.sink.first);
  }

  [[nodiscard]] CUSEAL_INLINE Point weights_of(const fft::Lines<Real>& lines, const Side& side,
                                               unsigned index) const {
    if (pass_.rest == 1)
      return {lines.weights[index].re - Vector{}, lines.weights[index].im - Vector{}};
    return read([&](unsigned lane) CUSEAL_INLINE_LAMBDA {
      return lines.weights + std::min(side.lines[lane].point(index), lines.points - 1);
    });
  }

  void load_checked(unsigned first, unsigned end, Point* to) const {
    if (first == end) return;
    const fft::Source<Real> source = pass_.source;
    fft::with_source_format(source.format, [&](auto as) {
      for (unsigned lane = 0; lane < count; ++lane) {
        for (unsigned i = first; i < end; ++i) {
          const Scalar z = source.template fetch<as.value>(from_.lines[lane], i);
          reinterpret_cast<Real*>(&to[i].re)[lane] = z.re;
          reinterpret_cast<Real*>(&to[i].im)[lane] = z.im;
        }
      }
    });
  }

  CUSEAL_INLINE void load_inside(unsigned first, unsigned end, Point* to) const {
    const fft::Source<Real>& source = pass_.source;
    if (source.format == fft::Format::reals) {
      const Grid<Real> grid = from_.grid(source.reals());
      return [&]<int... Lane>(std::integer_sequence<int, Lane...>) CUSEAL_INLINE_LAMBDA {
        for (unsigned i = first; i < end; ++i) {
          grid.prefetch(i);
          to[i].re = Vector{*grid(Lane, i)...};
          to[i].im = from_.second == 0 ? Vector{} : Vector{grid(Lane, i)[from_.second]...};
        }
      }(every_lane);
    }
    const Grid<Scalar> grid = from_.grid(source.complexes());
    if (source.format == fft::Format::complex) {
      for (unsigned i = first; i < end; ++i) fft::write(to + i, read(grid, i));
    } else if (source.format == fft::Format::spectrum_of_pairs && pass_.rest == 1 &&
               source.length > source.points) {
      for (unsigned i = first; i < end; ++i)
        fft::write(to + i, source.paired(read(grid, i), read(grid, source.points - i), i));
      if (first == 0 && end > 0) load_checked(0, 1, to);
    } else {
      load_checked(first, end, to);
    }
  }

  template <class Finished>
  CUSEAL_INLINE void store_parted(const fft::Sink<Real>& sink, unsigned end,
                                  const Finished& finished) const {
    const Grid<Scalar> grid = to_.grid(sink.complexes());
    // A column with no neighbour stores its second spectrum first, under its own.
    Grid<Scalar> seconds = grid;
    for (unsigned lane = 0; lane < count; ++lane) {
      if (to_.lines[lane].first_element + sink.gap < sink.length) seconds.starts[lane] += sink.gap;
    }
    for (unsigned item = 0; item < end; ++item) {
      const auto [even, odd] =
          fft::parted(finished(item), finished(item == 0 ? 0 : sink.points - item));
      const Point turned = odd * sink.roots[item];
      if (sink.format == fft::Format::spectrum_of_pairs) {
        write((even - turned).conjugate(), grid, sink.points - item);
        write(even + turned, grid, item);
      } else {
        const Point root = roots_of(sink.roots, 2 * item);
        write(turned * root, seconds, item);
        write(even * root, grid, item);
      }
    }
  }

  const fft::Pass<Real>& pass_;
  unsigned first_;
  unsigned end_;
  std::array<fft::Column, count> columns_;
  Side from_;
  Side to_;
};

}  // namespace cuseal::cpu
