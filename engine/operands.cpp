#include "engine/operands.hpp"

namespace cuseal::engine {
namespace {

Stream side_of(const Tensor& tensor, Stream stream) {
  return tensor.is_on_host() ? Stream::on_cpu() : stream;
}

bool suits_kernels(const Tensor& tensor, GpuAlignment alignment) {
  return tensor.is_contiguous() && is_aligned(tensor, alignment);
}

Buffer memory_for(Stream stream, const Tensor& original, cuseal_dtype dtype) {
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(original.size(), dtype.bits / 8, &bytes)) throw std::bad_alloc();
  return make_buffer(side_of(original, stream), bytes,
                     text("a copy of `", original.name(), "`").c_str());
}

}  // namespace

StandIn::StandIn(Stream stream, const Tensor& original, cuseal_dtype dtype)
    : memory_(memory_for(stream, original, dtype)),
      tensor_(tensor_of(original.name(), memory_.get(), side_of(original, stream).device(), dtype,
                        original.shape())) {}

Input::Input(Stream stream, const Tensor& given, cuseal_dtype dtype, GpuAlignment alignment)
    : given_(given) {
  if (suits_kernels(given, alignment) && given.dtype() == dtype) return;
  copy_strided(stream, given, copy_.emplace(stream, given, dtype).tensor());
}

Output::Output(Stream stream, const Tensor* out, const Tensor& input, Extents shape,
               cuseal_dtype dtype, GpuAlignment alignment)
    : stream_(stream),
      alignment_(alignment),
      made_(out == nullptr ? std::optional(empty_on_device_of(stream, input, shape, dtype))
                           : std::nullopt),
      tensor_(made_ ? *made_ : *out) {
  tensor_.require_shape(shape);
  tensor_.require_dtype(dtype);
}

Tensor Output::place_for(const Tensor& arranged, cuseal_dtype dtype) {
  if (may_be_ && !arranged.is_same_memory_as(*may_be_)) keep_apart_from(*may_be_);
  if (suits_kernels(arranged, alignment_) && !is_in_the_way_ && arranged.dtype() == dtype)
    return arranged;
  return stand_in_.emplace(stream_, arranged_.emplace(arranged), dtype).tensor();
}

std::optional<Array<void>> Output::finish() {
  if (stand_in_ && arranged_) copy_strided(stream_, stand_in_->tensor(), *arranged_);
  return std::move(made_);
}

Array<void> empty_on_device_of(Stream stream, const Tensor& input, Extents shape,
                               cuseal_dtype dtype) {
  return empty(side_of(input, stream), shape, dtype);
}

}  // namespace cuseal::engine
