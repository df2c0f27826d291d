#include <cuseal/memory.h>

#include "cuda/runtime/memory.hpp"
#include "engine/backends.hpp"
#include "engine/memory.hpp"

using namespace cuseal;

cuseal_status cuseal_buffer_allocate(cuseal_stream stream, uint64_t bytes, void** data) {
  return guarded(__func__, [&] {
    void*& result = not_null("data", data);
    result = engine::allocate(Stream(stream), bytes, "`bytes`");
  });
}

cuseal_status cuseal_buffer_release(cuseal_stream stream, void* data) {
  return guarded(__func__, [&] { engine::release(Stream(stream), data); });
}

cuseal_status cuseal_trim_memory(int32_t device_id) {
  return guarded(__func__, [&] { engine::with_cuda([&] { cuda::trim_pool(device_id); }); });
}

cuseal_status cuseal_zero(cuseal_stream stream, cuseal_tensor* out) {
  return guarded(__func__, [&] {
    const Stream where(stream);
    const View<void> view("out", out);
    view.require_host_or_device_of(where);
    engine::zero(where, view);
  });
}

cuseal_status cuseal_copy(cuseal_stream stream, const cuseal_tensor* source,
                          cuseal_tensor* destination) {
  return guarded(__func__, [&] {
    const Stream where(stream);
    const View<const void> from("source", source);
    const View<void> to("destination", destination);
    from.require_host_or_device_of(where);
    to.require_host_or_device_of(where);
    to.require_dtype(from.dtype());
    to.require_shape(from.shape());
    to.require_apart_from(from);
    engine::copy(where, from, to);
  });
}
