// Moves a tile between device memory and shared memory, in any format and in whole runs.
#pragma once

#include "cuda/fft/tile.hpp"

#ifdef __CUDA_ARCH__
#define CUSEAL_UNROLL_A_LITTLE _Pragma("unroll 2")
#else
#define CUSEAL_UNROLL_A_LITTLE
#endif

namespace cuseal::cuda {

template <class Real, bool Filters>
struct TileStager : TileThread<Real> {
  using Point = fft::Complex<Real>;
  using TileThread<Real>::tile, TileThread<Real>::points, TileThread<Real>::thread;

  CUSEAL_INLINE void load() const {
    const fft::Source<Real>& source = tile.pass.source;
    fft::with_source_format(source.format, [&](auto as) {
      with_walks<true, true>(this->tile.loading, source,
                             [&](const auto& walk) { load_as<decltype(as)::value>(walk); });
    });
  }

  CUSEAL_INLINE void store() const {
    using enum fft::Format;
    const fft::Sink<Real>& sink = tile.pass.sink;
    fft::with_sink_format(sink.format, [&](auto as) {
      constexpr fft::Format format = as.value;
      constexpr bool is_of_columns = format == half_spectrum || format == two_half_spectra;
      if constexpr (!Filters || !is_of_columns) {
        with_walks<!is_of_columns, format != spectrum_of_pairs>(
            this->tile.storing, sink, [&](const auto& walk) {
              if constexpr (!is_of_columns && (Filters || format != spectrum_of_pairs)) {
                if (sink.weights != nullptr) return store_as<format, true>(walk);
              }
              store_as<format, false>(walk);
            });
      }
    });
  }

 private:
  struct Item {
    fft::Line line;
    unsigned column_place;
    unsigned index;
  };

  // A thread takes every `step`th number below `count`, from `first` on.
  struct Walk {
    unsigned first;
    unsigned step;
    unsigned count;
  };

  // Through rows that follow each other in memory.
  struct RowWalk : Walk {
    std::int64_t start;
    unsigned pitch;
    unsigned origin;
    unsigned spacing;
    unsigned column_pitch;
    SmallDivisor items;

    CUSEAL_INLINE Item operator()(unsigned number) const {
      const auto [row, index] = items(number);
      return {
          {start + std::int64_t{row} * pitch, 1, origin, spacing, 0, 1}, row * column_pitch, index};
    }
  };

  struct ColumnWalk : Walk {
    fft::Line line;
    unsigned column_place;

    CUSEAL_INLINE Item operator()(unsigned number) const { return {line, column_place, number}; }
  };

  template <bool MayHaveRows, bool MayHaveColumns, class Body>
  CUSEAL_INLINE void with_walks(const Staging& staging, const fft::Lines<Real>& lines,
                                const Body& body) const {
    const unsigned left = tile.pass.columns() - this->first_column;
    const unsigned columns = left < tile.columns ? left : tile.columns;
    if constexpr (MayHaveRows) {
      if (!MayHaveColumns || staging.has_rows) {
        return body(RowWalk{{thread, this->threads, columns * staging.items},
                            this->first_column * lines.pitch,
                            static_cast<unsigned>(lines.pitch),
                            static_cast<unsigned>(lines.origin),
                            lines.step,
                            tile.column_pitch,
                            staging.items});
      }
    }
    if constexpr (MayHaveColumns) {
      const auto [first, lane] = staging.threads(thread);
      if (first >= staging.abreast || lane >= staging.lanes) return;
      CUSEAL_KEEP_ROLLED
      for (unsigned column = first; column < columns; column += staging.abreast) {
        body(ColumnWalk{{lane, staging.lanes, static_cast<unsigned>(staging.items)},
                        lines.line(this->find(column)),
                        column * tile.column_pitch});
      }
    }
  }

  [[nodiscard]] CUSEAL_INLINE unsigned natural_place(unsigned index) const {
    return index + tile.by_block_length.divide(index) *
                       (tile.pass.schedule.block_pitch - tile.pass.schedule.stages[0].span);
  }

  template <fft::Format As, class AnyWalk>
  CUSEAL_INLINE void load_as(const AnyWalk& walk) const {
    constexpr int in_flight = As == fft::Format::complex || As == fft::Format::reals ? 8 : 4;
    const fft::Source<Real>& source = tile.pass.source;
    CUSEAL_KEEP_ROLLED
    for (unsigned first = walk.first; first < walk.count; first += in_flight * walk.step) {
      std::array<Point, in_flight> loaded;
      std::array<unsigned, in_flight> places;
      std::array<unsigned, in_flight> whole_indices;
      CUSEAL_UNROLL
      for (int i = 0; i < in_flight; ++i) {
        // One past the end repeats the first.
        const unsigned number = first + i * walk.step;
        const Item item = walk(number < walk.count ? number : first);
        loaded[i] = source.template fetch<As>(item.line, item.index);
        places[i] = item.column_place + natural_place(item.index);
        whole_indices[i] = item.line.point(item.index);
      }
      fft::with_weights(source, [&](auto weighs) {
        CUSEAL_UNROLL
        for (int i = 0; i < in_flight; ++i)
          fft::write(points + places[i],
                     source.template weighed<weighs.value>(loaded[i], whole_indices[i]));
      });
    }
  }

  template <fft::Format As, bool HasWeights, class AnyWalk>
  CUSEAL_INLINE void store_as(const AnyWalk& walk) const {
    const fft::Pass<Real>& pass = tile.pass;
    constexpr bool has_rows = std::is_same_v<AnyWalk, RowWalk>;
    const Point* const results = points + tile.steps[tile.step_count - 1].to;
    CUSEAL_UNROLL_A_LITTLE
    for (unsigned number = walk.first; number < walk.count; number += walk.step) {
      const Item item = walk(number);
      const Point* const own = results + item.column_place;
      pass.sink.template store<As, HasWeights>(
          item.line, tile.storing.first_item + item.index, [&](unsigned k) {
            constexpr bool is_usual = As == fft::Format::complex && !HasWeights;
            const Point z = Filters                ? fft::read(own + natural_place(k))
                            : is_usual && has_rows ? pass.schedule.result(own, k)
                                                   : fft::read(own + pass.schedule.places[k]);
            if (!is_usual || has_rows || !pass.twiddles()) return z;
            return z * pass.roots[k * item.line.first_point * pass.root_step];
          });
    }
  }
};

}  // namespace cuseal::cuda
