#include "cuda/runtime/constants.hpp"

#include "cuda/runtime/memory.hpp"
#include "cuda/runtime/streams.hpp"

#include <cuseal/kit/capture.hpp>
#include <cuseal/kit/context.hpp>

#include <atomic>

namespace cuseal::cuda {
namespace {

// What a graph holds. The driver lets go of it on a thread that may not call CUDA, so it then waits
// in a list.
struct GraphShare {
  std::shared_ptr<Constants> constants;
  GraphShare* next = nullptr;
};

constinit std::atomic<GraphShare*> returned_shares = nullptr;

void return_share(void* held) {
  auto* share = static_cast<GraphShare*>(held);
  share->next = returned_shares.load();
  while (!returned_shares.compare_exchange_weak(share->next, share)) {
  }
}

// NULL if the capture is ruined.
CUgraph graph_of(CUstream capturing) {
  CUstreamCaptureStatus status{};
  CUgraph graph = nullptr;
#if CUDA_VERSION >= 13000
  const CUresult result =
      cuStreamGetCaptureInfo(capturing, &status, nullptr, &graph, nullptr, nullptr, nullptr);
#else
  const CUresult result =
      cuStreamGetCaptureInfo(capturing, &status, nullptr, &graph, nullptr, nullptr);
#endif
  check(result, "asking for the graph that is being captured");
  return status == CU_STREAM_CAPTURE_STATUS_ACTIVE ? graph : nullptr;
}

}  // namespace

Constants::Constants(int device_id) : device_id_(device_id) {
  unsigned flags = 0;
  int is_active = 0;
  check(cuDevicePrimaryCtxGetState(device_id, &flags, &is_active), "asking about the context");
  if (is_active != 0) primary_context_ = detail::primary_context(device_id);
}

Constants::~Constants() {
  try {
    if (is_used_on_default_stream_ && !record_default_stream()) {
      auto heir = std::make_shared<Constants>(device_id_);
      heir->blocks_.swap(blocks_);
      heir->last_uses_.swap(last_uses_);
      heir->is_used_on_default_stream_ = true;
      return_share(new GraphShare{std::move(heir)});
      return;
    }
    const ContextGuard guard(Stream::default_on_gpu(device_id_));
    const OwnStream last(device_id_);
    for (const auto& [ids, use] : last_uses_) {
      if (!detail::is_alive(use.context, ids.first)) continue;
      cuStreamWaitEvent(last, use.event, CU_EVENT_WAIT_DEFAULT);
      destroy_event(use.event);
    }
    for (void* block : blocks_) discard(last, block);
  } catch (...) {  // NOLINT(bugprone-empty-catch)
    // The device is lost, or this is a forked child.
  }
}

void* Constants::allocate(Stream stream, std::size_t bytes, const char* purpose) {
  if (blocks_.empty()) release_constants_of_dead_graphs();
  void*& block = blocks_.emplace_back();
  block = cuda::allocate(stream, bytes, purpose);
  return block;
}

// False while that would ruin the capture of a stream that the default one waits for.
bool Constants::record_default_stream() {
  const ContextGuard guard(primary_context_);
  const Stream stream = Stream::default_on_gpu(device_id_);
  CUstreamCaptureStatus status{};
  if (cuStreamIsCapturing(stream, &status) == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT) return false;
  record_event_on(stream);
  return true;
}

void Constants::record_use(Stream stream) {
  if (stream.handle() == nullptr && detail::current_context() == primary_context_) {
    is_used_on_default_stream_.store(true, std::memory_order_relaxed);
  } else {
    is_capturing(stream) ? share_with_graph(stream) : record_event_on(stream);
  }
}

void Constants::record_event_on(Stream stream) {
  const RelaxedCapture relaxed;
  unsigned long long stream_id = 0;
  check(cuStreamGetId(stream, &stream_id), "identifying `stream`");
  const std::pair<std::uint64_t, std::uint64_t> ids{detail::current_context_id(), stream_id};

  const std::scoped_lock lock(mutex_);
  if (!last_uses_.contains(ids)) {
    // Another context may be gone, and its events with it.
    std::erase_if(last_uses_, [&](const auto& use) {
      const bool is_over =
          use.first.first == ids.first && cuEventQuery(use.second.event) != CUDA_ERROR_NOT_READY;
      if (is_over) destroy_event(use.second.event);
      return is_over;
    });
    last_uses_.emplace(ids, Use{detail::current_context(), create_untimed_event()});
  }
  check(cuEventRecord(last_uses_[ids].event, stream), "recording an event");
}

void Constants::share_with_graph(Stream capturing) {
  constexpr const char* action = "tying memory to the graph that is being captured";
  release_constants_of_dead_graphs();
  CUgraph graph = graph_of(capturing);
  if (graph == nullptr) return;
  auto share = std::make_unique<GraphShare>(GraphShare{shared_from_this()});
  CUuserObject object = nullptr;
  check(
      cuUserObjectCreate(&object, share.get(), return_share, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC),
      action);
  share.release();  // NOLINT(bugprone-unused-return-value): the object has it.
  const CUresult result = cuGraphRetainUserObject(graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE);
  if (result != CUDA_SUCCESS) cuUserObjectRelease(object, 1);
  check(result, action);
}

void release_constants_of_dead_graphs() {
  GraphShare* share = returned_shares.exchange(nullptr);
  while (share != nullptr) share = std::unique_ptr<GraphShare>(share)->next;
}

}  // namespace cuseal::cuda
