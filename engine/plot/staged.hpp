// The plot kernels on a GPU, for memory anywhere: host memory goes through in batches that fit.
#pragma once

#include "core/plot/poc2.hpp"
#include "core/plot/shabal.hpp"

#include <cuseal/kit/stream.hpp>
#include <cuseal/kit/tensor.hpp>

namespace cuseal::engine {

void shabal256_on_gpu(Stream stream, const shabal::Batch& batch, const Tensor& messages,
                      const Tensor& digests);
void nonces_on_gpu(Stream stream, const poc2::Range& range, const Tensor& out);

}  // namespace cuseal::engine
