// Streams and events. Each piece of work names what must come before it, and nothing else does.
#include "model.hpp"

#include <driver_types.h>

#include <algorithm>
#include <utility>

struct CUevent_st {
  CUcontext context;
  bool is_timed;
  std::shared_ptr<mock::Work> work = nullptr;  // NULL until it is recorded outside a capture.
  mock::CapturePoint point{};
};

namespace mock {
namespace {

using Kind = CUstream_st::Kind;
using Works = std::vector<std::shared_ptr<Work>>;

// A legacy stream's thread is none.
using DefaultStreams = std::map<std::pair<std::uint64_t, std::thread::id>, CUstream_st>;

std::uint64_t last_stream_id = 0;

bool is_pending(const std::shared_ptr<Work>& work) { return work != nullptr && !work->is_done; }

// Recording an event and waiting for one take no time, so they alone keep no stream busy.
bool is_busy(Works stack) {
  std::set<const Work*> seen;
  while (!stack.empty()) {
    const std::shared_ptr<Work> work = stack.back();
    stack.pop_back();
    if (!is_pending(work) || !seen.insert(work.get()).second) continue;
    if (work->action) return true;
    stack.insert(stack.end(), work->predecessors.begin(), work->predecessors.end());
  }
  return false;
}

// With a stack of its own, since a stream may be thousands deep.
void finish(Works stack) {
  if (is_busy(stack)) ++counter("waits");
  std::ranges::reverse(stack);
  while (!stack.empty()) {
    const std::shared_ptr<Work> work = stack.back();
    if (!is_pending(work)) {
      stack.pop_back();
    } else if (!work->predecessors.empty()) {
      stack.push_back(work->predecessors.back());
      work->predecessors.pop_back();
    } else {
      if (work->action) std::exchange(work->action, nullptr)();
      work->is_done = true;
      work->done_at = std::chrono::steady_clock::now();
    }
  }
}

// The last work of each stream of the context that `is_wanted`.
template <class IsWanted>
Works last_work_in(CUctx_st& context, const IsWanted& is_wanted) {
  std::erase_if(context.queues, [](const auto& entry) { return entry.second.last->is_done; });
  Works works;
  for (const auto& [id, queue] : context.queues) {
    if (is_wanted(id, queue)) works.push_back(queue.last);
  }
  return works;
}

Works pending_in(CUctx_st& context) {
  return last_work_in(context, [](auto /*id*/, const auto& /*queue*/) { return true; });
}

CUstream_st& default_stream(CUcontext context, Kind kind) {
  const std::thread::id thread =
      kind == Kind::legacy ? std::thread::id() : std::this_thread::get_id();
  const CUstream_st fresh{context, kind, ++last_stream_id};
  return global<DefaultStreams>().try_emplace({context->id, thread}, fresh).first->second;
}

// The legacy stream follows the blocking streams of its context, and they follow it.
Works ahead_of(const CUstream_st& stream) {
  const std::uint64_t legacy = default_stream(stream.context, Kind::legacy).id;
  return last_work_in(*stream.context, [&](std::uint64_t id, const CUctx_st::Queue& queue) {
    return id == stream.id || (stream.kind == Kind::legacy && queue.is_blocking) ||
           (stream.kind == Kind::blocking && id == legacy);
  });
}

std::shared_ptr<Work> append(const CUstream_st& stream, Action action) {
  refuse_legacy_stream_in_capture(stream);
  auto work = std::make_shared<Work>();
  work->action = std::move(action);
  work->predecessors = ahead_of(stream);
  stream.context->queues[stream.id] = {work, stream.kind != Kind::non_blocking};
  return work;
}

const CUstream_st& not_captured(CUstream handle) {
  const CUstream_st& stream = stream_of(handle);
  if (stream.point.is_capturing())
    invalidate(*stream.point.capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  return stream;
}

const CUstream_st& inspected(CUstream handle) {
  const CUstream_st& stream = not_captured(handle);
  refuse_legacy_stream_in_capture(stream);
  refuse_unsafe_call_in_capture();
  return stream;
}

const std::shared_ptr<Work>& inspected(CUevent event) {
  if (event->point.capture != nullptr) invalidate(*event->point.capture, CUDA_ERROR_CAPTURED_EVENT);
  refuse_unsafe_call_in_capture();
  return event->work;
}

void join_capture(CUstream_st& stream, const CapturePoint& point) {
  require(point.is_capturing());
  if (stream.kind == Kind::legacy) invalidate(*point.capture, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
  if (!stream.point.is_capturing()) stream.point = point;
  if (stream.point.capture != point.capture)
    invalidate(*stream.point.capture, CUDA_ERROR_STREAM_CAPTURE_MERGE);
  if (stream.kind == Kind::blocking) point.capture->has_blocking_stream = true;
  stream.point.nodes_before.insert(point.nodes_before.begin(), point.nodes_before.end());
}

}  // namespace

CUstream_st& stream_of(CUstream handle) {
  if (handle == nullptr || handle == CU_STREAM_LEGACY)
    return default_stream(&current_context(), Kind::legacy);
  if (handle == CU_STREAM_PER_THREAD) return default_stream(&current_context(), Kind::blocking);
  require(handle->context->references > 0, CUDA_ERROR_CONTEXT_IS_DESTROYED);
  return *handle;
}

void enqueue(CUstream_st& stream, Action action) {
  if (stream.point.is_capturing()) return add_node(stream.point, std::move(action));
  append(stream, std::move(action));
}

void enqueue_eagerly(CUstream_st& stream, Action action) {
  const bool must_wait = stream.point.is_capturing() || is_busy(ahead_of(stream));
  must_wait ? enqueue(stream, std::move(action)) : action();
}

void wait_for(const CUstream_st& stream) { finish(ahead_of(stream)); }

void wait_for(CUctx_st& context) { finish(pending_in(context)); }

extern "C" {

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return call([&] {
    const Kind kind = flags == CU_STREAM_NON_BLOCKING ? Kind::non_blocking : Kind::blocking;
    *stream = new CUstream_st{&current_context(), kind, ++last_stream_id};
    ++counter("streams");
  });
}

CUresult cuStreamDestroy(CUstream stream) {
  return call([&] {
    require(stream != nullptr && stream != CU_STREAM_LEGACY && stream != CU_STREAM_PER_THREAD,
            CUDA_ERROR_INVALID_HANDLE);
    delete stream;
    --counter("streams");
  });
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
  return call([&] { *context = stream_of(stream).context; });
}

CUresult cuStreamGetId(CUstream stream, unsigned long long* id) {
  return call([&] { *id = not_captured(stream).id; });
}

CUresult cuStreamQuery(CUstream stream) {
  return call([&] { require(!is_busy(ahead_of(inspected(stream))), CUDA_ERROR_NOT_READY); });
}

CUresult cuStreamSynchronize(CUstream stream) {
  return call([&] { wait_for(inspected(stream)); });
}

CUresult cuStreamWaitEvent(CUstream handle, CUevent event, unsigned flags) {
  return call([&] {
    CUstream_st& stream = stream_of(handle);
    if (event->point.capture != nullptr) return join_capture(stream, event->point);
    if (!stream.point.is_capturing())
      return append(stream, nullptr)->predecessors.push_back(event->work);
    if (flags != CU_EVENT_WAIT_EXTERNAL)
      invalidate(*stream.point.capture, CUDA_ERROR_STREAM_CAPTURE_ISOLATION);
    add_node(stream.point, [work = event->work] { finish({work}); });
  });
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void* data) {
  return call([&] { enqueue(stream_of(stream), [=] { function(data); }); });
}

// A kernel is a CUhostFn. It is called once, with a copy of the parameter buffer in `extra`.
CUresult cuLaunchKernel(CUfunction kernel, unsigned, unsigned, unsigned, unsigned, unsigned,
                        unsigned, unsigned, CUstream handle, void**, void** extra) {
  return call([&] {
    CUstream_st& stream = stream_of(handle);
    require(stream.context == &current_context(), CUDA_ERROR_INVALID_HANDLE);
    require(extra != nullptr && extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER &&
            extra[2] == CU_LAUNCH_PARAM_BUFFER_SIZE);
    const auto* buffer = static_cast<const char*>(extra[1]);
    std::vector<char> parameters(buffer, buffer + *static_cast<std::size_t*>(extra[3]));
    enqueue(stream, [=]() mutable { reinterpret_cast<CUhostFn>(kernel)(parameters.data()); });
  });
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  return call([&] {
    CUctx_st& context = current_context();
    const bool is_timed = (flags & CU_EVENT_DISABLE_TIMING) == 0;
    const auto created = std::make_shared<CUevent_st>(CUevent_st{&context, is_timed});
    *event = created.get();
    context.events.emplace(*event, created);
    ++counter("events");
  });
}

CUresult cuEventDestroy(CUevent event) {
  return call([&] {
    require(event != nullptr, CUDA_ERROR_INVALID_HANDLE);
    event->context->events.erase(event);
    --counter("events");
  });
}

CUresult cuEventRecord(CUevent event, CUstream handle) {
  return call([&] {
    const CUstream_st& stream = stream_of(handle);
    require(event->context == stream.context, CUDA_ERROR_INVALID_HANDLE);
    const bool is_captured = stream.point.is_capturing();
    event->work = is_captured ? nullptr : append(stream, nullptr);
    event->point = is_captured ? stream.point : CapturePoint{};
  });
}

CUresult cuCtxRecordEvent(CUcontext context, CUevent event) {
  return call([&] {
    // An earlier driver lacks it, and the kit's stub then gives this error.
    require(setting("MOCK_VERSION", 12050) >= 12050,
            static_cast<CUresult>(cudaErrorCallRequiresNewerDriver));
    require(event->context == context, CUDA_ERROR_INVALID_HANDLE);
    refuse_if_capturing(*context);
    event->point = {};
    event->work = std::make_shared<Work>();
    event->work->predecessors = pending_in(*context);
  });
}

CUresult cuEventQuery(CUevent event) {
  return call([&] { require(!is_busy({inspected(event)}), CUDA_ERROR_NOT_READY); });
}

CUresult cuEventSynchronize(CUevent event) {
  return call([&] { finish({inspected(event)}); });
}

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return call([&] {
    for (CUevent event : {start, end}) {
      require(event->is_timed && event->work != nullptr, CUDA_ERROR_INVALID_HANDLE);
      require(!is_busy({event->work}), CUDA_ERROR_NOT_READY);
    }
    finish({start->work, end->work});
    const auto elapsed = end->work->done_at - start->work->done_at;
    *milliseconds = std::chrono::duration<float, std::milli>(elapsed).count();
  });
}
}

}  // namespace mock
