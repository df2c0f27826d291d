// CUDA streams and events. A function that takes a Stream needs its context to be current.
#pragma once

#include <cuseal/kit/stream.hpp>

#include <cstdint>

struct CUevent_st;

namespace cuseal::cuda {

// Makes a stream that does not wait for the default one.
void* create_stream();
void destroy_stream(Stream stream);
void synchronize(Stream stream);
void synchronize_context();
bool is_captured(Stream stream);
// Needs no context. A default stream is on the best GPU.
int device_of_stream(void* handle);

// A stream in the current context. What is queued on it still runs once it is gone.
class OwnStream : public Stream {
 public:
  explicit OwnStream(int device_id) : Stream({CUSEAL_CUDA, device_id, create_stream()}) {}
  ~OwnStream();
  OwnStream(const OwnStream&) = delete;
  OwnStream& operator=(const OwnStream&) = delete;
};

CUevent_st* create_untimed_event();
CUevent_st* record_event(Stream stream);
void destroy_event(CUevent_st* event) noexcept;
void wait_for(Stream stream, CUevent_st* event);
void synchronize(CUevent_st* event);
bool has_happened(CUevent_st* event);
double seconds_between(CUevent_st* start, CUevent_st* end);

}  // namespace cuseal::cuda
