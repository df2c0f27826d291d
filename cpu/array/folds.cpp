// Scans and reductions. Floats are added up in double.
#include "cpu/array/array.hpp"
#include "cpu/array/fold.hpp"
#include "cpu/chunks.hpp"

#include <array>
#include <type_traits>
#include <utility>
#include <vector>

namespace cuseal::cpu {
namespace {

// A fold takes a chunk in less time than a thread takes to start.
constexpr int chunks_per_thread = 8;

// Goes on from `state`, and returns what the next chunk goes on from.
template <class Op>
typename Op::State scan_chunk(const array::Scan& job, Op op, typename Op::State state,
                              std::int64_t first, std::int64_t end) {
  op.with_result([&, op, segments = job.segments, exclusive = job.exclusive](auto result) {
    const auto* const in = static_cast<const typename Op::In*>(job.in);
    auto* const out = static_cast<decltype(result(state))*>(job.out);
    typename Op::State running = state;
    for (std::int64_t segment = segments.segment_of(first), i = first; i < end; ++segment) {
      const std::int64_t stop = segments.start(segment + 1);
      const std::int64_t last = std::min(stop, end);
      for (; exclusive && i < last; ++i)
        out[i] = result(std::exchange(running, op.add(running, in[i], i)));
#pragma GCC unroll 2
      for (; i < last; ++i) out[i] = result(running = op.add(running, in[i], i));
      if (stop <= end) running = op.empty();
    }
    state = running;
  });
  return state;
}

template <class Op>
void scan_rows(const Stream& stream, const array::Scan& job, Op op) {
  const array::Segments& segments = job.segments;
  const auto* in = static_cast<const typename Op::In*>(job.in);
  const std::int64_t size = segments.lines.rows();
  const Vectors vectors;
  const Chunks chunks(size, Chunks::usual_length, 2);
  // Integers give the same result in any order, so one thread need not look ahead.
  const bool goes_alone = std::is_integral_v<typename Op::State> &&
                          (chunks.count() < chunks_per_thread || stream.threads() == 1);
  if (goes_alone) {
    typename Op::State state = op.empty();
    for (std::int64_t first = 0; first < size; first += Chunks::usual_length) {
      stream.cancellation.throw_if_requested();
      state = scan_chunk(job, op, state, first, std::min(first + Chunks::usual_length, size));
    }
    return;
  }

  // What each chunk hands to the next: the fold of that one's first segment so far.
  struct Carry {
    typename Op::State state;
    bool starts_here;
  };
  std::vector<Carry> carries(chunks.count() - 1);
  Chunks(carries.size(), 1, chunks_per_thread)
      .run(stream, [&](std::int64_t chunk, std::int64_t, std::int64_t) {
        const std::int64_t first = chunk * Chunks::usual_length;
        const std::int64_t end = first + Chunks::usual_length;
        const std::int64_t start = segments.start(segments.segment_of(end));
        carries[chunk].starts_here = start >= first;
        fold_rows(vectors, op, in, std::max(start, first), end, 0, 1, &carries[chunk].state);
      });
  for (std::size_t chunk = 1; chunk < carries.size(); ++chunk) {
    Carry& carry = carries[chunk];
    if (!carry.starts_here) carry.state = op.join(carries[chunk - 1].state, carry.state);
  }
  chunks.run(stream, [&](std::int64_t chunk, std::int64_t first, std::int64_t end) {
    scan_chunk(job, op, chunk == 0 ? op.empty() : carries[chunk - 1].state, first, end);
  });
}

template <class Op>
void scan_columns(const Stream& stream, const array::Scan& job, Op op) {
  const array::Lines& lines = job.segments.lines;
  const Strips strips(lines, 512);
  const Chunks chunks(strips.count(), Chunks::usual_length / (lines.length * strips.width));
  chunks.run(stream, [&](std::int64_t /*chunk*/, std::int64_t first, std::int64_t end) {
    std::vector<typename Op::State> states(strips.width);
    op.with_result([&, op, exclusive = job.exclusive](auto result) {
      for (std::int64_t index = first; index < end; ++index) {
        const Strips::Strip strip = strips.at(index);
        const auto* in = static_cast<const typename Op::In*>(job.in) + strip.start;
        auto* const out = static_cast<decltype(result(op.empty()))*>(job.out) + strip.start;
        std::ranges::fill(states, op.empty());
        for (std::int64_t row = 0; row < lines.length * lines.inner; row += lines.inner) {
          stream.cancellation.throw_if_requested();
          CUSEAL_INDEPENDENT_STEPS
          for (int column = 0; column < strip.width; ++column) {
            const typename Op::State state = states[column];
            states[column] = op.add(state, in[row + column], 0);
            out[row + column] = result(exclusive ? state : states[column]);
          }
        }
      }
    });
  });
}

template <class Op>
void reduce(const Stream& stream, const array::Reduce& job, Op op) {
  using State = typename Op::State;
  const array::Lines& lines = job.lines;
  const Vectors vectors;
  // Rows too are taken many at a time, as if they were the columns of one slab.
  const bool has_rows = lines.inner == 1;
  const Strips strips = has_rows
                            ? Strips({1, lines.length, lines.outer},
                                     std::clamp<std::int64_t>(
                                         Chunks::usual_length / (lines.length + 1), 1, widest_fold))
                            : Strips(lines, widest_fold);
  const std::int64_t part_length = Chunks::usual_length / strips.width;
  const std::int64_t parts = std::max<std::int64_t>(divide_up(lines.length, part_length), 1);
  std::vector<State> of_parts(parts == 1 ? 0 : parts * lines.count());
  const auto finish = [&](std::int64_t line, const State* states, std::int64_t count) {
    vectors.run([=, &job](auto /*width*/) { array::finish(op, job, line, states, count); });
  };

  const Chunks chunks(strips.count() * parts, part_length / (lines.length + 1), chunks_per_thread);
  chunks.run(stream, [&](std::int64_t /*chunk*/, std::int64_t first, std::int64_t end) {
    std::array<State, widest_fold> states;  // NOLINT(*-member-init)
    for (std::int64_t piece = first; piece < end; ++piece) {
      const std::int64_t part = parts == 1 ? 0 : piece % parts;
      const Strips::Strip strip = strips.at(parts == 1 ? piece : piece / parts);
      const auto* in = static_cast<const typename Op::In*>(job.in);
      const std::int64_t top = part * part_length;
      const std::int64_t bottom = std::min(top + part_length, lines.length);
      if (has_rows) {
        fold_rows(vectors, op, in + strip.line * lines.length, top, bottom, lines.length,
                  strip.width, states.data());
      } else {
        fold_columns(vectors, op, in + strip.start, top, bottom, lines.inner, strip.width,
                     states.data());
      }
      if (parts == 1) {
        finish(strip.line, states.data(), strip.width);
      } else {
        std::copy_n(states.begin(), strip.width, &of_parts[part * lines.count() + strip.line]);
      }
    }
  });
  if (parts == 1) return;
  for (std::int64_t part = 1; part < parts; ++part) {
    for (std::int64_t line = 0; line < lines.count(); ++line)
      of_parts[line] = op.join(of_parts[line], of_parts[part * lines.count() + line]);
  }
  finish(0, of_parts.data(), lines.count());
}

}  // namespace

void run(const Stream& stream, const array::Scan& job) {
  array::with_scan<double>(job, [&](auto op) {
    job.segments.lines.inner == 1 ? scan_rows(stream, job, op) : scan_columns(stream, job, op);
  });
}

void run(const Stream& stream, const array::Reduce& job) {
  array::with_reduction<double>(job, [&](auto op) { reduce(stream, job, op); });
}

}  // namespace cuseal::cpu
