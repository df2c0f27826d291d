// The table that every sealed library has, filled with this one's public functions.
#include <cuseal/library.h>
#include <cuseal/memory.h>
#include <cuseal/streams.h>

#include "engine/event.hpp"

#include <cuseal/kit/export/call.hpp>

using namespace cuseal;

static cuseal_status stream_wait_stream(cuseal_stream stream, cuseal_stream other) {
  return guarded(__func__, [&] { engine::Event(Stream(other)).hold_back(Stream(stream)); });
}

const cuseal_runtime* cuseal_kit__runtime() {
  static constexpr cuseal_runtime functions{
      sizeof functions,           detail::find_entry,
      detail::release_result,     stream_wait_stream,
      cuseal_last_error,          cuseal_last_error_cause,
      cuseal_buffer_allocate,     cuseal_buffer_release,
      cuseal_buffer_retire,       cuseal_pinned_allocate,
      cuseal_pinned_retire,       cuseal_copy,
      cuseal_trim_memory,         cuseal_stream_best,
      cuseal_stream_create_cpu,   cuseal_stream_create_cuda,
      cuseal_stream_from_handle,  cuseal_stream_release,
      cuseal_stream_synchronize,  cuseal_stream_synchronize_all,
      cuseal_stream_is_capturing, cuseal_stream_cancel};
  return &functions;
}
