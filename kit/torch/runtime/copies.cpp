// Copying, converting and filling.
#include "work.hpp"

#include <torch/types.h>

#include <cstring>

namespace cuseal::pytorch {
namespace {

// Takes several elements for one, where their rows allow it.
void widen(Copy& work) {
  Walk<2>& walk = work.walk;
  const bool fills = work.operands[1].data == nullptr;
  while (work.width < 16 && walk.rank > 0 && walk.sizes[0] % 2 == 0) {
    std::uintptr_t addresses = 0;
    for (int each = 0; each < (fills ? 1 : 2); ++each) {
      if (walk.strides[each][0] != work.width) return;
      addresses |= reinterpret_cast<std::uintptr_t>(work.operands[each].data);
      for (int axis = 1; axis < walk.rank; ++axis) addresses |= walk.strides[each][axis];
    }
    if (addresses % (2 * work.width) != 0) return;
    std::memcpy(work.operands[1].number + work.width, work.operands[1].number, work.width);
    work.width *= 2;
    walk.count /= 2;
    walk.sizes[0] /= 2;
    for (auto& strides : walk.strides) strides[0] *= 2;
  }
}

// With an undefined source, it fills with the number.
void copy_bytes(const at::Tensor& output, const at::Tensor& source, const Scalar& number) {
  Copy work{{walk_over<2>({output, source}), {elements_of(output), elements_of(source)}},
            static_cast<int>(output.element_size())};
  if (!source.defined()) write_number(work.operands[1].number, number, output.scalar_type());
  widen(work);
  run(output.device(), work);
}

void convert_on_device(const at::Tensor& output, const at::Tensor& source) {
  // A float holds every narrower one, and a uint64_t may be beyond an int64_t.
  const bool is_large =
      source.scalar_type() == c10::kUInt64 && !isIntegralType(output.scalar_type(), true);
  run(output.device(), Arithmetic{{walk_over<3>({output, source, {}}),
                                   {elements_of(output), elements_of(source), {}}},
                                  Operation::convert,
                                  is_large ? c10::kDouble : wide_type_of(source.scalar_type()),
                                  {}});
}

bool is_laid_out_alike(const at::Tensor& first, const at::Tensor& second) {
  return first.scalar_type() == second.scalar_type() &&
         ((first.is_contiguous() && second.is_contiguous()) ||
          (first.strides() == second.strides() && first.is_non_overlapping_and_dense()));
}

// Between two devices.
void transfer(const at::Tensor& output, const at::Tensor& source, bool non_blocking) {
  const Stream from = current_stream(source.device());
  const Stream to = current_stream(output.device());
  const bool is_between_gpus = !from.is_cpu() && !to.is_cpu();
  const Stream stream = from.is_cpu() ? to : from;
  if (is_between_gpus) detail::gpu_side::follow(from, to);
  detail::gpu_side::copy(stream, source.data_ptr(), output.data_ptr(), output.nbytes());
  if (is_between_gpus) {
    detail::gpu_side::follow(to, from);
  } else if (!non_blocking) {
    detail::gpu_side::synchronize(stream);
  }
}

// They have one shape, and elements.
void copy(const at::Tensor& output, const at::Tensor& source, bool non_blocking) {
  if (output.device() == source.device()) {
    if (output.scalar_type() != source.scalar_type()) return convert_on_device(output, source);
    if (output.is_cuda() || !is_laid_out_alike(output, source))
      return copy_bytes(output, source, {});
    std::memmove(output.data_ptr(), source.data_ptr(), output.nbytes());
  } else if (is_laid_out_alike(output, source)) {
    transfer(output, source, non_blocking);
  } else {
    const at::Tensor near = output.is_non_overlapping_and_dense() ? output : empty_like(output);
    const at::Tensor far = empty_like(near, source.device());
    copy(far, source, false);
    transfer(near, far, false);
    if (!near.is_same(output)) copy(output, near, false);
  }
}

}  // namespace

// As PyTorch, it looks only at tensors that have no gaps.
void require_apart_or_same(const at::Tensor& output, const at::Tensor& input) {
  if (output.numel() == 0 || input.numel() == 0 || output.device() != input.device() ||
      !output.is_non_overlapping_and_dense() || !input.is_non_overlapping_and_dense())
    return;
  const char* first = static_cast<char*>(output.data_ptr());
  const char* second = static_cast<char*>(input.data_ptr());
  const bool is_same =
      first == second && output.nbytes() == input.nbytes() && output.strides() == input.strides();
  TORCH_CHECK(is_same || first + output.nbytes() <= second || second + input.nbytes() <= first,
              "unsupported operation: some elements of the input tensor and the written-to tensor "
              "refer to a single memory location");
}

}  // namespace cuseal::pytorch

namespace at {

using namespace cuseal::pytorch;

Tensor& Tensor::copy_(const Tensor& source, bool non_blocking) const {
  const Tensor whole = source.sizes() == sizes() ? source : source.expand(sizes());
  storage_of(source);
  if (is_same(source)) return self();
  before_writing(*this);
  require_apart_or_same(*this, source);
  derive(*this, source);
  if (numel() > 0) copy(*this, whole, non_blocking);
  return self();
}

Tensor& Tensor::fill_(const Scalar& value) const {
  value.require_fit(scalar_type());
  Tensor distinct = *this;
  for (Axis axis = 0; axis < dim() && numel() > 0; ++axis) {
    if (stride(axis) == 0) distinct = distinct.narrow(axis, 0, 1);
  }
  before_writing(distinct);
  if (numel() > 0) copy_bytes(distinct, {}, value);
  return self();
}

Tensor& Tensor::index_put_(ArrayRef<indexing::TensorIndex> indices, const Operand& value) const {
  const Tensor part = index(indices);
  Tensor source = value.tensor;
  while (source.dim() > part.dim() && source.defined() && source.size(0) == 1) source = source[0];
  value.number ? part.fill_(*value.number) : part.copy_(source);
  return self();
}

Tensor Tensor::to(TensorOptions changes, bool non_blocking, bool copy, Format format) const {
  const TensorOptions wanted = options().merge_in(changes);
  const MemoryFormat order =
      format.value_or(changes.memory_format_opt().value_or(MemoryFormat::Preserve));
  if (!copy && wanted.dtype() == dtype() && resolved(wanted.device()) == device() &&
      (order == MemoryFormat::Preserve || order == suggest_memory_format()))
    return *this;
  return empty_like(*this, wanted, order).copy_(*this, non_blocking);
}

Scalar Tensor::item() const {
  TORCH_CHECK(numel() == 1, "a Tensor with ", numel(), " elements cannot be converted to Scalar");
  const Tensor wide = cpu().to(scalar_type() == kFloat || isReducedFloatingType(scalar_type())
                                   ? kDouble
                                   : wide_type_of(scalar_type()));
  if (is_complex()) return *wide.data_ptr<complex<double>>();
  if (is_floating_point()) return *wide.data_ptr<double>();
  const std::int64_t integer = *wide.data_ptr<std::int64_t>();
  return scalar_type() == kBool ? Scalar(integer != 0) : Scalar(integer);
}

Tensor Tensor::repeat(IntArrayRef counts) const {
  TORCH_CHECK(
      std::ssize(counts) >= dim(),
      "Number of dimensions of repeat dims can not be smaller than number of dimensions of tensor");
  Tensor repeated = *this;
  while (repeated.dim() < std::ssize(counts)) repeated = repeated.unsqueeze(0);
  Axes whole = repeated.sizes().vec();
  for (Axis axis = 0; axis < repeated.dim(); ++axis) {
    TORCH_CHECK(counts[axis] >= 0, "Trying to repeat a tensor ", counts, " times");
    if (counts[axis] == 1) continue;
    Axes doubled = whole;
    doubled.insert(doubled.begin() + axis, counts[axis]);
    whole[axis] *= counts[axis];
    repeated =
        repeated.unsqueeze(axis).expand(doubled).clone(MemoryFormat::Contiguous).resize_(whole);
  }
  return std::ranges::count(counts, 1) == std::ssize(counts)
             ? repeated.clone(MemoryFormat::Contiguous)
             : repeated;
}

Tensor full(IntArrayRef sizes, const Scalar& value, TensorOptions options) {
  if (options.has_dtype()) return empty(sizes, options).fill_(value);
  const ScalarType own = value.isFloatingPoint() ? get_default_dtype_as_scalartype()
                         : value.isComplex()     ? kComplexFloat
                                                 : value.type();
  return full(sizes, value, options.dtype(own));
}

Tensor eye(std::int64_t rows, std::int64_t columns, TensorOptions options) {
  Tensor matrix = zeros({rows, columns}, options);
  matrix.as_strided(std::min(rows, columns), columns + 1).fill_(1);
  return matrix;
}

Tensor constant_pad_nd(const Tensor& tensor, IntArrayRef pairs, const Scalar& value) {
  TORCH_CHECK(pairs.size() % 2 == 0 && std::ssize(pairs) <= 2 * tensor.dim(), "a tensor of ",
              tensor.dim(), " dimensions cannot be padded by ", pairs);
  const auto inside = [&](Tensor part, int sign) {
    for (std::int64_t i = 0; i < std::ssize(pairs); i += 2) {
      const std::int64_t before = std::max<std::int64_t>(sign * pairs[i], 0);
      part = part.narrow(
          -1 - i / 2, before,
          part.size(-1 - i / 2) - before - std::max<std::int64_t>(sign * pairs[i + 1], 0));
    }
    return part;
  };
  const Tensor kept = inside(tensor, -1);
  if (std::ranges::all_of(pairs, [](std::int64_t width) { return width <= 0; }))
    return kept.clone();
  Axes sizes = tensor.sizes().vec();
  for (std::size_t i = 0; i < pairs.size(); ++i) sizes[sizes.size() - 1 - i / 2] += pairs[i];
  Tensor padded = empty(sizes, tensor.options(), tensor.suggest_memory_format()).fill_(value);
  inside(padded, 1).copy_(kept);
  return padded;
}

Tensor cat(TensorList tensors, std::int64_t axis) {
  TORCH_CHECK_VALUE(!tensors.empty(), "torch.cat(): expected a non-empty list of Tensors");
  // One of size (0,) goes with any shape.
  const auto has_shape = [](const Tensor& each) { return each.dim() != 1 || each.numel() > 0; };
  const Tensor* shaped = std::ranges::find_if(tensors, has_shape);
  const Tensor& model = shaped == tensors.end() ? tensors[0] : *shaped;
  TORCH_CHECK(std::ranges::count(tensors, 0, &Tensor::dim) == 0,
              "zero-dimensional tensor cannot be concatenated");
  axis = shaped == tensors.end() ? 0 : maybe_wrap_dim(axis, model.dim());

  Axes sizes = model.sizes().vec();
  ScalarType type = model.scalar_type();
  MemoryFormat format = model.suggest_memory_format();
  std::int64_t length = 0;
  for (const Tensor& each : tensors) {
    type = promoteTypes(type, each.scalar_type());
    if (each.suggest_memory_format() != format) format = MemoryFormat::Contiguous;
    if (!has_shape(each)) continue;
    TORCH_CHECK(each.device() == model.device(), "Expected all tensors to be on the same device");
    if (each.dim() == model.dim()) sizes[axis] = each.size(axis);
    TORCH_CHECK(each.sizes() == sizes, "Sizes of tensors must match except in dimension ", axis,
                ", not ", model.sizes(), " and ", each.sizes());
    length += sizes[axis];
  }
  sizes[axis] = length;
  Tensor whole = empty(sizes, model.options().dtype(type), format);
  for (std::int64_t start = 0; const Tensor& each : tensors) {
    if (has_shape(each))
      whole.narrow(axis, std::exchange(start, start + each.size(axis)), each.size(axis))
          .copy_(each);
  }
  return whole;
}

Tensor stack(TensorList tensors, std::int64_t axis) {
  TORCH_CHECK(!tensors.empty(), "stack expects a non-empty TensorList");
  std::vector<Tensor> raised;
  for (const Tensor& each : tensors) {
    raised.push_back(each.unsqueeze(axis));
    TORCH_CHECK(each.sizes() == tensors[0].sizes(), "stack expects each tensor to be equal size");
  }
  axis = maybe_wrap_dim(axis, raised[0].dim());
  if (axis == tensors[0].dim()) return cat(raised, axis);
  // This keeps their memory format.
  Axes sizes = raised[0].sizes().vec();
  sizes[axis] = std::ssize(tensors);
  return cat(tensors, axis).view(sizes);
}

std::ostream& operator<<(std::ostream& stream, const Tensor& tensor) {
  if (!tensor.defined()) return stream << "[ Tensor (undefined) ]";
  const Tensor flat = tensor.cpu().reshape(-1);
  for (std::int64_t i = 0; i < flat.numel(); ++i)
    stream << flat[i].item() << (tensor.dim() == 0 || (i + 1) % tensor.size(-1) == 0 ? '\n' : ' ');
  return stream << "[ " << tensor.toString() << tensor.sizes() << " ]";
}

}  // namespace at

namespace torch {

TensorData::TensorData(std::initializer_list<TensorData> rows) : sizes_(1, std::ssize(rows)) {
  if (rows.size() > 0)
    sizes_.insert(sizes_.end(), rows.begin()->sizes_.begin(), rows.begin()->sizes_.end());
  for (const TensorData& row : rows) {
    TORCH_CHECK(row.sizes_ == rows.begin()->sizes_,
                "Expected all sub-lists to have the same sizes");
    type_ = row.type_;
    numbers_.insert(numbers_.end(), row.numbers_.begin(), row.numbers_.end());
  }
}

Tensor tensor(const TensorData& data, TensorOptions options) {
  const Tensor model = full({}, data.numbers_.empty() ? Scalar(0.0) : data.numbers_[0],
                            TensorOptions().dtype(data.type_));
  options = model.options().merge_in(options);
  const Tensor made =
      empty(data.sizes_, dtype(options.dtype()).pinned_memory(options.pinned_memory()));
  for (char* place = static_cast<char*>(made.data_ptr()); const Scalar& number : data.numbers_) {
    cuseal::pytorch::write_number(std::exchange(place, place + made.itemsize()), number,
                                  made.scalar_type());
  }
  return made.to(options.device()).requires_grad_(options.requires_grad());
}

}  // namespace torch
