#include "engine/plot/staged.hpp"

#include "cuda/plot/plot.hpp"
#include "cuda/runtime/transfer.hpp"
#include "engine/staging.hpp"

#include <cuseal/kit/scratch.hpp>

namespace cuseal::engine {

void shabal256_on_gpu(Stream stream, const shabal::Batch& batch, const Tensor& messages,
                      const Tensor& digests) {
  const Pace pace(stream, messages.is_pageable() || digests.is_pageable());
  if (batch.count == 0) return;
  const std::size_t in_bytes = messages.is_on_host() ? batch.length : 0;
  const std::size_t out_bytes = digests.is_on_host() ? shabal::digest_bytes : 0;
  const std::size_t step = items_that_fit(stream, batch.count, in_bytes + out_bytes);
  const Scratch<std::uint8_t> in(stream, step * in_bytes, "staging `messages`");
  const Scratch<std::uint8_t> out(stream, step * out_bytes, "staging `digests`");

  for (std::size_t first = 0; first < batch.count; first += step) {
    const shabal::Batch part = batch.slice(first, step);
    cuda::upload(stream, part.messages, in.data(), part.count * in_bytes, cancellation_of(stream));
    cuda::shabal256(stream,
                    {in_bytes > 0 ? in.data() : part.messages,
                     out_bytes > 0 ? out.data() : part.digests, part.count, part.length},
                    pace);
    cuda::download(stream, out.data(), {part.digests, part.count * out_bytes},
                   cancellation_of(stream));
    pace();
  }
}

void nonces_on_gpu(Stream stream, const poc2::Range& range, const Tensor& out) {
  const Pace pace(stream, out.is_pageable());
  if (range.count == 0) return;
  if (!out.is_on_host()) {
    out.require_alignment(cuda::plot_alignment);
    return cuda::nonces(stream, range, pace);
  }

  const std::size_t step = items_that_fit(
      stream, std::min(range.count, cuda::nonces_that_fill(stream.device_id())), poc2::nonce_bytes);
  const Scratch<std::uint8_t> staging(stream, step * poc2::nonce_bytes, "staging `out`");

  for (std::size_t first = 0; first < range.count; first += step) {
    const poc2::Range part = range.slice(first, step);
    const std::size_t row_bytes = part.count * poc2::scoop_bytes;
    cuda::nonces(stream, {part.account, part.start, part.count, staging.data(), row_bytes}, pace);
    cuda::download(stream, staging.data(), {part.out, row_bytes, poc2::scoop_count, part.row_bytes},
                   cancellation_of(stream));
    pace();
  }
}

}  // namespace cuseal::engine
