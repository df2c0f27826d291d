#include "engine/plot/plot.hpp"

#include "cpu/plot/plot.hpp"
#include "engine/backends.hpp"
#include "engine/plot/staged.hpp"

namespace cuseal::engine {

void shabal256(Stream stream, const View<const std::uint8_t>& messages,
               const View<std::uint8_t>& digests) {
  const shabal::Batch batch{messages.data(), digests.data(), digests.bytes() / shabal::digest_bytes,
                            static_cast<std::size_t>(messages.shape().back())};
  if (stream.is_cpu()) return cpu::shabal256(cpu_stream_of(stream), batch);
  with_cuda([&] { shabal256_on_gpu(stream, batch, messages, digests); });
}

void nonces(Stream stream, std::uint64_t account, std::uint64_t start,
            const View<std::uint8_t>& out) {
  const std::size_t count = out.bytes() / poc2::nonce_bytes;
  const poc2::Range range{account, start, count, out.data(), count * poc2::scoop_bytes};
  if (stream.is_cpu()) return cpu::nonces(cpu_stream_of(stream), range);
  with_cuda([&] { nonces_on_gpu(stream, range, out); });
}

}  // namespace cuseal::engine
