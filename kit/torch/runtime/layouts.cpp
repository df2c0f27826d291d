// Sizes and strides. Extensions index by hand, so each rule gives what PyTorch's gives.
#include "tensors.hpp"

#include <numeric>

namespace cuseal::pytorch {
namespace {

// From the innermost outwards.
Axes axes_in_order(std::size_t rank, MemoryFormat format) {
  Axes order(rank);
  std::iota(order.rbegin(), order.rend(), 0);
  if (format == MemoryFormat::ChannelsLast || format == MemoryFormat::ChannelsLast3d)
    std::rotate(order.begin(), order.end() - 2, order.end() - 1);
  return order;
}

std::size_t rank_of(MemoryFormat format) { return format == MemoryFormat::ChannelsLast ? 4 : 5; }

Axes packed(IntArrayRef sizes, const Axes& order, std::int64_t least_size) {
  count_of(sizes);
  Axes strides(sizes.size());
  std::int64_t stride = 1;
  for (const std::int64_t axis : order) {
    strides[axis] = stride;
    stride *= std::max(sizes[axis], least_size);
  }
  return strides;
}

bool is_packed(const at::Tensor& tensor, const Axes& order) {
  std::int64_t expected = 1;
  for (const std::int64_t axis : order) {
    if (tensor.size(axis) != 1 && tensor.stride(axis) != expected) return false;
    expected *= tensor.size(axis);
  }
  return true;
}

// Positive if `inner` belongs further out than `outer`, and 0 if no operand says.
int disorder_of(std::int64_t inner, std::int64_t outer, std::span<const at::Tensor> operands) {
  for (const at::Tensor& each : operands) {
    if (each.stride(inner) == 0 || each.stride(outer) == 0) continue;
    if (each.stride(inner) != each.stride(outer))
      return each.stride(inner) > each.stride(outer) ? 1 : -1;
    if (each.size(inner) > each.size(outer)) return 1;
  }
  return 0;
}

}  // namespace

// Zeros are passed over, so that no stride can overflow either.
std::int64_t count_of(IntArrayRef sizes) {
  TORCH_CHECK(sizes.size() <= CUSEAL_MAX_RANK, "cuseal's tensors have at most 8 dimensions, not ",
              sizes.size());
  std::int64_t count = 1;
  for (const std::int64_t size : sizes) {
    TORCH_CHECK(size >= 0, "Trying to create tensor with negative dimension ", size, ": ", sizes);
    TORCH_CHECK(
        size == 0 || (!__builtin_mul_overflow(count, size, &count) && count < INT64_MAX / 16),
        "Storage size calculation overflowed with sizes=", sizes);
  }
  return std::ranges::count(sizes, 0) > 0 ? 0 : count;
}

std::int64_t span_of(IntArrayRef sizes, IntArrayRef strides) {
  TORCH_CHECK(sizes.size() == strides.size(), "the sizes ", sizes, " and the strides ", strides,
              " differ in length");
  const bool is_empty = count_of(sizes) == 0;
  __int128 span = 1;
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    TORCH_CHECK(strides[axis] >= 0, "a stride cannot be negative, as in ", strides);
    span += static_cast<__int128>(sizes[axis] - 1) * strides[axis];
  }
  TORCH_CHECK(span < INT64_MAX / 16, "Storage size calculation overflowed with strides=", strides);
  return is_empty ? 0 : static_cast<std::int64_t>(span);
}

void lay_out(TensorState& state, IntArrayRef sizes, IntArrayRef strides) {
  state.count = count_of(sizes);
  state.rank = sizes.size();
  state.is_contiguous = true;
  std::int64_t expected = 1;
  for (std::size_t axis = sizes.size(); axis-- > 0;) {
    state.sizes[axis] = sizes[axis];
    state.strides[axis] = strides.data() == nullptr ? expected : strides[axis];
    if (state.count > 0 && sizes[axis] != 1 && state.strides[axis] != expected)
      state.is_contiguous = false;
    expected *= std::max<std::int64_t>(sizes[axis], 1);
  }
}

Axes strides_for(IntArrayRef sizes, MemoryFormat format) {
  TORCH_CHECK(format != MemoryFormat::Preserve, "unsupported memory format ", format);
  const bool is_plain = format == MemoryFormat::Contiguous;
  TORCH_CHECK(is_plain || sizes.size() == rank_of(format), "required rank ", rank_of(format),
              " tensor to use ", format, " format");
  return packed(sizes, axes_in_order(sizes.size(), format), is_plain ? 1 : 0);
}

bool are_row_major(IntArrayRef sizes, IntArrayRef strides) {
  std::int64_t expected = 1;
  for (std::size_t axis = sizes.size(); axis-- > 0;
       expected *= std::max<std::int64_t>(sizes[axis], 1)) {
    if (strides[axis] != expected) return false;
  }
  return true;
}

Axes strides_like(IntArrayRef sizes, std::span<const at::Tensor> operands) {
  Axes order = axes_in_order(sizes.size(), MemoryFormat::Contiguous);
  // By insertion, since an axis moves past those that it cannot be compared with.
  for (std::size_t next = 1; next < order.size(); ++next) {
    for (std::size_t moving = next, other = next; other-- > 0;) {
      const int disorder = disorder_of(order[other], order[moving], operands);
      if (disorder < 0) break;
      if (disorder > 0) std::swap(order[other], order[std::exchange(moving, other)]);
    }
  }
  return packed(sizes, order, 1);
}

// Each run of axes that could be one must be covered by whole axes of the view.
std::optional<Axes> strides_of_view(const at::Tensor& tensor, IntArrayRef sizes) {
  if (tensor.numel() == 0 && tensor.sizes() == sizes) return tensor.strides().vec();
  if (tensor.numel() == 0 || tensor.dim() == 0) return strides_for(sizes);
  Axes strides(sizes.size());
  std::size_t left = sizes.size();
  for (std::int64_t axis = tensor.dim(); axis > 0;) {
    const std::int64_t step = tensor.stride(--axis);
    std::int64_t run = tensor.size(axis);
    while (axis > 0 && (tensor.size(axis - 1) == 1 || tensor.stride(axis - 1) == run * step))
      run *= tensor.size(--axis);
    std::int64_t covered = 1;
    for (; left > 0 && (covered < run || sizes[left - 1] == 1); covered *= sizes[left])
      strides[--left] = covered * step;
    if (covered != run) return std::nullopt;
  }
  return strides;
}

Axes broadcast(IntArrayRef first, IntArrayRef second) {
  if (first.size() < second.size()) std::swap(first, second);
  Axes sizes = first.vec();
  for (std::size_t axis = first.size() - second.size(); const std::int64_t size : second) {
    TORCH_CHECK(size == 1 || sizes[axis] == 1 || size == sizes[axis], "The sizes ", first, " and ",
                second, " must match at non-singleton dimension ", axis);
    if (size != 1) sizes[axis] = size;
    ++axis;
  }
  return sizes;
}

}  // namespace cuseal::pytorch

namespace at {

using namespace cuseal::pytorch;

bool Tensor::has_format(MemoryFormat format) const {
  if (format == MemoryFormat::Preserve) return is_contiguous();
  return state().rank == rank_of(format) && is_packed(*this, axes_in_order(dim(), format));
}

bool Tensor::is_non_overlapping_and_dense() const {
  if (is_contiguous()) return true;
  Axes order = axes_in_order(dim(), MemoryFormat::Contiguous);
  std::ranges::sort(order, {}, [&](std::int64_t axis) { return stride(axis); });
  return is_packed(*this, order);
}

// Gaps are allowed. Where the strides would suit either format, it is the usual one.
MemoryFormat Tensor::suggest_memory_format() const {
  const MemoryFormat format =
      dim() == 4 ? MemoryFormat::ChannelsLast : MemoryFormat::ChannelsLast3d;
  if (state().rank != rank_of(format) || numel() == 0 || stride(1) == 0)
    return MemoryFormat::Contiguous;
  std::int64_t reach = stride(1);
  for (const std::int64_t axis : axes_in_order(dim(), format)) {
    if (stride(axis) < reach || (axis == 0 && reach == stride(1))) return MemoryFormat::Contiguous;
    reach = stride(axis) * size(axis);
  }
  return format;
}

void Tensor::require_rank(std::size_t rank) const {
  TORCH_CHECK(state().rank == rank, "TensorAccessor expected ", rank, " dims but tensor has ",
              dim());
}

void Tensor::refuse_axis(Axis axis) const {
  maybe_wrap_dim(axis, dim());
  throw IndexError(str("Dimension specified as ", axis, " but tensor has no dimensions"));
}

void Tensor::refuse_dtype(ScalarType wanted) const {
  throw c10::Error(str("expected scalar type ", wanted, " but found ", scalar_type()));
}

}  // namespace at
