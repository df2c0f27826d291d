#include "cuda/runtime/retired.hpp"

#include "cuda/runtime/memory.hpp"
#include "cuda/runtime/streams.hpp"

#include <cuseal/kit/capture.hpp>
#include <cuseal/kit/context.hpp>
#include <cuseal/kit/pool.hpp>

#include <map>
#include <mutex>
#include <optional>
#include <vector>

namespace cuseal::cuda {
namespace {

using Blocks = std::vector<RetiredBlock>;

class RetiredLists {
 public:
  // Never destroyed: memory may be retired while the process exits.
  static RetiredLists& instance() {
    static auto* const lists = new RetiredLists;
    return *lists;
  }

  // Returns how many bytes the current context now has waiting.
  std::size_t add(int device_id, RetiredBlock block) {
    const std::scoped_lock lock(mutex_);
    List& list = lists_[{device_id, detail::current_context_id()}];
    list.blocks.push_back(block);
    return list.bytes += block.bytes;
  }

  Blocks take(int device_id) {
    const std::scoped_lock lock(mutex_);
    auto node = lists_.extract({device_id, detail::current_context_id()});
    return node ? std::move(node.mapped().blocks) : Blocks{};
  }

  bool has_any(int device_id) {
    const std::scoped_lock lock(mutex_);
    const auto first = lists_.lower_bound({device_id, 0});
    return first != lists_.end() && first->first.first == device_id;
  }

 private:
  struct List {
    Blocks blocks;
    std::size_t bytes = 0;
  };

  std::mutex mutex_;
  std::map<std::pair<int, unsigned long long>, List> lists_;
};

// Asking fails for the legacy stream, while a stream that it waits for is captured.
bool is_clear_of_capture(Stream stream) {
  CUstreamCaptureStatus status{};
  return cuStreamIsCapturing(stream, &status) == CUDA_SUCCESS &&
         status == CU_STREAM_CAPTURE_STATUS_NONE;
}

// Makes the stream wait for all the work so far in the current context. True if there is none.
bool follow_context([[maybe_unused]] Stream stream) {
#if CUDA_VERSION >= 12050
  CUevent event = create_untimed_event();
  const bool is_waiting = cuCtxRecordEvent(detail::current_context(), event) == CUDA_SUCCESS &&
                          cuStreamWaitEvent(stream, event, CU_EVENT_WAIT_DEFAULT) == CUDA_SUCCESS;
  const bool is_idle = cuEventQuery(event) == CUDA_SUCCESS;
  destroy_event(event);
  if (is_waiting) return is_idle;
#endif
  synchronize_context();
  return true;
}

// Freeing pinned memory stalls every thread until the GPU is idle. Device memory needs no wait.
void reclaim(int device_id, bool may_stall) {
  RetiredLists& lists = RetiredLists::instance();
  const Blocks blocks = lists.take(device_id);
  if (blocks.empty()) return;
  const RelaxedCapture relaxed;
  std::optional<OwnStream> last;
  bool frees_pinned = false;
  try {
    frees_pinned = follow_context(last.emplace(device_id)) || may_stall;
  } catch (...) {
    for (const RetiredBlock& block : blocks) lists.add(device_id, block);
    throw;
  }
  for (const RetiredBlock& block : blocks) {
    if (!block.is_pinned) {
      discard(*last, block.memory);
    } else if (frees_pinned) {
      discard_pinned(block.memory);
    } else {
      lists.add(device_id, block);
    }
  }
}

}  // namespace

void retire(Stream stream, RetiredBlock block) {
  const int device_id = stream.device_id();
  const std::size_t waiting = RetiredLists::instance().add(device_id, block);
  if (waiting > pool::total_memory(device_id) / 16 && is_clear_of_capture(stream))
    reclaim(device_id, block.is_pinned);
}

void reclaim_retired(Stream stream) {
  if (is_clear_of_capture(stream)) reclaim(stream.device_id(), false);
}

void drain_retired(int device_id) {
  if (!RetiredLists::instance().has_any(device_id)) return;
  const ContextGuard guard(Stream::default_on_gpu(device_id));
  reclaim(device_id, true);
  synchronize_context();
}

}  // namespace cuseal::cuda
