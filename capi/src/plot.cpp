#include <cuseal/plot.h>

#include "capi/src/plot.hpp"
#include "capi/src/results.hpp"
#include "engine/plot/plot.hpp"

#include <cuseal/kit/export.hpp>

#include <vector>

cuseal_status cuseal_plot_scoop_number(const uint8_t* gensig, uint64_t height, int32_t* scoop) {
  using namespace cuseal;
  return guarded(__func__, [&] {
    not_null("scoop", scoop) = engine::scoop_number(&not_null("gensig", gensig), height);
  });
}

namespace cuseal::capi {
namespace {

using StagedBytesIn = StagedView<const uint8_t>;
using StagedBytesOut = StagedView<uint8_t>;
using Shape = std::vector<int64_t>;

// Of a tensor in scoop order.
int64_t columns_of(const Tensor& plot, int multiple = 1) {
  const Extents shape = plot.shape();
  if (plot.rank() != 3 || shape[0] != CUSEAL_PLOT_SCOOPS || shape[1] % multiple != 0 ||
      shape[2] != CUSEAL_PLOT_SCOOP_BYTES) {
    refuse(plot.name(), "must have shape (4096, ",
           multiple == 1 ? "count" : text("a multiple of ", multiple), ", 64), not ",
           describe(shape));
  }
  return shape[1];
}

void require_scoops(const Tensor& tensor, int rank) {
  if (tensor.rank() != rank || tensor.shape(-1) != CUSEAL_PLOT_SCOOP_BYTES) {
    refuse(tensor.name(), "must have ", rank, " dimensions, the last of 64 bytes, not shape ",
           describe(tensor.shape()));
  }
}

}  // namespace

static void shabal256(Stream stream, const StagedBytesIn& messages, const StagedBytesOut& digests) {
  if (messages.rank() == 0) refuse("messages", "must have shape (..., length), not ()");
  Shape shape(messages.shape().begin(), messages.shape().end());
  shape.back() = CUSEAL_SHABAL256_BYTES;
  digests.require_shape(shape);
  digests.require_apart_from(messages);
  engine::shabal256(stream, messages, digests);
}
CUSEAL_EXPORT(shabal256, "Hashes messages of one length.", messages, digests);

static void plot_nonces(Stream stream, uint64_t account, uint64_t start,
                        const StagedBytesOut& out) {
  require_nonces(start, columns_of(out));
  engine::nonces(stream, account, start, out);
}
CUSEAL_EXPORT(plot_nonces, "Generates the nonces of a PoC2 plot.", account, start, out);

static void plot_hits(Stream stream, const StagedBytesIn& gensig, const StagedBytesIn& scoops,
                      const StagedView<uint64_t>& hits) {
  gensig.require_shape(Shape{CUSEAL_SHABAL256_BYTES});
  scoops.require_rank(2);
  scoops.require_shape(Shape{scoops.shape(0), CUSEAL_PLOT_SCOOP_BYTES});
  hits.require_shape(Shape{scoops.shape(0)});
  engine::hits(stream, gensig, scoops, hits);
}
CUSEAL_EXPORT(plot_hits, "The hit of each scoop.", gensig, scoops, hits);

static void plot_swap_halves(Stream stream, const StagedBytesIn& plot, const StagedBytesOut& out) {
  columns_of(plot);
  out.require_shape(plot.shape());
  engine::swap_halves(stream, plot, out);
}
CUSEAL_EXPORT(plot_swap_halves, "Converts between PoC1 and PoC2.", plot, out);

static void plot_transpose(Stream stream, const StagedBytesIn& scoops, const StagedBytesOut& out) {
  scoops.require_rank(3);
  scoops.require_shape(Shape{scoops.shape(0), scoops.shape(1), CUSEAL_PLOT_SCOOP_BYTES});
  out.require_shape(Shape{scoops.shape(1), scoops.shape(0), CUSEAL_PLOT_SCOOP_BYTES});
  out.require_apart_from(scoops);
  engine::transpose(stream, scoops, out);
}
CUSEAL_EXPORT(plot_transpose, "Converts between whole nonces and scoop order.", scoops, out);

static void plot_compress(Stream stream, const StagedBytesIn& plot, const StagedBytesOut& out) {
  const int64_t count = columns_of(plot, CUSEAL_PLOT_GROUP_NONCES);
  out.require_shape(Shape{CUSEAL_PLOT_SCOOPS, count / 2, CUSEAL_PLOT_SCOOP_BYTES});
  engine::compress(stream, plot, out);
}
CUSEAL_EXPORT(plot_compress, "Halves a plot by XOR.", plot, out);

static void plot_recover(Stream stream, uint64_t account, uint64_t start,
                         const StagedBytesIn& compressed, int32_t scoop,
                         const StagedBytesOut& out) {
  const int64_t count = 2 * columns_of(compressed, CUSEAL_PLOT_GROUP_NONCES / 2);
  require_nonces(start, count);
  if (scoop < 0 || scoop >= CUSEAL_PLOT_SCOOPS)
    refuse("scoop", "must be from 0 to 4095, not ", scoop);
  out.require_shape(Shape{count, CUSEAL_PLOT_SCOOP_BYTES});
  engine::recover(stream, account, start, compressed, scoop, out);
}
CUSEAL_EXPORT(plot_recover, "One scoop of each nonce of a compressed plot.", account, start,
              compressed, scoop, out);

// The forms in results.h.

using engine::scoop_alignment;
using AnyBytes = StagedStridedView<const uint8_t>;

// kernel(input, out) writes bytes of this shape, apart from those that it reads.
template <class Kernel>
static Made rearranged(Stream stream, const Tensor& bytes, const PerAxis& shape, const AnyOut& out,
                       const Kernel& kernel) {
  const Input input(stream, bytes, scoop_alignment);
  Output output(stream, given(out), bytes, shape, bytes.dtype(), scoop_alignment);
  output.keep_apart_from(input.tensor());
  kernel(stream, input, output.whole<uint8_t>());
  return output.finish();
}

static Made array_plot_hits(Stream stream, const AnyBytes& scoops, const AnyBytes& gensig,
                            const AnyOut& out) {
  require_scoops(scoops, 2);
  const Input input(stream, scoops, scoop_alignment);
  Output hits(stream, given(out), scoops, scoops.shape().first(1), dtype_of<uint64_t>());
  hits.keep_apart_from(input.tensor());
  hits.keep_apart_from(gensig);
  plot_hits(stream, Input(stream, gensig, scoop_alignment), input, hits.whole<uint64_t>());
  return hits.finish();
}
CUSEAL_EXPORT(array_plot_hits, "The hit of each scoop.", scoops, gensig, out = std::nullopt);

static Made array_plot_swap_halves(Stream stream, const AnyBytes& plot, const AnyOut& out) {
  columns_of(plot);
  const Input input(stream, plot, scoop_alignment);
  Output swapped(stream, given(out), plot, plot.shape(), plot.dtype(), scoop_alignment);
  swapped.may_be(input.tensor());
  plot_swap_halves(stream, input, swapped.whole<uint8_t>());
  return swapped.finish();
}
CUSEAL_EXPORT(array_plot_swap_halves, "Converts between PoC1 and PoC2.", plot, out = std::nullopt);

static Made array_plot_transpose(Stream stream, const AnyBytes& scoops, const AnyOut& out) {
  require_scoops(scoops, 3);
  return rearranged(stream, scoops, {scoops.shape(1), scoops.shape(0), scoops.shape(2)}, out,
                    plot_transpose);
}
CUSEAL_EXPORT(array_plot_transpose, "Converts between whole nonces and scoop order.", scoops,
              out = std::nullopt);

static Made array_plot_compress(Stream stream, const AnyBytes& plot, const AnyOut& out) {
  const int64_t count = columns_of(plot, CUSEAL_PLOT_GROUP_NONCES);
  return rearranged(stream, plot, {plot.shape(0), count / 2, plot.shape(2)}, out, plot_compress);
}
CUSEAL_EXPORT(array_plot_compress, "Halves a plot by XOR.", plot, out = std::nullopt);

static Made array_plot_recover(Stream stream, const AnyBytes& compressed, uint64_t account,
                               uint64_t start, int32_t scoop, const AnyOut& out) {
  const int64_t count = 2 * columns_of(compressed, CUSEAL_PLOT_GROUP_NONCES / 2);
  return rearranged(stream, compressed, {count, compressed.shape(2)}, out,
                    [&](Stream, const StagedBytesIn& input, const StagedBytesOut& scoops) {
                      plot_recover(stream, account, start, input, scoop, scoops);
                    });
}
CUSEAL_EXPORT(array_plot_recover, "One scoop of each nonce of a compressed plot.", compressed,
              account, start, scoop, out = std::nullopt);

}  // namespace cuseal::capi
