#include "cpu/chunks.hpp"

namespace cuseal::cpu {

void Chunks::run(const Stream& stream, Call* call, const void* body) const {
  const auto run_chunk = [&](std::int64_t chunk) {
    stream.cancellation.throw_if_requested();
    call(body, chunk, chunk * length_, std::min((chunk + 1) * length_, size_));
  };
  if (size_ == 0) return;
  if (size_ <= length_) return run_chunk(0);
  const std::size_t useful = count() / per_thread_;
  const int threads = useful < 2 ? 1 : std::min<std::size_t>(stream.threads(), useful);
  os::share_tasks(count(), threads, [&](os::Tasks& tasks) {
    while (const auto task = tasks.take()) run_chunk(static_cast<std::int64_t>(*task));
  });
}

}  // namespace cuseal::cpu
