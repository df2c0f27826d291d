// Device memory that is written once, and then read from any stream and any graph.
#pragma once

#include <cuseal/kit/stream.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

struct CUctx_st;
struct CUevent_st;

namespace cuseal::cuda {

// Its memory is freed in the order of the streams that used it, so destroying it waits for nothing.
// A graph that has captured a use shares in owning it.
class Constants : public std::enable_shared_from_this<Constants> {
 public:
  explicit Constants(int device_id);
  ~Constants();
  Constants(const Constants&) = delete;
  Constants& operator=(const Constants&) = delete;

  // These need the stream's context to be current.
  void* allocate(Stream stream, std::size_t bytes, const char* purpose);
  // Keeps the memory for the work so far on the stream.
  void record_use(Stream stream);

 private:
  struct Use {
    CUctx_st* context;
    CUevent_st* event;
  };

  void share_with_graph(Stream capturing);
  void record_event_on(Stream stream);
  bool record_default_stream();

  int device_id_;
  std::vector<void*> blocks_;
  // The primary context's default stream is always there, so its event can wait until the end.
  CUctx_st* primary_context_ = nullptr;
  std::atomic<bool> is_used_on_default_stream_ = false;
  std::mutex mutex_;
  // By the ids of the context and the stream, which are never reused.
  std::map<std::pair<std::uint64_t, std::uint64_t>, Use> last_uses_;
};

// Frees the constants that only graphs owned, where those are gone, and those that a capture has
// kept from being freed.
void release_constants_of_dead_graphs();

}  // namespace cuseal::cuda
