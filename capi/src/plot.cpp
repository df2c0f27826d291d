#include <cuseal/plot.h>

#include "engine/plot/plot.hpp"

#include <cuseal/kit/export.hpp>

#include <vector>

namespace cuseal::capi {

static void shabal256(Stream stream, const StagedView<const uint8_t>& messages,
                      const StagedView<uint8_t>& digests) {
  if (messages.rank() == 0) refuse("messages", "must have shape (..., length), not ()");
  std::vector<int64_t> shape(messages.shape().begin(), messages.shape().end());
  shape.back() = CUSEAL_SHABAL256_BYTES;
  digests.require_shape(shape);
  digests.require_apart_from(messages);
  engine::shabal256(stream, messages, digests);
}
CUSEAL_EXPORT(shabal256, "Hashes messages of one length.", messages, digests);

static void plot_nonces(Stream stream, uint64_t account, uint64_t start,
                        const StagedView<uint8_t>& out) {
  const Extents shape = out.shape();
  if (out.rank() != 3 || shape[0] != CUSEAL_PLOT_SCOOPS || shape[2] != CUSEAL_PLOT_SCOOP_BYTES) {
    refuse("out", "must have shape (4096, count, 64), not ", describe(shape));
  }
  const auto count = static_cast<uint64_t>(shape[1]);
  if (count > 0 && count - 1 > UINT64_MAX - start) {
    refuse("start", "is ", start, ", so ", count, " nonces would run past the last, 2^64 - 1");
  }
  engine::nonces(stream, account, start, out);
}
CUSEAL_EXPORT(plot_nonces, "Generates the nonces of a PoC2 plot.", account, start, out);

}  // namespace cuseal::capi
