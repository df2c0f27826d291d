// What the benchmarks run beside libcuseal: bare CUB, cudaMemcpy, and calls from C.
#include <cuseal/kit.hpp>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

namespace peers {

using cuseal::Stream;
using In = cuseal::View<const void>;
using Out = cuseal::View<void>;

// CUB gets its scratch for nothing, where libcuseal's time includes allocating it.
template <class Algorithm>
void run(const Out& scratch, const Algorithm& algorithm) {
  std::size_t bytes = scratch.bytes();
  cuseal::check(algorithm(scratch.data(), bytes), "running CUB");
}

int count_of(const In& in) { return static_cast<int>(in.size()); }

void sort(Stream stream, const In& in, const Out& out, const Out& scratch) {
  cuseal::dispatch<std::int32_t, std::int64_t, float>(in, [&]<class T>(T) {
    run(scratch, [&](void* memory, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortKeys(memory, bytes, in.as<T>().data(), out.as<T>().data(),
                                            count_of(in), 0, 8 * sizeof(T), stream);
    });
  });
}
CUSEAL_EXPORT(sort, "", in, out, scratch);

void sort_pairs(Stream stream, const cuseal::View<const int>& keys,
                const cuseal::View<const int>& values, const cuseal::View<int>& sorted_keys,
                const cuseal::View<int>& sorted_values, const Out& scratch) {
  run(scratch, [&](void* memory, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(memory, bytes, keys.data(), sorted_keys.data(),
                                           values.data(), sorted_values.data(),
                                           static_cast<int>(keys.size()), 0, 32, stream);
  });
}
CUSEAL_EXPORT(sort_pairs, "", keys, values, sorted_keys, sorted_values, scratch);

void cumsum(Stream stream, const In& in, const Out& out, const Out& scratch) {
  cuseal::dispatch<std::int32_t, float>(in, [&]<class T>(T) {
    run(scratch, [&](void* memory, std::size_t& bytes) {
      return cub::DeviceScan::InclusiveSum(memory, bytes, in.as<T>().data(), out.as<T>().data(),
                                           count_of(in), stream);
    });
  });
}
CUSEAL_EXPORT(cumsum, "", in, out, scratch);

void sum(Stream stream, const In& in, const Out& out, const Out& scratch) {
  cuseal::dispatch<std::int32_t, float>(in, [&]<class T>(T) {
    run(scratch, [&](void* memory, std::size_t& bytes) {
      return cub::DeviceReduce::Sum(memory, bytes, in.as<T>().data(), out.as<T>().data(),
                                    count_of(in), stream);
    });
  });
}
CUSEAL_EXPORT(sum, "", in, out, scratch);

void max(Stream stream, const cuseal::View<const float>& in, const cuseal::View<float>& out,
         const Out& scratch) {
  run(scratch, [&](void* memory, std::size_t& bytes) {
    return cub::DeviceReduce::Max(memory, bytes, in.data(), out.data(), static_cast<int>(in.size()),
                                  stream);
  });
}
CUSEAL_EXPORT(max, "", in, out, scratch);

void compress(Stream stream, const cuseal::View<const int>& in,
              const cuseal::View<const bool>& mask, const cuseal::View<int>& out,
              const cuseal::View<std::int64_t>& count, const Out& scratch) {
  run(scratch, [&](void* memory, std::size_t& bytes) {
    return cub::DeviceSelect::Flagged(memory, bytes, in.data(), mask.data(), out.data(),
                                      count.data(), static_cast<int>(in.size()), stream);
  });
}
CUSEAL_EXPORT(compress, "", in, mask, out, count, scratch);

void cuda_memcpy(Stream stream, const cuseal::StagedView<const void>& source,
                 const cuseal::StagedView<void>& destination) {
  cuseal::check(
      cudaMemcpyAsync(destination.data(), source.data(), source.bytes(), cudaMemcpyDefault, stream),
      "copying");
}
CUSEAL_EXPORT(cuda_memcpy, "", source, destination);

// `function` is the address of cuseal_scan.
void scan_from_c(Stream stream, std::uint64_t function, int calls,
                 const cuseal::View<const int>& in, const cuseal::View<int>& out) {
  using Scan = cuseal_status(cuseal_stream, const cuseal_tensor*, const cuseal_tensor*, int, bool,
                             cuseal_tensor*);
  std::int64_t size = in.size();
  const cuseal_tensor from{
      const_cast<int*>(in.data()), stream.device(), 1, in.dtype(), &size, nullptr, 0};
  cuseal_tensor to = from;
  to.data = out.data();
  const cuseal_stream raw{stream.device().device_type, stream.device_id(), stream.handle()};
  for (int call = 0; call < calls; ++call) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if (reinterpret_cast<Scan*>(function)(raw, &from, nullptr, 0, false, &to) != CUSEAL_OK)
      cuseal::refuse("in", "was refused");
  }
}
CUSEAL_EXPORT(scan_from_c, "", function, calls, in, out);

}  // namespace peers
