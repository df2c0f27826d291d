#include "cuda/runtime/streams.hpp"

#include "cuda/runtime/devices.hpp"

#include <cuseal/kit/capture.hpp>
#include <cuseal/kit/context.hpp>

namespace cuseal::cuda {

void* create_stream() {
  CUstream stream = nullptr;
  check(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING), "creating a stream");
  return stream;
}

void destroy_stream(Stream stream) { check(cuStreamDestroy(stream), "destroying a stream"); }

void synchronize(Stream stream) { check(cuStreamSynchronize(stream), "waiting for the stream"); }

void synchronize_context() { check(cuCtxSynchronize(), "waiting for the device"); }

bool is_captured(Stream stream) { return is_capturing(stream); }

int device_of_stream(void* handle) {
  if (detail::is_default(static_cast<CUstream>(handle))) return first_available_device();
  start_driver();
  const ContextGuard guard(detail::context_of(static_cast<CUstream>(handle)));
  return detail::current_device();
}

OwnStream::~OwnStream() { cuStreamDestroy(static_cast<CUstream>(handle())); }

CUevent create_untimed_event() {
  CUevent event = nullptr;
  check(cuEventCreate(&event, CU_EVENT_DISABLE_TIMING), "creating an event");
  return event;
}

CUevent record_event(Stream stream) {
  CUevent event = nullptr;
  check(cuEventCreate(&event, CU_EVENT_DEFAULT), "creating an event");
  const CUresult result = cuEventRecord(event, stream);
  if (result != CUDA_SUCCESS) destroy_event(event);
  check(result, "recording an event");
  return event;
}

void destroy_event(CUevent event) noexcept { cuEventDestroy(event); }

void wait_for(Stream stream, CUevent event) {
  check(cuStreamWaitEvent(stream, event, CU_EVENT_WAIT_DEFAULT), "ordering two streams");
}

void synchronize(CUevent event) { check(cuEventSynchronize(event), "waiting for an event"); }

bool has_happened(CUevent event) {
  const RelaxedCapture relaxed;
  const CUresult result = cuEventQuery(event);
  if (result == CUDA_ERROR_NOT_READY) return false;
  check(result, "asking after an event");
  return true;
}

double seconds_between(CUevent start, CUevent end) {
  synchronize(start);
  synchronize(end);
  float milliseconds = 0;
  check(cuEventElapsedTime(&milliseconds, start, end), "timing two events");
  return milliseconds / 1000.0;
}

}  // namespace cuseal::cuda
