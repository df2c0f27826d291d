#include <cuseal/memory.h>

#include "cuda/runtime/memory.hpp"
#include "engine/backends.hpp"
#include "engine/memory.hpp"

#include <cuseal/kit/export.hpp>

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

namespace cuseal::capi {

static void zero(Stream stream, const StagedView<void>& out) { engine::zero(stream, out); }
CUSEAL_EXPORT(zero, "Sets every byte to zero.", out);

static void copy(Stream stream, const StagedView<const void>& source,
                 const StagedView<void>& destination) {
  destination.require_dtype(source.dtype());
  destination.require_shape(source.shape());
  destination.require_apart_from(source);
  engine::copy(stream, source, destination);
}
CUSEAL_EXPORT(copy, "Copies between tensors of one dtype and shape.", source, destination);

}  // namespace cuseal::capi
