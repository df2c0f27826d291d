// Works out the constants of a plan, and puts them in the memory of its device.
#pragma once

#include "core/fft/jobs.hpp"
#include "core/fft/planner.hpp"
#include "engine/constants.hpp"

#include <map>
#include <tuple>
#include <utility>
#include <vector>

namespace cuseal::engine {

template <class Real>
class Tables {
 public:
  // Within `memory.fill`.
  Tables(Stream stream, Constants& memory) : stream_(stream), memory_(&memory) {}

  [[nodiscard]] Stream stream() const { return stream_; }

  fft::Complex<Real>* reserve(std::size_t count);
  fft::Schedule<Real> schedule(unsigned length, const fft::Stages& stages,
                               fft::Use use = fft::Use::complex);
  // The first `count` powers.
  fft::Roots<Real> roots(std::int64_t whole, std::int64_t count);

 private:
  fft::Stage<Real> stage(unsigned radix, unsigned span, bool has_matrix);
  fft::Matrix<Real> matrix(unsigned prime);
  template <class Item>
  const Item* keep(const std::vector<Item>& items);

  Stream stream_;
  Constants* memory_;
  // A plan often needs one table twice.
  std::map<std::tuple<unsigned, unsigned, bool>, fft::Stage<Real>> stages_;
  std::map<std::pair<std::int64_t, std::int64_t>, fft::Roots<Real>> roots_;
};

}  // namespace cuseal::engine
