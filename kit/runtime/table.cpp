// The functions behind <prefix>kit__runtime().
#include "runtime.hpp"

#include <cuseal/kit/array.hpp>

namespace cuseal::detail {
namespace table {
namespace {

constexpr cuseal_stream on_cpu{CUSEAL_CPU, 0, nullptr};

// Runs `work` unless the stream is the CPU, which has nothing queued.
cuseal_status if_on_gpu(const char* function, cuseal_stream raw, void (*work)(Stream)) {
  return guarded(function, [&] {
    if (const Stream stream(raw); !stream.is_cpu()) work(stream);
  });
}

cuseal_status stream_wait_stream(cuseal_stream stream, cuseal_stream other) {
  return guarded(__func__, [&] {
    const Stream later(stream);
    const Stream earlier(other);
    if (earlier.is_cpu()) return;
    later.is_cpu() ? gpu_side::synchronize(earlier) : gpu_side::follow(later, earlier);
  });
}

const char* last_error() { return cuseal::last_error().message.data(); }
const char* last_error_cause() { return cuseal::last_error().cause; }

cuseal_status buffer_allocate(cuseal_stream stream, std::uint64_t bytes, void** data) {
  return guarded(__func__, [&] {
    void*& result = not_null("data", data);
    result = allocate_buffer(Stream(stream), bytes, "`bytes`");
  });
}

cuseal_status buffer_release(cuseal_stream stream, void* data) {
  return guarded(__func__, [&] { release_buffer(Stream(stream), data); });
}

cuseal_status buffer_retire(cuseal_stream stream, void* data, std::uint64_t /*bytes*/) {
  const cuseal_status status = if_on_gpu(__func__, stream, gpu_side::synchronize_context);
  return status == CUSEAL_OK ? buffer_release(stream, data) : status;
}

cuseal_status pinned_allocate(cuseal_stream stream, std::uint64_t bytes, void** data) {
  if (stream.device_type == CUSEAL_CPU) return buffer_allocate(stream, bytes, data);
  return guarded(__func__, [&] {
    void*& result = not_null("data", data);
    result = bytes == 0 ? nullptr : gpu_side::allocate_pinned(Stream(stream), bytes);
  });
}

cuseal_status pinned_retire(cuseal_stream stream, void* data, std::uint64_t /*bytes*/) {
  if (stream.device_type == CUSEAL_CPU || data == nullptr) return buffer_release(stream, data);
  return guarded(__func__, [&] { gpu_side::release_pinned(Stream(stream), data); });
}

cuseal_status copy(cuseal_stream stream, const cuseal_tensor* source, cuseal_tensor* destination) {
  return guarded(__func__, [&] {
    copy_into(Stream(stream), View<const void>(Tensor("source", source)),
              View<void>(Tensor("destination", destination)));
  });
}

cuseal_status trim_memory(std::int32_t device_id) {
  return guarded(__func__, [&] { gpu_side::trim(device_id); });
}

cuseal_stream stream_best() {
  const ThreadCancellationDeferred deferred;
  try {
    return {CUSEAL_CUDA, gpu_side::device_of(nullptr), nullptr};
  } catch (...) {
    return on_cpu;
  }
}

cuseal_status stream_create_cpu(std::int32_t /*threads*/, cuseal_stream* stream) {
  return guarded(__func__, [&] { not_null("stream", stream) = on_cpu; });
}

cuseal_status stream_create_cuda(std::int32_t device_id, cuseal_stream* stream) {
  return guarded(__func__, [&] {
    cuseal_stream& result = not_null("stream", stream);
    result = gpu_side::create_stream(device_id);
  });
}

cuseal_status stream_from_handle(void* handle, cuseal_stream* stream) {
  return guarded(__func__, [&] {
    not_null("stream", stream) = {CUSEAL_CUDA, gpu_side::device_of(handle), handle};
  });
}

cuseal_status stream_release(cuseal_stream stream) {
  return if_on_gpu(__func__, stream, gpu_side::destroy_stream);
}

cuseal_status stream_synchronize(cuseal_stream stream) {
  return if_on_gpu(__func__, stream, gpu_side::synchronize);
}

cuseal_status stream_synchronize_all(cuseal_stream stream) {
  return if_on_gpu(__func__, stream, gpu_side::synchronize_context);
}

cuseal_status stream_is_capturing(cuseal_stream raw, std::int32_t* capturing) {
  return guarded(__func__, [&] {
    const Stream stream(raw);
    not_null("capturing", capturing) = !stream.is_cpu() && gpu_side::is_captured(stream) ? 1 : 0;
  });
}

cuseal_status stream_cancel(cuseal_stream /*stream*/) { return CUSEAL_OK; }

constexpr cuseal_runtime functions{sizeof(cuseal_runtime),
                                   find_entry,
                                   release_result,
                                   stream_wait_stream,
                                   last_error,
                                   last_error_cause,
                                   buffer_allocate,
                                   buffer_release,
                                   buffer_retire,
                                   pinned_allocate,
                                   pinned_retire,
                                   copy,
                                   trim_memory,
                                   stream_best,
                                   stream_create_cpu,
                                   stream_create_cuda,
                                   stream_from_handle,
                                   stream_release,
                                   stream_synchronize,
                                   stream_synchronize_all,
                                   stream_is_capturing,
                                   stream_cancel};

}  // namespace
}  // namespace table

const cuseal_runtime* runtime() { return &table::functions; }

}  // namespace cuseal::detail
