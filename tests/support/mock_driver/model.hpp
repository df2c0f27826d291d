// A model of NVIDIA's driver, built as libcuda.so.1. Device memory is host memory that starts as
// garbage. Work runs only when a call waits for it, so a missing wait always gives a wrong answer.
// A query is no wait: polling never sees work end. Only a free on an idle stream runs at once.
//
// Settings come from the environment, and are read at every call:
//   MOCK_GPU0, MOCK_GPU1              The GPU's architecture, such as 75. Unset, it is absent.
//   MOCK_EXCLUSIVE0, MOCK_EXCLUSIVE1  1 if another process holds that GPU in exclusive mode.
//   MOCK_MEMORY                       Bytes of each GPU. Unset, they have 8 and 16 GiB.
//   MOCK_NO_POOLS                     1 if the GPUs have no memory pools.
//   MOCK_VERSION                      The driver's CUDA version. Unset, that of cuda.h.
//   MOCK_INIT, MOCK_VERSION_RESULT    What cuInit and cuDriverGetVersion return.
//   MOCK_ANNOUNCE                     1 prints a line when the driver loads.
//
// `int64_t mock_count(const char* name)` counts the calls of a function, such as "cuMemFree"; the
// live "allocations", "pools", "streams", "events" and "user objects"; and the "waits", which are
// the times that a call had to run work before it could return.
#pragma once

#include <cuda.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <thread>
#include <vector>

namespace mock {

using Action = std::function<void()>;

// Makes the running driver function return `error`.
[[noreturn]] void fail(CUresult error);
inline void require(bool condition, CUresult error = CUDA_ERROR_INVALID_VALUE) {
  if (!condition) fail(error);
}

// Runs the body of a driver function. One lock guards the whole model.
CUresult call(const Action& body, const char* function = __builtin_FUNCTION());
// Runs `action` once the running call has given up the lock.
void after_call(Action action);

std::int64_t setting(const char* name, std::int64_t unset = 0);
std::int64_t& counter(const char* name);

// Never destroyed, since libraries call the driver while the process exits.
template <class State>
State& global() {
  static auto* const state = new State;
  return *state;
}

struct Work {
  Action action;
  std::vector<std::shared_ptr<Work>> predecessors;
  bool is_done = false;
  std::chrono::steady_clock::time_point done_at;
};

struct Capture {
  std::uint64_t id;
  CUstream origin;
  CUcontext context;
  CUstreamCaptureMode mode;
  std::thread::id thread;
  CUgraph graph;
  bool has_blocking_stream;
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_ACTIVE;
};

// Where a stream or an event stands in a capture.
struct CapturePoint {
  std::shared_ptr<Capture> capture;
  std::set<std::size_t> nodes_before;

  [[nodiscard]] bool is_capturing() const {
    return capture != nullptr && capture->status != CU_STREAM_CAPTURE_STATUS_NONE;
  }
};

}  // namespace mock

struct CUctx_st {
  struct Queue {
    std::shared_ptr<mock::Work> last;
    bool is_blocking;
  };

  CUdevice device = 0;
  int references = 0;
  std::uint64_t id = 0;                   // 0 while it has no references.
  std::map<std::uint64_t, Queue> queues;  // By the stream's id. Work outlives its stream.
  // They go with the context, as in the driver, so that a sanitizer sees a later use.
  std::map<CUevent, std::shared_ptr<CUevent_st>> events;
};

struct CUstream_st {
  enum class Kind : std::uint8_t { legacy, blocking, non_blocking };

  CUcontext context;
  Kind kind;
  std::uint64_t id;
  mock::CapturePoint point{};
};

namespace mock {

// devices.cpp
CUctx_st& current_context();
std::size_t total_memory(CUdevice device);

// streams.cpp
CUstream_st& stream_of(CUstream handle);
void enqueue(CUstream_st& stream, Action action);
// Runs `action` now if the stream is idle.
void enqueue_eagerly(CUstream_st& stream, Action action);
void wait_for(const CUstream_st& stream);
void wait_for(CUctx_st& context);

// memory.cpp
bool is_on_device(const void* memory);
bool is_pageable(const void* memory);
void free_memory_of(const CUctx_st& context);

// graphs.cpp
void add_node(CapturePoint& point, Action action);
[[noreturn]] void invalidate(Capture& capture, CUresult error);
// Each fails, and invalidates the captures that forbid the call.
void refuse_unsafe_call_in_capture();
void refuse_if_capturing(const CUctx_st& context);
void refuse_legacy_stream_in_capture(const CUstream_st& stream);

inline void* pointer_to(CUdeviceptr address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace mock
