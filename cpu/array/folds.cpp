// Scans and reductions. float32 is added up in double.
#include "core/array/folds.hpp"

#include "cpu/array/array.hpp"
#include "cpu/chunks.hpp"

#include <array>
#include <vector>

namespace cuseal::cpu {
namespace {

// Several States at once, so that no step waits for the one before.
template <class Op>
typename Op::State fold(Op op, const typename Op::In* in, std::int64_t first, std::int64_t end) {
  constexpr int lanes = 8;
  typename Op::State state = op.empty();
  std::int64_t i = first;
  if (end - first >= 4 * lanes) {
    std::array<typename Op::State, lanes> states;  // NOLINT(*-member-init)
    states.fill(state);
    for (; i + lanes <= end; i += lanes) {
      for (int lane = 0; lane < lanes; ++lane)
        states[lane] = op.add(states[lane], in[i + lane], i + lane);
    }
    for (const auto& part : states) state = op.join(state, part);
  }
  for (; i < end; ++i) state = op.add(state, in[i], i);
  return state;
}

template <bool Exclusive, class Op>
void scan_piece(Op op, typename Op::State state, const array::Scan& job, std::int64_t first,
                std::int64_t end) {
  const auto* in = static_cast<const typename Op::In*>(job.in);
  auto* out = static_cast<typename Op::Out*>(job.out);
  for (std::int64_t i = first; i < end; ++i) {
    const typename Op::State next = op.add(state, in[i], i);
    out[i] = op.result(Exclusive ? state : next);
    state = next;
  }
}

template <class Op>
void scan(const Stream& stream, const array::Scan& job, Op op) {
  const array::Segments& segments = job.segments;
  const Chunks chunks(segments.size);

  // What each chunk hands to the next: the fold of that one's first segment so far.
  struct Carry {
    typename Op::State state;
    bool starts_here;
  };
  std::vector<Carry> carries(chunks.count());
  if (carries.size() > 1) {
    chunks.run(stream, [&](std::int64_t chunk, std::int64_t first, std::int64_t end) {
      if (end == segments.size) return;
      const std::int64_t start = segments.start(segments.segment_of(end));
      carries[chunk] = {
          fold(op, static_cast<const typename Op::In*>(job.in), std::max(start, first), end),
          start >= first};
    });
  }
  for (std::size_t chunk = 1; chunk + 1 < carries.size(); ++chunk) {
    Carry& carry = carries[chunk];
    if (!carry.starts_here) carry.state = op.join(carries[chunk - 1].state, carry.state);
  }

  chunks.run(stream, [&](std::int64_t chunk, std::int64_t first, std::int64_t end) {
    typename Op::State state = chunk == 0 ? op.empty() : carries[chunk - 1].state;
    for (std::int64_t segment = segments.segment_of(first); first < end; ++segment) {
      const std::int64_t stop = std::min(segments.start(segment + 1), end);
      job.exclusive ? scan_piece<true>(op, state, job, first, stop)
                    : scan_piece<false>(op, state, job, first, stop);
      state = op.empty();
      first = stop;
    }
  });
}

template <class Op>
void reduce(const Stream& stream, const array::Reduce& job, Op op) {
  const auto row_at = [&](std::int64_t row) {
    return static_cast<const typename Op::In*>(job.in) + row * job.row_length;
  };
  auto* const out = static_cast<typename Op::Out*>(job.out);
  const auto parts = static_cast<std::int64_t>(Chunks(job.row_length).count());
  if (parts <= 1) {
    const Chunks chunks(job.rows, Chunks::usual_length / (job.row_length + 1));
    return chunks.run(stream, [&](std::int64_t, std::int64_t first, std::int64_t end) {
      for (std::int64_t row = first; row < end; ++row)
        out[row] = op.result(fold(op, row_at(row), 0, job.row_length));
    });
  }

  std::vector<typename Op::State> states(job.rows * parts);
  Chunks(job.rows * parts, 1).run(stream, [&](std::int64_t piece, std::int64_t, std::int64_t) {
    const std::int64_t first = piece % parts * Chunks::usual_length;
    states[piece] = fold(op, row_at(piece / parts), first,
                         std::min(first + Chunks::usual_length, job.row_length));
  });
  for (std::int64_t row = 0; row < job.rows; ++row) {
    typename Op::State state = op.empty();
    for (std::int64_t part = 0; part < parts; ++part)
      state = op.join(state, states[row * parts + part]);
    out[row] = op.result(state);
  }
}

}  // namespace

void run(const Stream& stream, const array::Scan& job) {
  array::with_fold<double>(job, [&](auto op) { scan(stream, job, op); });
}

void run(const Stream& stream, const array::Reduce& job) {
  array::with_reduction<double>(job, [&](auto op) { reduce(stream, job, op); });
}

}  // namespace cuseal::cpu
