#include <cuseal/plot.h>

#include "engine/plot/plot.hpp"

#include <vector>

using namespace cuseal;

cuseal_status cuseal_shabal256(cuseal_stream stream, const cuseal_tensor* messages,
                               cuseal_tensor* digests) {
  return guarded(__func__, [&] {
    const Stream where(stream);
    const View<const uint8_t> in("messages", messages);
    const View<uint8_t> out("digests", digests);
    in.require_host_or_device_of(where);
    out.require_host_or_device_of(where);
    if (in.rank() == 0) refuse("messages", "must have shape (..., length), not ()");
    std::vector<int64_t> shape(in.shape().begin(), in.shape().end());
    shape.back() = CUSEAL_SHABAL256_BYTES;
    out.require_shape(shape);
    out.require_apart_from(in);
    engine::shabal256(where, in, out);
  });
}

cuseal_status cuseal_plot_nonces(cuseal_stream stream, uint64_t account, uint64_t start,
                                 cuseal_tensor* out) {
  return guarded(__func__, [&] {
    const Stream where(stream);
    const View<uint8_t> plot("out", out);
    plot.require_host_or_device_of(where);
    const Extents shape = plot.shape();
    if (plot.rank() != 3 || shape[0] != CUSEAL_PLOT_SCOOPS || shape[2] != CUSEAL_PLOT_SCOOP_BYTES) {
      refuse("out", "must have shape (4096, count, 64), not ", describe(shape));
    }
    const auto count = static_cast<uint64_t>(shape[1]);
    if (count > 0 && count - 1 > UINT64_MAX - start) {
      refuse("start", "is ", start, ", so ", count, " nonces would run past the last, 2^64 - 1");
    }
    engine::nonces(where, account, start, plot);
  });
}
