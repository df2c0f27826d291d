// The driver moves pageable memory with one thread, which is slower than the link. Here several
// threads each take a lane of a ring: two pinned chunks, of which one is filled while the other
// flies.
#include "cuda/runtime/transfer.hpp"

#include "core/os/memory.hpp"
#include "core/os/threads.hpp"
#include "cuda/runtime/memory.hpp"
#include "cuda/runtime/streams.hpp"

#include <cuseal/kit/context.hpp>
#include <cuseal/kit/portable.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <memory>
#include <utility>

namespace cuseal::cuda {
namespace {

// Small enough to be in the cache still when it is read again.
constexpr std::size_t chunk_bytes = 1 << 20;
constexpr std::size_t most_lanes = 15;
constexpr std::size_t least_for_the_ring = 16 << 20;

// The memory is ours and not the driver's, so it survives the context that pinned it.
struct Lane {
  std::atomic_flag is_taken;
  char* memory = nullptr;
};

constinit std::array<Lane, most_lanes> ring;

// A lane for the length of one copy, if any is free.
class TakenLane {
 public:
  explicit TakenLane(Stream stream) : stream_(stream) {
    auto* const free =
        std::ranges::find_if(ring, [](Lane& lane) { return !lane.is_taken.test_and_set(); });
    if (free != ring.end()) lane_.reset(&*free);
  }

  // Its chunks may still be in flight after an error.
  ~TakenLane() {
    for (CUevent event : events_) {
      if (event == nullptr) continue;
      cuEventSynchronize(event);
      destroy_event(event);
    }
  }
  TakenLane(const TakenLane&) = delete;
  TakenLane& operator=(const TakenLane&) = delete;

  [[nodiscard]] bool prepare() {
    if (lane_ == nullptr) return false;
    if (lane_->memory == nullptr) {
      lane_->memory = static_cast<char*>(os::allocate(2 * chunk_bytes, "staging a copy").release());
    }
    if (!is_pinned(lane_->memory, 2 * chunk_bytes)) {
      // If this fails the copy is slower, and no less right.
      cuMemHostRegister(lane_->memory, 2 * chunk_bytes, CU_MEMHOSTREGISTER_PORTABLE);
    }
    for (CUevent& event : events_)
      check(cuEventCreate(&event, CU_EVENT_DISABLE_TIMING), "creating an event");
    return true;
  }

  // The chunk of this turn, once its last flight is over.
  [[nodiscard]] char* await(unsigned turn) const {
    synchronize(events_[turn % 2]);
    return lane_->memory + turn % 2 * chunk_bytes;
  }

  void fly(unsigned turn, const void* source, void* destination, std::size_t bytes) const {
    copy(stream_, source, destination, bytes);
    check(cuEventRecord(events_[turn % 2], stream_), "recording an event");
  }

 private:
  struct Return {
    void operator()(Lane* lane) const { lane->is_taken.clear(); }
  };

  Stream stream_;
  std::unique_ptr<Lane, Return> lane_;
  std::array<CUevent, 2> events_{};
};

struct Piece {
  std::size_t offset;
  std::size_t bytes;
};

// Runs `worker(lane, next_piece)` on several threads. Returns false if no lane was free.
template <class Worker>
bool through_the_ring(Stream stream, std::size_t bytes, const Cancellation& cancellation,
                      const Worker& worker) {
  // So that no lane waits behind a kernel, and a per-thread default stream is in order too.
  synchronize(stream);
  CUcontext context = nullptr;
  check(cuCtxGetCurrent(&context), "asking for the current context");
  const std::size_t pieces = divide_up(bytes, chunk_bytes);
  const auto threads = std::min<std::size_t>(
      {most_lanes, pieces / 4, static_cast<std::size_t>(os::available_processors())});
  std::atomic<bool> had_lane = false;
  os::share_tasks(pieces, static_cast<int>(threads), [&](os::Tasks& tasks) {
    const ContextGuard guard(context);
    TakenLane lane(stream);
    if (!lane.prepare()) return;
    had_lane = true;
    worker(lane, [&]() -> Piece {
      cancellation.throw_if_requested();
      const std::size_t offset = std::min(tasks.take().value_or(pieces) * chunk_bytes, bytes);
      return {offset, std::min(chunk_bytes, bytes - offset)};
    });
  });
  return had_lane;
}

void spread(const char* chunk, Piece piece, const HostRows& rows) {
  for (std::size_t done = 0; done < piece.bytes;) {
    const std::size_t row = (piece.offset + done) / rows.row_bytes;
    const std::size_t column = (piece.offset + done) % rows.row_bytes;
    const std::size_t bytes = std::min(rows.row_bytes - column, piece.bytes - done);
    std::memcpy(static_cast<char*>(rows.data) + row * rows.pitch + column, chunk + done, bytes);
    done += bytes;
  }
}

}  // namespace

void upload(Stream stream, const void* source, void* destination, std::size_t bytes,
            const Cancellation& cancellation) {
  const auto worker = [&](const TakenLane& lane, const auto& next_piece) {
    unsigned turn = 0;
    for (Piece piece = next_piece(); piece.bytes > 0; piece = next_piece(), ++turn) {
      char* chunk = lane.await(turn);
      std::memcpy(chunk, static_cast<const char*>(source) + piece.offset, piece.bytes);
      lane.fly(turn, chunk, static_cast<char*>(destination) + piece.offset, piece.bytes);
    }
  };
  const bool suits_the_ring = bytes >= least_for_the_ring && !is_pinned(source, bytes);
  if (!suits_the_ring || !through_the_ring(stream, bytes, cancellation, worker)) {
    copy(stream, source, destination, bytes);
  }
}

void upload(Stream stream, const HostRows& source, void* destination,
            const Cancellation& cancellation) {
  const auto& [data, row_bytes, rows, pitch] = source;
  if (rows == 1) return upload(stream, data, destination, row_bytes, cancellation);
  check(cudaMemcpy2DAsync(destination, row_bytes, data, pitch, row_bytes, rows,
                          cudaMemcpyHostToDevice, stream),
        "copying to the device");
}

void download(Stream stream, const void* source, const HostRows& destination,
              const Cancellation& cancellation) {
  const auto worker = [&](const TakenLane& lane, const auto& next_piece) {
    Piece flying{};
    for (unsigned turn = 0; turn == 0 || flying.bytes > 0; ++turn) {
      const Piece next = next_piece();
      lane.fly(turn, static_cast<const char*>(source) + next.offset, lane.await(turn), next.bytes);
      spread(lane.await(turn + 1), std::exchange(flying, next), destination);
    }
  };
  const auto& [data, row_bytes, rows, pitch] = destination;
  const std::size_t bytes = rows * row_bytes;
  const bool suits_the_ring =
      bytes >= least_for_the_ring && !is_pinned(data, (rows - 1) * pitch + row_bytes);
  if (suits_the_ring && through_the_ring(stream, bytes, cancellation, worker)) return;
  if (rows == 1) return copy(stream, source, data, bytes);
  check(cudaMemcpy2DAsync(data, pitch, source, row_bytes, row_bytes, rows, cudaMemcpyDeviceToHost,
                          stream),
        "copying to the host");
}

}  // namespace cuseal::cuda
