#include "cuda/fft/tiling.hpp"

#include <algorithm>
#include <span>

namespace cuseal::cuda {
namespace {

constexpr unsigned sector_bytes = 32;

template <class Real>
class Tiler {
 public:
  Tiler(const fft::Pass<Real>& pass, Multiprocessors multiprocessors)
      : pass_(pass),
        schedule_(pass.schedule),
        stages_(std::span(schedule_.stages).first(schedule_.count)),
        multiprocessors_(multiprocessors),
        reads_across_(pass.abreast_in(pass.source) * point_bytes >= sector_bytes),
        writes_across_(pass.abreast_in(pass.sink) * point_bytes >= sector_bytes),
        loads_(loads_directly()),
        stores_(stores_directly()) {}

  Tiling<Real> tiling() {
    Tile<Real>& tile = tiling_.tile;
    tile.pass = pass_;
    choose_shape();
    tile.has_rows = pass_.rest * pass_.inner == 1;
    tile.last_column = pass_.columns() - 1;
    tile.by_width = Divisor(pass_.rest * pass_.inner);
    tile.by_inner = Divisor(pass_.inner);
    tile.is_source_plain = pass_.source.is_plain(pass_.whole());
    tile.is_sink_plain = pass_.sink.is_plain(pass_.whole());
    tile.source = plain_layout(pass_.source);
    tile.sink = plain_layout(pass_.sink);
    tile.columns_go_first = is_across();
    tile.by_first = SmallDivisor(tile.columns_go_first ? tile.columns : schedule_.blocks);
    tile.by_second = SmallDivisor(tile.columns_go_first ? schedule_.blocks : tile.columns);
    tile.by_block_length = SmallDivisor(stages_[0].span);
    tile.loading = staging(pass_.source, reads_across_, 0, schedule_.length);
    tile.storing = staging(pass_.sink, writes_across_, pass_.sink.first_item(pass_.rest),
                           pass_.sink.end_item(schedule_.length, pass_.rest));
    add_steps();
    add_prefetching();
    tiling_.blocks = divide_up(pass_.columns(), tile.columns);
    return tiling_;
  }

 private:
  static constexpr unsigned point_bytes = sizeof(fft::Complex<Real>);
  static constexpr unsigned banks = bank_bytes / point_bytes;

  [[nodiscard]] bool is_across() const { return reads_across_ || writes_across_; }

  [[nodiscard]] bool reaches(const fft::Lines<Real>& lines) const {
    return reaches_any_lines(pass_.filters(), stages_[0].radix) && pass_.rest == 1 &&
           lines.step == 1 &&
           (lines.format == fft::Format::complex ||
            (lines.format == fft::Format::reals && pass_.inner == 1));
  }

  // The first level of the cache makes up for loads in short runs.
  [[nodiscard]] bool loads_directly() const {
    const fft::Source<Real>& source = pass_.source;
    if (stages_[0].has_matrix()) return false;
    return (schedule_.is_halved() ? source.is_whole(pass_.whole())
                                  : source.is_plain(pass_.whole()) || reaches(source));
  }

  [[nodiscard]] bool stores_directly() const {
    const fft::Stage<Real>& stage = pass_.filters() ? stages_.front() : stages_.back();
    const bool can_twiddle =
        pass_.filters() ? reaches_any_lines(true, stage.radix) : !fft::is_large_prime(stage.radix);
    const unsigned run_bytes = schedule_.length / stage.radix * pass_.inner * point_bytes;
    return (pass_.sink.is_plain(pass_.whole()) || reaches(pass_.sink)) && !schedule_.is_halved() &&
           (can_twiddle || !pass_.twiddles()) && (writes_across_ || run_bytes >= sector_bytes);
  }

  // Butterflies in a column.
  [[nodiscard]] unsigned per_column(int stage) const {
    return (stage == 0 ? schedule_.length : schedule_.blocks * stages_[0].span) /
           stages_[stage].radix;
  }

  [[nodiscard]] TileWork work() const {
    const bool needs_spare =
        std::ranges::count_if(stages_, &fft::Stage<Real>::has_matrix) > (stores_ ? 1 : 0);
    TileWork work{
        .columns = pass_.columns(),
        .footprint = loads_ ? schedule_.blocks * schedule_.block_pitch : schedule_.footprint(),
        .halves = needs_spare ? 2U : 1U,
        .point_bytes = point_bytes,
        .is_across = is_across(),
        .most_threads = most_tile_threads<Real>(schedule_.is_wide)};
    constexpr unsigned staging_instructions = 20;
    if (!loads_) work.add({schedule_.length, staging_instructions, 1});
    for (int index = 0; index < schedule_.count; ++index) {
      const unsigned radix = stages_[index].radix;
      if (stages_[index].has_matrix()) {
        const unsigned group = matrix_group<Real>(schedule_.is_wide);
        work.add({per_column(index) * divide_up(radix / 2, group),
                  static_cast<unsigned>(fft::matrix_instructions(radix, group)), 1});
      } else {
        work.add({per_column(index), static_cast<unsigned>(fft::butterfly_instructions(radix)),
                  pass_.filters() ? 2U : 1U});
      }
    }
    if (!stores_)
      work.add({pass_.sink.end_item(schedule_.length, pass_.rest),
                staging_instructions * (pass_.sink.format == fft::Format::complex ? 1 : 2), 1});
    return work;
  }

  void choose_shape() {
    const TileShape shape = shape_for(work(), multiprocessors_);
    tiling_.tile.columns = shape.columns;
    tiling_.tile.column_pitch = shape.column_pitch;
    tiling_.threads = shape.threads;
    tiling_.shared_bytes = shape.shared_bytes;
  }

  [[nodiscard]] PlainLayout plain_layout(const fft::Lines<Real>& lines) const {
    const fft::Line line = lines.line({0, 0, pass_.rest, 0, pass_.inner});
    return {lines.step * pass_.inner, line.spacing * pass_.inner};
  }

  [[nodiscard]] Staging staging(const fft::Lines<Real>& lines, bool across, unsigned first,
                                unsigned end) const {
    // Along a column, a run of a few sectors is enough.
    const unsigned abreast =
        std::min(tiling_.tile.columns, across ? tiling_.threads : tiling_.threads / banks);
    const unsigned lanes = tiling_.threads / abreast;
    return {tiling_.tile.has_rows && lines.blocks.count == 1, abreast, lanes,
            {SmallDivisor(across ? abreast : lanes), across}, first,   SmallDivisor(end - first)};
  }

  [[nodiscard]] bool goes_across(bool loads, bool stores) const {
    if (loads) return reads_across_;
    return stores ? writes_across_ : is_across();
  }

  void add_steps() {
    Tile<Real>& tile = tiling_.tile;
    const int last = schedule_.count - 1;
    const unsigned half = tile.columns * tile.column_pitch;
    tile.step_count = pass_.filters() ? 2 * last + 1 : schedule_.count;
    for (int index = 0; index < tile.step_count; ++index) {
      const int number = index <= last ? index : 2 * last - index;
      const fft::Stage<Real>& stage = stages_[number];
      Step<Real>& step = tile.steps[index];
      static_cast<fft::Stage<Real>&>(step) = stage;
      const auto flag = [&](typename Step<Real>::Flag flag, bool is_set) {
        if (is_set) step.flags |= flag;
        return is_set;
      };
      const bool loads = flag(step.loads, index == 0 && loads_);
      const bool stores = flag(step.stores, index == tile.step_count - 1 && stores_);
      const bool filters = flag(step.filters, index == last && pass_.filters());
      flag(step.twiddles_before, index > last);
      flag(step.twiddles_after, index < last);
      flag(step.halves, index == 0 && schedule_.is_halved());
      const bool is_first = flag(step.is_first, number == 0);
      const bool is_in_order = flag(step.is_in_order, stores || filters);
      step.per_column = per_column(number);
      step.count = tile.columns * step.per_column;
      step.stride = is_first ? schedule_.block_pitch : stage.span;
      step.from = index == 0 ? 0 : tile.steps[index - 1].to;
      step.to = stage.has_matrix() ? half - step.from : 0;
      const bool across = goes_across(loads, stores);
      step.spread = is_first || is_in_order
                        ? Spread{SmallDivisor(across ? tile.columns : step.per_column), across}
                        : Spread{SmallDivisor(stage.span), false};
    }
  }

  // Prefetching keeps memory busy while every resident tile computes.
  void add_prefetching() {
    const fft::Source<Real>& source = pass_.source;
    const unsigned columns = tiling_.tile.columns;
    const unsigned element_bytes = source.format == fft::Format::reals ? sizeof(Real) : point_bytes;
    constexpr unsigned prefetched_bytes = 64 << 10;  // For each multiprocessor.
    const unsigned tile_bytes = columns * schedule_.length * element_bytes;
    Prefetch prefetch{
        .columns_ahead =
            columns * std::max(prefetched_bytes * multiprocessors_.count / tile_bytes, 1U),
        .count = 0,
        .column_step = source.step * element_bytes,
        .step = bank_bytes,
        .row_pitch = source.pitch * element_bytes,
        .row_end = std::int64_t{source.length} * pass_.inner * element_bytes};
    if (reads_across_) {
      // Single sectors are not worth it.
      prefetch.count = columns * element_bytes > sector_bytes ? schedule_.length : 0;
      prefetch.step = std::int64_t{tiling_.tile.source.stride} * element_bytes;
    } else if (pass_.inner == 1 && pass_.rest > 1) {
      prefetch.count = source.spacing == 1 ? divide_up(tile_bytes, bank_bytes) : 0;
    } else if (pass_.inner == 1 && source.pitch <= 2 * source.length) {
      prefetch.row_end += (columns - 1) * prefetch.row_pitch;
      prefetch.count = divide_up<std::int64_t>(prefetch.row_end, bank_bytes);
    }
    if (source.blocks.count == 1) tiling_.tile.prefetch = prefetch;
  }

  const fft::Pass<Real>& pass_;
  const fft::Schedule<Real>& schedule_;
  std::span<const fft::Stage<Real>> stages_;
  Multiprocessors multiprocessors_;
  // Whether neighbouring threads take neighbouring columns.
  bool reads_across_;
  bool writes_across_;
  // Whether the first and the last stage reach device memory themselves.
  bool loads_;
  bool stores_;
  Tiling<Real> tiling_{};
};

}  // namespace

template <class Real>
Tiling<Real> tiling_of(const fft::Pass<Real>& pass, Multiprocessors multiprocessors) {
  return Tiler<Real>(pass, multiprocessors).tiling();
}

template Tiling<float> tiling_of(const fft::Pass<float>&, Multiprocessors);
template Tiling<double> tiling_of(const fft::Pass<double>&, Multiprocessors);

fft::Capacity capacity_of(std::size_t most_shared_bytes, std::size_t point_bytes) {
  constexpr int padding = 128;
  const bool is_single = point_bytes == sizeof(fft::Complex<float>);
  return {.longest_row = static_cast<int>(most_shared_bytes / point_bytes) - padding,
          .longest_column = static_cast<int>(most_shared_bytes / (2 * sector_bytes)) - padding,
          .fewest_lines = 1,
          .unrolled_primes = fft::unrolled_primes(false, !is_single),
          .has_wide_radices = is_single,
          .roomy_row = is_single ? 4096 : 2048,
          .roomy_column = 256,
          .colliding_span = 2,
          .trip_cost = is_single ? 90.0 : 110.0};
}

}  // namespace cuseal::cuda
