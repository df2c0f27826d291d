#include "cuda/runtime/memory.hpp"

#include <cuseal/kit/driver.hpp>
#include <cuseal/kit/scratch.hpp>

namespace cuseal::cuda {
namespace {

CUdeviceptr address_of(const void* memory) { return reinterpret_cast<CUdeviceptr>(memory); }

std::size_t idle_in_pool(int device_id) {
  CUmemoryPool pool = pool::pools.find(device_id);
  if (pool == nullptr) return 0;
  cuuint64_t reserved = 0;
  cuuint64_t used = 0;
  constexpr const char* action = "measuring the memory pool";
  check(cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, &reserved), action);
  check(cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &used), action);
  return reserved > used ? reserved - used : 0;
}

}  // namespace

void* allocate(Stream stream, std::size_t bytes, const char* purpose) {
  return pool::allocate(stream, bytes, purpose);
}

void release(Stream stream, void* memory) {
  const CUresult result = pool::release(stream, memory);
  if (result == CUDA_ERROR_INVALID_VALUE) refuse("data", "is not a buffer on this device");
  check(result, "freeing device memory");
}

void trim_pool(int device_id) {
  gpu("device_id", device_id);
  if (CUmemoryPool pool = pool::pools.find(device_id)) {
    check(cuMemPoolTrimTo(pool, 0), "trimming the memory pool");
  }
}

std::size_t staging_budget(Stream stream) {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cuMemGetInfo(&free, &total), "asking for free memory");
  return (free + idle_in_pool(stream.device_id())) / 4 * 3;
}

void zero(Stream stream, void* memory, std::size_t bytes) {
  check(cuMemsetD8Async(address_of(memory), 0, bytes, stream), "clearing memory");
}

void copy(Stream stream, const void* source, void* destination, std::size_t bytes) {
  if (bytes == 0) return;
  check(cuMemcpyAsync(address_of(destination), address_of(source), bytes, stream), "copying");
}

void download_rows(Stream stream, const void* source, std::size_t rows, std::size_t row_bytes,
                   void* destination, std::size_t pitch) {
  check(cudaMemcpy2DAsync(destination, pitch, source, row_bytes, row_bytes, rows,
                          cudaMemcpyDeviceToHost, stream),
        "copying to the host");
}

}  // namespace cuseal::cuda
