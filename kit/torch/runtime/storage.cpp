// New tensors, and who owns their memory.
#include "frame.hpp"

#include <ATen/Context.h>
#include <cuseal/kit/array.hpp>

#include <runtime.hpp>

namespace cuseal::pytorch {
namespace {

// Replaces what the storage has.
void allocate(Storage& storage, IntArrayRef sizes, ScalarType dtype) {
  storage.bytes = count_of(sizes) * static_cast<std::int64_t>(elementSize(dtype));
  const cuseal_tensor like{nullptr,
                           to_dlpack(storage.device),
                           static_cast<int>(sizes.size()),
                           to_dlpack(dtype),
                           const_cast<std::int64_t*>(sizes.data()),
                           nullptr,
                           0};
  storage.array = allocate_from_host(like);
  storage.is_hosts = storage.array != nullptr;
  if (!storage.is_hosts)
    storage.array.reset(detail::allocate_array(current_stream(storage.device),
                                               {sizes.data(), sizes.size()}, like.dtype, false)
                            .array);
  storage.data = static_cast<char*>(storage.array->tensor.data) + storage.array->tensor.byte_offset;
}

void allocate_pinned(Storage& storage, std::int64_t bytes) {
  TORCH_CHECK(storage.device.is_cpu(), "Only dense CPU tensors can be pinned");
  const Stream stream = Stream::default_on_gpu(c10::cuda::current_device());
  storage.bytes = bytes;
  storage.data = static_cast<char*>(
      detail::gpu_side::allocate_pinned(stream, std::max<std::int64_t>(bytes, 1)));
  storage.deleter = [stream](void* data) {
    guarded("", [&] { detail::gpu_side::release_pinned(stream, data); });
  };
}

// `block` is the shape of the memory, which the caller's array then has.
at::Tensor make(IntArrayRef sizes, IntArrayRef strides, IntArrayRef block,
                const TensorOptions& options) {
  const ScalarType dtype = options.dtype().toScalarType();
  auto storage = std::make_shared<Storage>();
  storage->device = resolved(options.device());
  if (options.pinned_memory()) {
    allocate_pinned(*storage, count_of(block) * static_cast<std::int64_t>(elementSize(dtype)));
  } else {
    allocate(*storage, block, dtype);
  }
  return tensor_over(std::move(storage), dtype, sizes, strides)
      .requires_grad_(options.requires_grad());
}

at::Tensor bytes_of(const std::shared_ptr<Memory>& memory, std::int64_t count) {
  return tensor_over(std::static_pointer_cast<Storage>(memory), c10::kByte, count, {});
}

// Its views move with it.
void grow(const at::Tensor& tensor, IntArrayRef sizes) {
  Storage& storage = storage_of(tensor);
  TORCH_CHECK(!storage.is_borrowed && !storage.deleter,
              "Trying to resize storage that is not resizable");
  const std::int64_t count = tensor.storage_offset() + count_of(sizes);
  const auto larger = std::make_shared<Storage>();
  larger->device = storage.device;
  allocate(*larger, tensor.storage_offset() == 0 ? sizes : IntArrayRef(count),
           tensor.scalar_type());
  bytes_of(larger, storage.bytes).copy_(bytes_of(tensor.state().memory, storage.bytes));
  std::swap(storage.array, larger->array);
  storage.data = larger->data;
  storage.bytes = larger->bytes;
  storage.is_hosts = larger->is_hosts;
  storage.may_move = false;
}

// With no strides it is resized.
void rearrange_argument(const at::Tensor& tensor, IntArrayRef sizes, const std::int64_t* strides) {
  Storage& storage = storage_of(tensor);
  cuseal_host* host = running_host();
  TORCH_CHECK(host != nullptr && storage.argument != 0,
              "only Python can have an argument's shape changed: pass one of size ", sizes);
  cuseal_tensor wanted{nullptr,
                       {},
                       static_cast<int>(sizes.size()),
                       {},
                       const_cast<std::int64_t*>(sizes.data()),
                       const_cast<std::int64_t*>(strides),
                       0};
  Frame::running()->keep_all();  // Other arguments may be views of it.
  check_host(host->rearrange(host, storage.argument, &wanted));
  storage.data = static_cast<char*>(wanted.data);
  lay_out(tensor.state(), sizes, {strides, sizes.size()});
  storage.bytes = span_of(tensor.sizes(), tensor.strides()) * tensor.element_size();
}

std::optional<MemoryFormat> format_in(const TensorOptions& options,
                                      std::optional<MemoryFormat> format) {
  return format ? format : options.memory_format_opt();
}

}  // namespace

void relocate(Memory& memory) {
  auto& storage = static_cast<Storage&>(memory);
  cuseal_host* host = running_host();
  if (host == nullptr || storage.bytes == 0) return;
  const cuseal_tensor known{storage.data, to_dlpack(storage.device), 0, {}, nullptr, nullptr, 0};
  void* now = host->locate(host, storage.array.get(), &known, storage.bytes);
  TORCH_CHECK(
      now != nullptr,
      "a tensor that the extension has kept has been made smaller, or moved to another device");
  storage.data = static_cast<char*>(now);
}

TensorState& undefined_state() {
  static TensorState only;
  return only;
}

at::Tensor tensor_over(std::shared_ptr<Storage> storage, ScalarType dtype, IntArrayRef sizes,
                       IntArrayRef strides) {
  auto state = std::make_shared<TensorState>();
  state->memory = std::move(storage);
  state->dtype = dtype;
  lay_out(*state, sizes, strides);
  return at::Tensor(std::move(state));
}

// The kernels of the key Meta run on stand-ins on the CPU.
Device resolved(Device device) {
  if (device.is_cpu() || device.is_meta()) return c10::kCPU;
  TORCH_CHECK(device.is_cuda(), "cuseal has no tensors on ", device);
  return device.has_index() ? device : Device(c10::kCUDA, c10::cuda::current_device());
}

}  // namespace cuseal::pytorch

namespace at {

using namespace cuseal::pytorch;

Tensor empty(IntArrayRef sizes, TensorOptions options, std::optional<MemoryFormat> format) {
  const MemoryFormat wanted = format_in(options, format).value_or(MemoryFormat::Contiguous);
  return wanted == MemoryFormat::Contiguous
             ? make(sizes, {}, sizes, options)
             : empty_strided(sizes, strides_for(sizes, wanted), options);
}

Tensor empty_strided(IntArrayRef sizes, IntArrayRef strides, TensorOptions options) {
  const std::int64_t span = span_of(sizes, strides);
  return make(sizes, strides, are_row_major(sizes, strides) ? sizes : IntArrayRef(span), options);
}

Tensor empty_like(const Tensor& other, TensorOptions options, std::optional<MemoryFormat> format) {
  options = other.options().merge_in(options);
  if (format_in(options, format).value_or(MemoryFormat::Preserve) != MemoryFormat::Preserve)
    return empty(other.sizes(), options, format);
  if (other.is_non_overlapping_and_dense())
    return empty_strided(other.sizes(), other.strides(), options);
  return empty_strided(other.sizes(), strides_like(other.sizes(), {&other, 1}), options);
}

Tensor Tensor::new_empty(IntArrayRef sizes, TensorOptions changes) const {
  return empty(sizes, options().merge_in(changes));
}

Tensor Tensor::new_empty_strided(IntArrayRef sizes, IntArrayRef strides,
                                 TensorOptions changes) const {
  return empty_strided(sizes, strides, options().merge_in(changes));
}

Tensor from_blob(void* data, IntArrayRef sizes, IntArrayRef strides, const Deleter& deleter,
                 TensorOptions options) {
  auto storage = std::make_shared<Storage>();
  storage->device = resolved(options.device());
  storage->bytes = span_of(sizes, strides) * static_cast<std::int64_t>(options.dtype().itemsize());
  storage->data = static_cast<char*>(data);
  storage->deleter = deleter;
  storage->is_borrowed = true;
  return tensor_over(std::move(storage), options.dtype().toScalarType(), sizes, strides);
}

Tensor from_blob(void* data, IntArrayRef sizes, const Deleter& deleter, TensorOptions options) {
  return from_blob(
      data, sizes,
      strides_for(sizes, options.memory_format_opt().value_or(MemoryFormat::Contiguous)), deleter,
      options);
}

const Tensor& Tensor::resize_(IntArrayRef wanted, Format format) const {
  const Axes sizes = wanted.vec();  // They may be this tensor's own.
  if (this->sizes() != sizes) {
    if (state().is_argument) rearrange_argument(*this, sizes, nullptr);
    const std::int64_t bytes = count_of(sizes) * element_size();
    if (bytes > 0 && state().offset + bytes > storage_of(*this).bytes) grow(*this, sizes);
    lay_out(state(), sizes, {});
  }
  return format ? become(as_strided(sizes, strides_for(sizes, *format))) : *this;
}

Tensor& Tensor::become(const Tensor& view) const {
  if (view.sizes() == sizes() && view.strides() == strides()) return self();
  if (state().is_argument) rearrange_argument(*this, view.sizes(), view.strides().data());
  lay_out(state(), view.sizes(), view.strides());
  return self();
}

std::int64_t Tensor::storage_offset() const {
  const std::int64_t argument = storage_of(*this).argument;
  return (state().offset + (argument == 0 ? 0 : ask(CUSEAL_ASK_STORAGE_OFFSET, argument))) /
         element_size();
}

bool Tensor::is_pinned() const {
  return is_cpu() && hasCUDA() && cuseal::detail::gpu_side::can_reach(memory().data);
}

Tensor Tensor::pin_memory() const {
  return is_pinned() ? *this : empty_like(*this, TensorOptions().pinned_memory(true)).copy_(*this);
}

bool Tensor::requires_grad() const {
  if (!defined() || state().requires_grad || state().is_detached) return state().requires_grad;
  const Storage& storage = storage_of(*this);
  return storage.lacks_gradient ||
         (storage.argument != 0 && ask(CUSEAL_ASK_REQUIRES_GRAD, storage.argument) != 0);
}

const Tensor& Tensor::requires_grad_(bool is_on) const {
  TORCH_CHECK(!is_on || is_floating_point() || is_complex(),
              "Only Tensors of floating point and complex dtype can require gradients");
  TORCH_CHECK(!state().is_argument || is_on == requires_grad(),
              "cuseal cannot change whether an argument requires gradients");
  if (defined() && !state().is_argument) state().requires_grad = is_on;
  return *this;
}

}  // namespace at
