#include "engine/layouts.hpp"

#include "cpu/strided_copy.hpp"
#include "cuda/runtime/strided_copy.hpp"
#include "engine/backends.hpp"
#include "engine/streams.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

namespace cuseal::engine {
namespace {

std::byte* address_of(const Tensor& tensor) {
  return static_cast<std::byte*>(const_cast<void*>(StridedView<const void>(tensor).data()));
}

Tensor viewed(const Tensor& tensor, Extents shape, const std::int64_t* strides,
              std::int64_t skipped = 0) {
  const cuseal_tensor raw{
      address_of(tensor) + skipped * static_cast<std::int64_t>(tensor.element_bytes()),
      tensor.device(),
      static_cast<int>(shape.size()),
      tensor.dtype(),
      const_cast<std::int64_t*>(shape.data()),
      const_cast<std::int64_t*>(strides),
      0};
  return {tensor.name(), &raw};
}

// Axes that continue each other in both tensors become one. Returns how many are left.
int merge(std::span<strided::Axis> axes) {
  int count = 0;
  for (strided::Axis& slot : axes) {
    const strided::Axis axis = std::exchange(slot, {});
    if (axis.extent == 1) continue;
    strided::Axis* faster = count == 0 ? nullptr : &axes[count - 1];
    if (faster != nullptr && axis.source_stride == faster->source_stride * faster->extent &&
        axis.destination_stride == faster->destination_stride * faster->extent) {
      faster->extent *= axis.extent;
    } else {
      axes[count++] = axis;
    }
  }
  return count;
}

// Neighbours that stay neighbours move as the widest word that keeps every address aligned.
void widen(strided::Copy& copy) {
  strided::Axis& run = copy.axes[0];
  const int bytes = copy.from.bits / 8;
  if (copy.from != copy.to || run.source_stride != bytes || run.destination_stride != bytes) return;
  std::uint64_t offsets = 16 | run.extent * bytes |
                          reinterpret_cast<std::uintptr_t>(copy.first.source) |
                          reinterpret_cast<std::uintptr_t>(copy.first.destination);
  for (const strided::Axis& axis : std::span(copy.axes).subspan(1)) {
    offsets |= axis.source_stride | axis.destination_stride;
  }
  const int word = std::max(1 << std::countr_zero(offsets), bytes);
  run = {run.extent * bytes / word, word, word};
  copy.from.bits = copy.to.bits = 8 * word;
}

strided::Copy plan_copy(const Tensor& source, const Tensor& destination) {
  strided::Copy copy{{address_of(source), address_of(destination)},
                     source.dtype(),
                     destination.dtype(),
                     {},
                     false};
  for (int axis = 0; axis < source.rank(); ++axis) {
    copy.axes[axis] = {source.shape(axis), source.stride(axis) * (copy.from.bits / 8),
                       destination.stride(axis) * (copy.to.bits / 8)};
  }
  std::ranges::sort(copy.axes, {},
                    [](const strided::Axis& axis) { return std::abs(axis.destination_stride); });
  merge(copy.axes);
  widen(copy);
  const auto axes = std::span(copy.axes).first(merge(copy.axes));
  const auto fastest = std::ranges::min_element(
      axes, {}, [](const strided::Axis& axis) { return std::abs(axis.source_stride); });
  copy.transposes = fastest != axes.begin();
  if (copy.transposes) std::iter_swap(fastest, axes.begin() + 1);
  return copy;
}

}  // namespace

PerAxis checked_axes(const char* name, Extents axes, const Tensor& tensor) {
  PerAxis checked;
  for (const std::int64_t axis : axes) {
    if (axis < -tensor.rank() || axis >= tensor.rank()) {
      refuse(name, "names axis ", axis, ", but `", tensor.name(), "` has ", tensor.rank(),
             " dimensions");
    }
    const std::int64_t from_front = axis < 0 ? axis + tensor.rank() : axis;
    if (checked.contains(from_front)) {
      refuse(name, describe(axes), std::string_view(name) == "axes" ? " repeat" : " repeats",
             " an axis");
    }
    checked.push_back(from_front);
  }
  return checked;
}

PerAxis other_axes(const PerAxis& axes, int rank) {
  PerAxis others;
  for (int axis = 0; axis < rank; ++axis) {
    if (!axes.contains(axis)) others.push_back(axis);
  }
  return others;
}

Tensor with_axes(const Tensor& tensor, const PerAxis& axes) {
  if (std::ssize(axes) == tensor.rank() && std::ranges::is_sorted(axes)) return tensor;
  PerAxis shape;
  PerAxis strides;
  for (const int axis : axes) {
    shape.push_back(tensor.shape(axis));
    strides.push_back(tensor.stride(axis));
  }
  return viewed(tensor, shape, strides.begin());
}

PerAxis axes_last(const PerAxis& axes, int rank) {
  PerAxis order = other_axes(axes, rank);
  for (const std::int64_t axis : axes) order.push_back(axis);
  return order;
}

Tensor with_axes_last(const Tensor& tensor, const PerAxis& axes) {
  return with_axes(tensor, axes_last(axes, tensor.rank()));
}

Tensor broadcast(const Tensor& tensor, Extents shape) {
  PerAxis strides;
  for (int axis = tensor.rank() - static_cast<int>(shape.size()); axis < tensor.rank(); ++axis)
    strides.push_back(axis < 0 || tensor.shape(axis) == 1 ? 0 : tensor.stride(axis));
  return viewed(tensor, shape, strides.begin());
}

Tensor only_index(const Tensor& tensor, int axis, std::int64_t index) {
  PerAxis shape(tensor.shape());
  shape[axis] = 1;
  return viewed(tensor, shape, tensor.strides().data(), index * tensor.stride(axis));
}

Tensor flattened(const Tensor& tensor) { return leading(tensor, tensor.size()); }

Tensor leading(const Tensor& tensor, std::int64_t count) {
  return viewed(tensor, {&count, 1}, nullptr);
}

Tensor tensor_of(const char* name, void* data, cuseal_device device, cuseal_dtype dtype,
                 Extents shape) {
  const cuseal_tensor raw{data,
                          device,
                          static_cast<int>(shape.size()),
                          dtype,
                          const_cast<std::int64_t*>(shape.data()),
                          nullptr,
                          0};
  return {name, &raw};
}

bool is_aligned(const Tensor& tensor, GpuAlignment alignment) {
  const auto address = reinterpret_cast<std::uintptr_t>(address_of(tensor));
  if (!tensor.is_on_host() && address % alignment.bytes != 0) return false;
  const bool has_loose_parts = tensor.dtype().code == CUSEAL_COMPLEX && tensor.is_on_host();
  return address % (tensor.element_bytes() / (has_loose_parts ? 2 : 1)) == 0;
}

void copy_strided(Stream stream, const Tensor& source, const Tensor& destination) {
  if (source.size() == 0) return;
  for (const Tensor* each : {&source, &destination}) {
    if (!std::has_single_bit(each->element_bytes()))
      refuse(each->name(), "cannot have dtype ", describe(each->dtype()));
    if (!each->is_on_host()) each->require_alignment(each->element_bytes());
  }
  const strided::Copy copy = plan_copy(source, destination);
  if (stream.is_cpu()) return cpu::run(cpu_stream_of(stream), copy);
  if (!source.is_on_host()) return with_cuda([&] { cuda::run(stream, copy); });
  // Queued work may still be using host memory that is pinned, which not every framework tells.
  synchronize(stream);
  cpu::run(cpu_stream_of(Stream::on_cpu()), copy);
}

}  // namespace cuseal::engine
