// Stream-ordered device memory from a pool that is private to this library.
#pragma once

#include <cuseal/kit/context.hpp>
#include <cuseal/kit/driver.hpp>
#include <cuseal/kit/stream.hpp>

#include <cstddef>
#include <cstdint>

namespace cuseal {

// Every function here needs the stream's context to be current.
namespace pool {

// Or every unloading of a library would strand what its pools keep.
struct Pools : PerGpu<CUmemoryPool> {
  ~Pools() { clear(cuMemPoolDestroy); }
};

inline Pools pools;  // Its start is constant, though nvcc 12.0 refuses to say so with constinit.

inline CUmemoryPool create(int device_id) {
  std::size_t total = 0;
  check(cuDeviceTotalMem(&total, device_id), "asking for the device's memory");
  CUmemPoolProps properties{};
  properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, device_id};
  CUmemoryPool pool = nullptr;
  check(cuMemPoolCreate(&pool, &properties), "creating a memory pool");

  // By default a pool is emptied at every synchronisation. With no limit it would starve others.
  cuuint64_t kept = total / 8;
  check(cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &kept), "sizing a pool");
  return pool;
}

// `purpose` names the argument at fault if there is not enough.
inline void* allocate(Stream stream, std::size_t bytes, const char* purpose) {
  CUstream handle = stream;
  if (bytes == 0) return nullptr;
  const int device_id = stream.device_id();
  CUmemoryPool pool = pools.get(device_id, [&] { return create(device_id); }, cuMemPoolDestroy);

  std::size_t total = 0;
  check(cuDeviceTotalMem(&total, device_id), "asking for the device's memory");
  CUdeviceptr memory = 0;
  const CUresult result = bytes > total ? CUDA_ERROR_OUT_OF_MEMORY
                                        : cuMemAllocFromPoolAsync(&memory, bytes, pool, handle);
  if (result == CUDA_ERROR_OUT_OF_MEMORY) {
    throw Error(CUSEAL_OUT_OF_MEMORY,
                text("out of memory on cuda:", device_id, ": ", bytes, " bytes are needed for ",
                     purpose, ", and the device has ", total, " in all"));
  }
  check(result, "allocating from a memory pool");
  return reinterpret_cast<void*>(memory);  // NOLINT(performance-no-int-to-ptr)
}

inline CUresult release(CUstream stream, void* memory) noexcept {
  if (memory == nullptr) return CUDA_SUCCESS;
  return cuMemFreeAsync(reinterpret_cast<CUdeviceptr>(memory), stream);
}

}  // namespace pool

// Uninitialised memory for the work that is enqueued on `stream` while this object lives.
template <class T>
class Scratch {
 public:
  Scratch(Stream stream, std::size_t count, const char* purpose = "scratch")
      : stream_(stream), data_(static_cast<T*>(pool::allocate(stream, bytes_of(count), purpose))) {}
  ~Scratch() { pool::release(stream_, data_); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] T* data() const { return data_; }

 private:
  static std::size_t bytes_of(std::size_t count) {
    return count > SIZE_MAX / sizeof(T) ? SIZE_MAX : count * sizeof(T);
  }

  CUstream stream_;
  T* data_;
};

}  // namespace cuseal
