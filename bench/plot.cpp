// Rates of nonce generation and of hashing. Usage: bench_plot [gpu|cpu]
#include <cuseal/cuseal.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

namespace {

constexpr cuseal_stream cpu{CUSEAL_CPU, 0, nullptr};

void check(cuseal_status status) {
  if (status == CUSEAL_OK) return;
  std::fprintf(stderr, "%s\n", cuseal_last_error());
  std::exit(EXIT_FAILURE);
}

class Bytes {
 public:
  Bytes(cuseal_stream stream, std::vector<std::int64_t> shape)
      : stream_(stream), shape_(std::move(shape)) {
    const auto size = std::reduce(shape_.begin(), shape_.end(), 1LL, std::multiplies());
    check(cuseal_buffer_allocate(stream, size, &data_));
  }
  ~Bytes() { cuseal_buffer_release(stream_, data_); }
  Bytes(const Bytes&) = delete;
  Bytes& operator=(const Bytes&) = delete;

  cuseal_tensor tensor() {
    return {data_,
            {stream_.device_type, stream_.device_id},
            static_cast<int>(shape_.size()),
            {CUSEAL_UINT, 8, 1},
            shape_.data(),
            nullptr,
            0};
  }

 private:
  cuseal_stream stream_;
  std::vector<std::int64_t> shape_;
  void* data_ = nullptr;
};

// From the call until the stream is idle: the median of runs back to back, after one to warm up.
double seconds_of(cuseal_stream stream, int runs, const std::function<cuseal_status()>& call) {
  std::vector<double> seconds;
  for (int run = 0; run <= runs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    check(call());
    check(cuseal_stream_synchronize(stream));
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    if (run > 0) seconds.push_back(taken.count());
  }
  std::ranges::sort(seconds);
  return seconds[seconds.size() / 2];
}

void report_nonces(const std::string& label, cuseal_stream stream, cuseal_stream memory,
                   std::int64_t count, int runs) {
  Bytes plot(memory, {CUSEAL_PLOT_SCOOPS, count, CUSEAL_PLOT_SCOOP_BYTES});
  cuseal_tensor out = plot.tensor();
  const double seconds =
      seconds_of(stream, runs, [&] { return cuseal_plot_nonces(stream, 1, 0, &out); });
  std::printf("  %-36s %7lld nonces %9.0f nonces/s\n", label.c_str(), static_cast<long long>(count),
              static_cast<double>(count) / seconds);
}

// The messages are plot data, since zeros would flatter the hardware.
void report_hashes(cuseal_stream stream, std::int64_t nonces, std::int64_t length) {
  const std::int64_t count = nonces * CUSEAL_PLOT_SCOOPS * CUSEAL_PLOT_SCOOP_BYTES / length;
  Bytes plot(stream, {CUSEAL_PLOT_SCOOPS, nonces, CUSEAL_PLOT_SCOOP_BYTES});
  Bytes digests(stream, {count, CUSEAL_SHABAL256_BYTES});
  cuseal_tensor in = plot.tensor();
  cuseal_tensor out = digests.tensor();
  check(cuseal_plot_nonces(stream, 1, 0, &in));
  in.ndim = 2;
  in.shape[0] = count;
  in.shape[1] = length;
  const double seconds = seconds_of(stream, 5, [&] { return cuseal_shabal256(stream, &in, &out); });
  std::printf("  Shabal-256 of %lld-byte messages: %.1f GB/s\n", static_cast<long long>(length),
              static_cast<double>(count * length) / seconds / 1e9);
}

void bench_gpu() {
  if (cuseal_require_gpu() != CUSEAL_OK) {
    std::printf("No GPU figures. %s\n", cuseal_last_error());
    return;
  }
  const cuseal_stream gpu = cuseal_stream_best();
  cuseal_device_info info{};
  info.size = sizeof info;
  uint64_t free = 0;
  check(cuseal_get_device_info(gpu.device_id, &info));
  check(cuseal_device_free_memory(gpu.device_id, &free));
  std::printf("%s\n", info.name);

  const auto fitting = static_cast<std::int64_t>(free / 10 * 9 >> 18);
  const std::int64_t layer = 128LL * info.multiprocessors;
  for (const int layers : {4, 3, 2, 1}) {
    report_nonces("to device memory", gpu, gpu, std::min(layers * layer, fitting),
                  layers == 4 ? 9 : 3);
  }
  report_nonces("to pageable host memory", gpu, cpu, layer, 1);
  for (const std::int64_t length : {64, 4096})
    report_hashes(gpu, std::min(layer, fitting / 2), length);
}

void bench_cpu() {
  cuseal_cpu_info info{sizeof info, 0, 0};
  check(cuseal_get_cpu_info(&info));
  std::printf("CPU\n");
  const auto report = [](int bits, int threads) {
    setenv("CUSEAL_MAX_VECTOR_BITS", std::to_string(bits).c_str(), 1);
    cuseal_stream stream{};
    check(cuseal_stream_create_cpu(threads, &stream));
    report_nonces(std::to_string(bits) + "-bit vectors, threads: " + std::to_string(threads),
                  stream, cpu, 1LL * threads * bits / 8, 5);
    check(cuseal_stream_release(stream));
  };
  for (int bits = 128; bits < info.vector_bits; bits *= 2) report(bits, 1);
  for (int threads = 1; threads < info.threads; threads *= 2) report(info.vector_bits, threads);
  report(info.vector_bits, info.threads);
  for (const std::int64_t length : {64, 4096}) report_hashes(cpu, 64LL * info.threads, length);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string only = argc > 1 ? argv[1] : "";
  if (only != "cpu") bench_gpu();
  if (only != "gpu") bench_cpu();
}
