// A transform, the product with a spectrum, and the inverse, in as few passes as the length allows.
#pragma once

#include "engine/fft/transform.hpp"

namespace cuseal::engine {

template <class Real>
class CyclicConvolution {
 public:
  CyclicConvolution(Tables<Real>& tables, std::int64_t length);

  [[nodiscard]] bool is_one_pass(const LineBatch<Real>& batch) const { return whole_.suits(batch); }

  // `transform` is of this length. The sink's lines may be the source's, unless they have blocks.
  void run(Stream stream, const Transform<Real>& transform, LineBatch<Real> batch,
           fft::Filter<Real> filter) const;

 private:
  void run_in_three_passes(Stream stream, const LineBatch<Real>& batch,
                           const fft::Filter<Real>& transposed) const;
  void run_in_steps(Stream stream, const Transform<Real>& transform, const LineBatch<Real>& batch,
                    const fft::Filter<Real>& filter) const;
  [[nodiscard]] Buffer transposed(Stream stream, const fft::Filter<Real>& filter,
                                  std::int64_t transforms) const;

  unsigned length_;
  OnChip<Real> whole_;
  // Of length 0, unless a row takes three passes.
  fft::Schedule<Real> columns_{};
  fft::Schedule<Real> rows_{};
  fft::Roots<Real> roots_;
};

}  // namespace cuseal::engine
