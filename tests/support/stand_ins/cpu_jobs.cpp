// In place of every kernel but the FFT's, the CPU does its job.
#include "cpu/array/array.hpp"
#include "cpu/interleave/interleave.hpp"
#include "cpu/plot/plot.hpp"
#include "cpu/strided_copy.hpp"
#include "cuda/array/array.hpp"
#include "cuda/interleave/interleave.hpp"
#include "cuda/plot/plot.hpp"
#include "cuda/runtime/strided_copy.hpp"
#include "launch.hpp"

#include <cuseal/kit/scratch.hpp>

#include <algorithm>

namespace cuseal::cuda {
namespace {

constinit const cpu::Stream one_thread{1, {}};

// Few, so that a test's range takes several launches and several batches.
constexpr std::size_t nonces_per_launch = 16;

// The GPU clamps the offsets that the CPU refuses. Like its kernels, this always takes scratch.
template <class Job>
void run_with_clamped_cuts(Stream stream, Job job) {
  const array::Segments given = job.segments;
  const Scratch<std::int64_t> scratch(stream, given.cut_count + 1);
  if (given.cuts != nullptr) job.segments.cuts = scratch.data() + 1;
  launch_on_host(stream, [job, given, starts = scratch.data()] {
    starts[0] = 0;
    for (std::int64_t i = 0; i < given.cut_count; ++i)
      starts[i + 1] = std::clamp(given.cuts[i], starts[i], given.lines.length);
    cpu::run(one_thread, job);
  });
}

template <class Job>
void run_as_it_is(Stream stream, const Job& job) {
  launch_on_host(stream, [job] { cpu::run(one_thread, job); });
}

}  // namespace

void run(Stream stream, const strided::Copy& copy) { run_as_it_is(stream, copy); }
void run(Stream stream, const array::Sort& job) { run_with_clamped_cuts(stream, job); }
void run(Stream stream, const array::Scan& job) { run_with_clamped_cuts(stream, job); }
void run(Stream stream, const array::Reduce& job) { run_as_it_is(stream, job); }
void run(Stream stream, const array::Compress& job) { run_as_it_is(stream, job); }
void run(Stream stream, const array::TopK& job) { run_as_it_is(stream, job); }
void run(Stream stream, const array::Take& job) { run_as_it_is(stream, job); }
void run(Stream stream, const array::Unique& job) { run_as_it_is(stream, job); }

void paint(Stream stream, const interleave::Job& job, const interleave::Pattern& pattern) {
  launch_on_host(stream, [job, pattern] { cpu::paint(one_thread, job, pattern); });
}

void see(Stream stream, const interleave::EyeJob& job, const interleave::Pattern& pattern) {
  launch_on_host(stream, [job, pattern] { cpu::see(one_thread, job, pattern); });
}

void shabal256(Stream stream, const shabal::Batch& batch, const AfterLaunch& after_launch) {
  launch_on_host(stream, [batch] { cpu::shabal256(one_thread, batch); });
  after_launch();
}

void nonces(Stream stream, const poc2::Range& range, const AfterLaunch& after_launch) {
  for (std::size_t done = 0; done < range.count; done += nonces_per_launch) {
    launch_on_host(
        stream, [part = range.slice(done, nonces_per_launch)] { cpu::nonces(one_thread, part); });
    after_launch();
  }
}

void hits(Stream stream, const poc2::Hits& hits) {
  launch_on_host(stream, [hits] { cpu::hits(one_thread, hits); });
}

void rearrange(Stream stream, const poc2::Rearrangement& rearrangement) {
  launch_on_host(stream, [rearrangement] { cpu::rearrange(one_thread, rearrangement); });
}

std::size_t nonces_that_fill(int /*device_id*/) { return 2 * nonces_per_launch; }

}  // namespace cuseal::cuda
