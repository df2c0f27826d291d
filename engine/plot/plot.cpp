#include "engine/plot/plot.hpp"

#include "cpu/chunks.hpp"
#include "cpu/plot/plot.hpp"
#include "cuda/plot/plot.hpp"
#include "engine/backends.hpp"
#include "engine/placement.hpp"
#include "engine/plot/staged.hpp"

#include <algorithm>
#include <utility>

namespace cuseal::engine {
namespace {

// A GPU reads scoops 16 bytes at a time.
template <class T>
T* placed(Placement& place, Stream stream, const View<T>& view) {
  if (!stream.is_cpu() && !view.is_on_host()) view.require_alignment(cuda::plot_alignment);
  return place(view);
}

// make(in, out) describes the job on memory that the back end can reach.
template <class Make>
void rearrange(Stream stream, const BytesIn& in, const BytesOut& out, const Make& make) {
  if (out.size() == 0) return;
  Placement place(stream);
  const poc2::Rearrangement job =
      make(placed(place, stream, in), placed(place, stream, out), place);
  if (stream.is_cpu()) return cpu::rearrange(cpu_stream_of(stream), job);
  with_cuda([&] { cuda::rearrange(stream, job); });
  place.finish();
}

}  // namespace

void shabal256(Stream stream, const BytesIn& messages, const BytesOut& digests) {
  const shabal::Batch batch{messages.data(), digests.data(), digests.bytes() / shabal::digest_bytes,
                            static_cast<std::size_t>(messages.shape().back())};
  if (stream.is_cpu()) return cpu::shabal256(cpu_stream_of(stream), batch);
  with_cuda([&] { shabal256_on_gpu(stream, batch, messages, digests); });
}

void nonces(Stream stream, std::uint64_t account, std::uint64_t start, const BytesOut& out) {
  const std::size_t count = out.bytes() / poc2::nonce_bytes;
  const poc2::Range range{account, start, count, out.data(), count * poc2::scoop_bytes};
  if (stream.is_cpu()) return cpu::nonces(cpu_stream_of(stream), range);
  with_cuda([&] { nonces_on_gpu(stream, range, out); });
}

int scoop_number(const std::uint8_t* gensig, std::uint64_t height) {
  std::array<std::uint8_t, shabal::digest_bytes + sizeof height> message{};
  std::copy_n(gensig, shabal::digest_bytes, message.begin());
  for (auto byte = message.rbegin(); height != 0; height >>= 8) *byte++ = height;
  std::array<std::uint8_t, shabal::digest_bytes> digest{};
  cpu::shabal256({1, {}}, {message.data(), digest.data(), 1, message.size()});
  return (digest[30] * 256 + digest[31]) % poc2::scoop_count;
}

void hits(Stream stream, const BytesIn& gensig, const BytesIn& scoops,
          const View<std::uint64_t>& out) {
  if (out.size() == 0) return;
  Placement place(stream);
  const poc2::Hits job{placed(place, stream, gensig), placed(place, stream, scoops), place(out),
                       static_cast<std::size_t>(out.size())};
  if (stream.is_cpu()) return cpu::hits(cpu_stream_of(stream), job);
  with_cuda([&] { cuda::hits(stream, job); });
  place.finish();
}

void swap_halves(Stream stream, const BytesIn& plot, const BytesOut& out) {
  rearrange(stream, plot, out, [&](auto* from, auto* to, Placement& /*place*/) {
    return poc2::SwapHalves{from, to, plot.shape(1)};
  });
}

void transpose(Stream stream, const BytesIn& scoops, const BytesOut& out) {
  rearrange(stream, scoops, out, [&](auto* from, auto* to, Placement& /*place*/) {
    return poc2::Transpose{from, to, scoops.shape(0), scoops.shape(1)};
  });
}

void compress(Stream stream, const BytesIn& plot, const BytesOut& out) {
  rearrange(stream, plot, out, [&](auto* from, auto* to, Placement& /*place*/) {
    return poc2::Compress{from, to, plot.shape(1) / poc2::group_nonces};
  });
}

void recover(Stream stream, std::uint64_t account, std::uint64_t start, const BytesIn& compressed,
             int scoop, const BytesOut& out) {
  // A nonce is a serial chain, so the CPU makes these few sooner than a GPU would.
  const std::int64_t groups = out.shape(0) / poc2::group_nonces;
  std::vector<std::uint8_t> keys(out.bytes());
  const cpu::Stream& on_cpu =
      cpu_stream_of(stream.is_cpu() ? stream : Stream({CUSEAL_CPU, 0, nullptr}));
  cpu::Chunks(2 * groups, 1).run(on_cpu, [&](std::int64_t key, auto /*first*/, auto /*end*/) {
    std::ranges::copy(cpu::whole_nonce(account, start + key * poc2::scoop_count + scoop),
                      &keys[key * poc2::nonce_bytes]);
  });
  rearrange(stream, compressed, out, [&](auto* from, auto* to, Placement& place) {
    const auto* placed_keys = place(host_view("nonces", std::span(std::as_const(keys))));
    return poc2::Recover{from, placed_keys, to, groups, scoop};
  });
}

}  // namespace cuseal::engine
