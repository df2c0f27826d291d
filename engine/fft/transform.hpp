// The forward transform of one length, as passes of a back end.
#pragma once

#include "engine/fft/passes.hpp"
#include "engine/fft/tables.hpp"

#include <memory>
#include <vector>

namespace cuseal::engine {

template <class Real>
class CyclicConvolution;

// It never changes once it is made. On a GPU the stream's context must be current.
template <class Real>
class Transform {
 public:
  // With Use::real, a source must hold one real number for each point, and a sink takes the first
  // length / 2 + 1 results.
  Transform(Tables<Real>& tables, std::int64_t length, fft::Use use = fft::Use::complex);

  [[nodiscard]] unsigned length() const { return length_; }
  // Whether rows take several passes, each of a factor.
  [[nodiscard]] bool is_split() const { return whole_.schedule.length == 0 && !parts_.empty(); }

  // The sink's lines may be the source's.
  void run(Stream stream, const LineBatch<Real>& batch) const;

 private:
  struct Bluestein;

  void plan_bluestein(Tables<Real>& tables, std::int64_t padded, unsigned results);
  void run_by_bluestein(Stream stream, LineBatch<Real> batch) const;
  void run_in_passes(Stream stream, const LineBatch<Real>& batch) const;
  void run_on_real_columns(Stream stream, const LineBatch<Real>& batch) const;
  void run_and_unpair(Stream stream, const LineBatch<Real>& batch) const;

  unsigned length_;
  fft::Use use_;
  OnChip<Real> whole_;
  std::vector<fft::Schedule<Real>> parts_;
  fft::Roots<Real> roots_;
  std::shared_ptr<const Bluestein> bluestein_;
};

}  // namespace cuseal::engine
