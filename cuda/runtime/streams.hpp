// CUDA streams and events. A function that takes a Stream needs its context to be current.
#pragma once

#include <cuseal/kit/stream.hpp>

struct CUevent_st;

namespace cuseal::cuda {

// Makes a stream that does not wait for the default one.
void* create_stream();
void destroy_stream(Stream stream);
void discard_stream(Stream stream) noexcept;
void synchronize(Stream stream);
void synchronize_context();

CUevent_st* record_event(Stream stream);
void destroy_event(CUevent_st* event) noexcept;
void wait_for(Stream stream, CUevent_st* event);
void synchronize(CUevent_st* event);
bool has_happened(CUevent_st* event);
double seconds_between(CUevent_st* start, CUevent_st* end);

}  // namespace cuseal::cuda
