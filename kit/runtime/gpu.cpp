// The runtime's work on a GPU.
#include "runtime.hpp"

#include <cuseal/kit/capture.hpp>
#include <cuseal/kit/export/plain_function.hpp>
#include <cuseal/kit/pool.hpp>

namespace cuseal::detail::gpu_side {
namespace {

// The runtime's pending error before the first launch that is watched, once there has been one.
thread_local std::optional<cudaError_t> before_launches;

CUdeviceptr address_of(const void* memory) { return reinterpret_cast<CUdeviceptr>(memory); }

// Of the current context, after the stream's work so far.
CUevent recorded_on(Stream stream) {
  CUevent event = nullptr;
  check(cuEventCreate(&event, CU_EVENT_DISABLE_TIMING), "creating an event");
  const CUresult result = cuEventRecord(event, stream);
  if (result != CUDA_SUCCESS) cuEventDestroy(event);
  check(result, "recording an event");
  return event;
}

bool is_bad_launch(cudaError_t status) {
  return status == cudaErrorInvalidValue || status == cudaErrorInvalidConfiguration ||
         status == cudaErrorLaunchOutOfResources;
}

// All, so that no thread lowers what another needs. False if nothing has changed.
bool allow_all_shared_memory(Stream stream, const void* kernel) {
  cudaFuncAttributes limits{};
  int most = 0;
  if (cudaFuncGetAttributes(&limits, kernel) != cudaSuccess) return false;
  cuDeviceGetAttribute(&most, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
                       stream.device_id());
  most -= static_cast<int>(limits.sharedSizeBytes);
  return most > limits.maxDynamicSharedSizeBytes &&
         cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most) ==
             cudaSuccess;
}

std::string spell(const Dimensions& extents) {
  return text(extents[0], " x ", extents[1], " x ", extents[2]);
}

}  // namespace

void Context::enter(Stream stream) { guard_.emplace(stream); }

void Context::watch_launches() { before_launches.reset(); }

void Context::check_launches() const {
  if (guard_) return check(cudaGetLastError(), "launching a kernel");
  if (!before_launches) return;  // Asking would start CUDA.
  start_driver();
  const cudaError_t status = cudaGetLastError();
  if (status != *before_launches) check(status, "launching a kernel");
}

void Context::forget_failures() const {
  if (guard_) cudaGetLastError();
}

void* allocate(Stream stream, std::size_t bytes, const char* purpose) {
  const ContextGuard guard(stream);
  return pool::allocate(stream, bytes, purpose);
}

void release(Stream stream, void* memory) {
  const ContextGuard guard(stream);
  check(pool::release(stream, memory), "freeing device memory");
}

void* allocate_pinned(Stream stream, std::size_t bytes) {
  const ContextGuard guard(stream);
  void* memory = nullptr;
  check(cuMemHostAlloc(&memory, bytes, CU_MEMHOSTALLOC_PORTABLE), "pinning host memory");
  return memory;
}

void release_pinned(Stream stream, void* memory) {
  const ContextGuard guard(stream);
  synchronize_context(stream);
  check(cuMemFreeHost(memory), "freeing pinned memory");
}

void zero(Stream stream, void* memory, std::size_t bytes) {
  const ContextGuard guard(stream);
  check(cuMemsetD8Async(address_of(memory), 0, bytes, stream), "clearing memory");
}

void copy(Stream stream, const void* source, void* destination, std::size_t bytes) {
  const ContextGuard guard(stream);
  check(cuMemcpyAsync(address_of(destination), address_of(source), bytes, stream), "copying");
}

void trim(int device_id) { check(pool::trim(device_id), "trimming the memory pool"); }

cuseal_stream create_stream(int device_id) {
  gpu("device_id", device_id);
  const ContextGuard guard(Stream::default_on_gpu(device_id));
  CUstream stream = nullptr;
  check(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING), "creating a stream");
  return {CUSEAL_CUDA, device_id, stream};
}

void destroy_stream(Stream stream) {
  if (!is_default(stream)) check(cuStreamDestroy(stream), "destroying a stream");
}

int device_of(void* handle) {
  auto* stream = static_cast<CUstream>(handle);
  const bool has_context = current_context() != nullptr;
  if (detail::is_default(stream)) return has_context ? current_device() : gpu("stream", 0);
  const ContextGuard guard(context_of(stream));
  return current_device();
}

bool is_default(Stream stream) {
  return stream.handle() == nullptr || stream.handle() == CU_STREAM_LEGACY;
}

bool is_captured(Stream stream) {
  // The default stream cannot capture, and asking it during another's capture is an error.
  if (is_default(stream)) return false;
  const ContextGuard guard(stream);
  return is_capturing(stream);
}

void synchronize(Stream stream) {
  const ContextGuard guard(stream);
  check(cuStreamSynchronize(stream), "waiting for the stream");
}

void synchronize_context(Stream stream) {
  const ContextGuard guard(stream);
  check(cuCtxSynchronize(), "waiting for the device");
}

void follow(Stream stream, Stream other) {
  const ContextGuard others(other);
  CUevent event = recorded_on(other);
  try {
    const ContextGuard guard(stream);
    check(cuStreamWaitEvent(stream, event, CU_EVENT_WAIT_DEFAULT), "ordering two streams");
  } catch (...) {
    cuEventDestroy(event);
    throw;
  }
  cuEventDestroy(event);
}

void launch(Stream stream, const void* kernel, const Launch& shape, void** arguments) {
  constexpr std::uint32_t shared_without_asking = 48 << 10;
  const auto& [grid, block, shared_bytes] = shape;
  const auto attempt = [&] {
    const auto& [x, y, z] = shape.block;
    return cudaLaunchKernel(kernel, {shape.grid[0], shape.grid[1], shape.grid[2]}, {x, y, z},
                            arguments, shape.shared_bytes, stream);
  };
  if (shared_bytes > shared_without_asking) allow_all_shared_memory(stream, kernel);
  cudaError_t status = attempt();
  if (status == cudaSuccess) return;
  // The limit counts the kernel's static shared memory too, which only a refusal shows.
  if (is_bad_launch(status) && shared_bytes > 0 && allow_all_shared_memory(stream, kernel))
    status = attempt();
  cudaFuncAttributes limits{};
  const bool is_refused =
      is_bad_launch(status) && cudaFuncGetAttributes(&limits, kernel) == cudaSuccess;
  cudaGetLastError();
  if (is_refused) {
    throw Error(CUSEAL_INVALID_ARGUMENT,
                text("the GPU refuses a grid of ", spell(grid), " blocks of ", spell(block),
                     " threads, with ", shared_bytes, " shared bytes. This kernel takes up to ",
                     limits.maxThreadsPerBlock, " threads in a block, and ",
                     limits.maxDynamicSharedSizeBytes, " shared bytes"));
  }
  check(status, "launching it");
}

void note_launch() noexcept {
  if (!before_launches) before_launches = cudaPeekAtLastError();
}

bool can_reach(const void* memory) {
  unsigned type = 0;
  return cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address_of(memory)) ==
         CUDA_SUCCESS;
}

void require_driver() { start_driver(); }

void throw_status(int status) {
  start_driver();  // The runtime calls a missing driver "too old".
  throw_cuda_error(status, cudaGetErrorName(static_cast<cudaError_t>(status)), "running it");
}

// NULL once its context is destroyed.
static CUevent event_of(const Mark& mark) {
  auto* const context = static_cast<CUcontext>(mark.context);
  if (mark.event == nullptr || !is_alive(context, mark.context_id)) return nullptr;
  return static_cast<CUevent>(mark.event);
}

static void wait_for_event(Stream stream, CUevent event) {
  if (event == nullptr) return;
  if (stream.is_cpu() || is_captured(stream)) {
    const RelaxedCapture relaxed;
    check(cuEventSynchronize(event), "waiting for an object");
  } else {
    check(cuStreamWaitEvent(stream, event, CU_EVENT_WAIT_DEFAULT), "waiting for an object");
  }
}

void wait_for(Stream stream, const Mark& mark) { wait_for_event(stream, event_of(mark)); }

void advance(Stream stream, Mark& mark) {
  if (is_captured(stream)) return;
  CUevent event = event_of(mark);
  wait_for_event(stream, event);  // Another reader may have moved it since this call began.
  if (event != nullptr && mark.context == current_context()) {
    return check(cuEventRecord(event, stream), "recording an event");
  }
  mark = {current_context(), current_context_id(), recorded_on(stream)};
  if (event != nullptr) cuEventDestroy(event);
}

void finish(const Mark& mark, void (*work)(void* closure), void* closure) noexcept {
  std::optional<ContextGuard> guard;
  if (CUevent event = event_of(mark)) {
    try {
      guard.emplace(static_cast<CUcontext>(mark.context));
      const RelaxedCapture relaxed;
      cuEventSynchronize(event);
      cuEventDestroy(event);
    } catch (...) {  // NOLINT(bugprone-empty-catch)
      // The device is lost, or this is a forked child.
    }
  }
  work(closure);
}

}  // namespace cuseal::detail::gpu_side
