// Tensors that share another's memory.
#include "tensors.hpp"

#include <numeric>

namespace at {

using namespace cuseal::pytorch;

namespace {

// `shift` is in elements.
Tensor view_of(const Tensor& base, IntArrayRef sizes, IntArrayRef strides, std::int64_t shift = 0) {
  storage_of(base);
  auto state = std::make_shared<TensorState>(base.state());
  lay_out(*state, sizes, strides);
  state->offset += shift * base.element_size();
  state->is_view = true;
  state->is_argument = false;
  return Tensor(std::move(state));
}

Axes with(IntArrayRef numbers, std::int64_t axis, std::int64_t number) {
  Axes changed = numbers.vec();
  changed[axis] = number;
  return changed;
}

Axes without(IntArrayRef numbers, std::int64_t axis) {
  Axes rest = numbers.vec();
  rest.erase(rest.begin() + axis);
  return rest;
}

// With a number in place of any -1.
Axes completed(IntArrayRef sizes, std::int64_t count) {
  const std::int64_t open = std::ranges::find(sizes, -1) - sizes.begin();
  const bool is_open = open < std::ssize(sizes);
  TORCH_CHECK(std::ranges::count(sizes, -1) <= 1, "only one dimension can be inferred");
  const std::int64_t known = count_of(is_open ? with(sizes, open, 1) : sizes);
  TORCH_CHECK(is_open ? known > 0 && count % known == 0 : known == count, "shape '", sizes,
              "' is invalid for input of size ", count);
  return is_open ? with(sizes, open, count / known) : sizes.vec();
}

std::int64_t axis_for(const char* method, const Tensor& tensor, std::int64_t axis) {
  TORCH_CHECK_INDEX(tensor.dim() > 0, method, "() cannot be applied to a 0-dim tensor.");
  return maybe_wrap_dim(axis, tensor.dim());
}

}  // namespace

Tensor Tensor::alias() const { return view_of(*this, sizes(), strides()); }

Tensor Tensor::detach() const {
  Tensor detached = alias();
  detached.state().is_detached = true;
  detached.state().requires_grad = false;
  return detached;
}

Tensor Tensor::as_strided(IntArrayRef sizes, IntArrayRef strides,
                          std::optional<std::int64_t> offset) const {
  const Storage& storage = storage_of(*this);
  const std::int64_t start = offset.value_or(storage_offset());
  const std::int64_t span = span_of(sizes, strides);
  const std::int64_t known =
      storage.argument == 0 ? 0 : ask(CUSEAL_ASK_STORAGE_BYTES, storage.argument);
  const std::int64_t room = std::max(storage.bytes, known) / element_size();
  TORCH_CHECK(start >= 0 && (span == 0 || start <= room - span), "sizes ", sizes, ", strides ",
              strides, " and storage offset ", start, " are out of bounds for a storage of ", room,
              " elements");
  return view_of(*this, sizes, strides, start - storage_offset());
}

Tensor Tensor::view(IntArrayRef sizes) const {
  const Axes whole = completed(sizes, numel());
  const std::optional<Axes> strides = strides_of_view(*this, whole);
  TORCH_CHECK(strides,
              "view size is not compatible with input tensor's size and stride. Use .reshape(...) "
              "instead.");
  return view_of(*this, whole, *strides);
}

Tensor Tensor::view(ScalarType dtype) const {
  const std::int64_t from = element_size();
  const std::int64_t to = to_dlpack(dtype).bits / 8;
  Axes new_sizes = sizes().vec();
  Axes new_strides = strides().vec();
  if (from != to) {
    const auto scale = [&](std::int64_t& count) {
      TORCH_CHECK(count * from % to == 0,
                  "the last size, the offset and the other strides must be whole elements to view ",
                  scalar_type(), " as ", dtype);
      count = count * from / to;
    };
    TORCH_CHECK(dim() > 0 && stride(-1) == 1, "self.stride(-1) must be 1 to view ", scalar_type(),
                " as ", dtype);
    std::int64_t offset = storage_offset();
    scale(offset);
    scale(new_sizes.back());
    std::for_each(new_strides.begin(), new_strides.end() - 1, scale);
  }
  Tensor changed = view_of(detach(), new_sizes, new_strides);
  changed.state().dtype = dtype;
  return changed;
}

Tensor Tensor::reshape(IntArrayRef sizes) const {
  const Axes whole = completed(sizes, numel());
  if (strides_of_view(*this, whole)) return view(whole);
  return clone(MemoryFormat::Contiguous).resize_(whole);
}

Tensor Tensor::flatten(Axis first, Axis last) const {
  first = maybe_wrap_dim(first, dim());
  last = maybe_wrap_dim(last, dim());
  TORCH_CHECK(first <= last, "flatten() has invalid args: start_dim cannot come after end_dim");
  if (dim() == 0) return reshape(1);
  if (first == last) return *this;
  Axes merged = with(sizes(), first, multiply_integers(sizes().slice(first, last - first + 1)));
  merged.erase(merged.begin() + first + 1, merged.begin() + last + 1);
  return reshape(merged);
}

Tensor Tensor::expand(IntArrayRef wanted) const {
  const std::int64_t added = std::ssize(wanted) - dim();
  TORCH_CHECK(added >= 0, "expand: the sizes ", wanted, " are fewer than those of the tensor, ",
              sizes());
  Axes new_sizes = wanted.vec();
  Axes new_strides(wanted.size());
  for (std::int64_t axis = std::ssize(wanted); axis-- > 0 && dim() > 0;) {
    const bool is_old = axis >= added;
    const std::int64_t old = is_old ? size(axis - added) : 1;
    if (is_old && wanted[axis] == -1) new_sizes[axis] = old;
    TORCH_CHECK(old == 1 || new_sizes[axis] == old, "The expanded size of the tensor (",
                wanted[axis], ") must match the existing size (", old,
                ") at non-singleton dimension ", axis);
    if (new_sizes[axis] == old)
      new_strides[axis] =
          is_old ? stride(axis - added) : new_sizes[axis + 1] * new_strides[axis + 1];
  }
  return view_of(*this, new_sizes, new_strides);
}

Tensor Tensor::select(Axis axis, std::int64_t index) const {
  axis = axis_for("select", *this, axis);
  TORCH_CHECK_INDEX(index >= -size(axis) && index < size(axis), "select(): index ", index,
                    " out of range for tensor of size ", sizes(), " at dimension ", axis);
  return view_of(*this, without(sizes(), axis), without(strides(), axis),
                 (index < 0 ? index + size(axis) : index) * stride(axis));
}

Tensor Tensor::slice(Axis axis, std::optional<std::int64_t> start, std::optional<std::int64_t> end,
                     std::int64_t step) const {
  axis = axis_for("slice", *this, axis);
  TORCH_CHECK(step > 0, "slice step must be positive");
  const auto inside = [&](std::int64_t bound, std::int64_t least) {
    return std::clamp(bound < 0 ? bound + size(axis) : bound, least, size(axis));
  };
  const std::int64_t first = inside(start.value_or(0), 0);
  const std::int64_t length = inside(end.value_or(size(axis)), first) - first;
  return view_of(*this, with(sizes(), axis, length == 0 ? 0 : (length - 1) / step + 1),
                 with(strides(), axis, stride(axis) * step), first * stride(axis));
}

Tensor Tensor::narrow(Axis axis, std::int64_t start, std::int64_t length) const {
  TORCH_CHECK(dim() > 0 && length >= 0,
              "narrow() needs a dimension, and a length that is not negative");
  TORCH_CHECK_INDEX(start >= -size(axis) && start <= size(axis),
                    "start out of range for dimension size ", size(axis), ": ", start);
  if (start < 0) start += size(axis);
  TORCH_CHECK(length <= size(axis) - start, "start (", start, ") + length (", length,
              ") exceeds dimension size (", size(axis), ").");
  return slice(axis, start, start + length);
}

Tensor Tensor::index(ArrayRef<indexing::TensorIndex> indices) const {
  using Kind = indexing::TensorIndex::Kind;
  const std::int64_t named =
      std::ranges::count_if(indices, [](auto& each) { return each.kind <= Kind::slice; });
  TORCH_CHECK_INDEX(named <= dim(), "too many indices for tensor of dimension ", dim());
  Tensor part = alias();
  for (Axis axis = 0; const auto& [kind, position, range] : indices) {
    if (kind == Kind::position) part = part.select(axis, position);
    if (kind == Kind::slice) part = part.slice(axis++, range.start, range.stop, range.step);
    if (kind == Kind::new_axis) part = part.unsqueeze(axis++);
    if (kind == Kind::ellipsis) axis += dim() - named;
  }
  return part;
}

std::vector<Tensor> Tensor::split(std::int64_t length, Axis axis) const {
  TORCH_CHECK(dim() > 0 && length >= 0,
              "split() needs a dimension, and a length that is not negative");
  TORCH_CHECK(length > 0 || size(axis) == 0, "split_size can only be 0 if dimension size is 0");
  std::vector<Tensor> parts;
  for (std::int64_t start = 0; parts.empty() || start < size(axis); start += length)
    parts.push_back(narrow(axis, start, std::min(length, size(axis) - start)));
  return parts;
}

std::vector<Tensor> Tensor::split_with_sizes(IntArrayRef lengths, Axis axis) const {
  TORCH_CHECK(dim() > 0 && std::reduce(lengths.begin(), lengths.end()) == size(axis),
              "the lengths ", lengths, " do not sum to the size of that dimension");
  std::vector<Tensor> parts;
  for (std::int64_t start = 0; const std::int64_t length : lengths)
    parts.push_back(narrow(axis, std::exchange(start, start + length), length));
  return parts;
}

std::vector<Tensor> Tensor::chunk(std::int64_t count, Axis axis) const {
  TORCH_CHECK(dim() > 0 && count > 0, "chunk() needs a dimension, and a positive count");
  if (size(axis) > 0) return split(ceil_div(size(axis), count), axis);
  std::vector<Tensor> parts(count);
  std::ranges::generate(parts, [&] { return alias(); });
  return parts;
}

std::vector<Tensor> Tensor::unbind(Axis axis) const {
  std::vector<Tensor> parts(size(axis));
  for (std::int64_t index = 0; Tensor& part : parts) part = select(axis, index++);
  return parts;
}

Tensor Tensor::permute(IntArrayRef axes) const {
  TORCH_CHECK(std::ssize(axes) == dim(), "permute: a tensor of ", dim(),
              " dimensions cannot have the order ", axes);
  Axes new_sizes;
  Axes new_strides;
  for (unsigned seen = 0; const Axis axis : axes) {
    const unsigned bit = 1U << existing(axis);
    TORCH_CHECK((std::exchange(seen, seen | bit) & bit) == 0,
                "permute(): duplicate dims are not allowed.");
    new_sizes.push_back(size(axis));
    new_strides.push_back(stride(axis));
  }
  return view_of(*this, new_sizes, new_strides);
}

Tensor Tensor::transpose(Axis first, Axis second) const {
  if (maybe_wrap_dim(first, dim()) == maybe_wrap_dim(second, dim())) return alias();
  const auto swapped = [&](IntArrayRef numbers) {
    Axes changed = numbers.vec();
    std::swap(changed[existing(first)], changed[existing(second)]);
    return changed;
  };
  return view_of(*this, swapped(sizes()), swapped(strides()));
}

Tensor Tensor::t() const {
  TORCH_CHECK(dim() <= 2, "t() expects a tensor with <= 2 dimensions, but self is ", dim(), "D");
  return transpose(0, -1);
}

Tensor Tensor::squeeze() const {
  Tensor rest = alias();
  for (Axis axis = dim(); axis-- > 0;) rest = rest.squeeze(axis);
  return rest;
}

Tensor Tensor::squeeze(Axis axis) const {
  axis = maybe_wrap_dim(axis, dim());
  return dim() > 0 && size(axis) == 1 ? select(axis, 0) : alias();
}

Tensor Tensor::unsqueeze(Axis axis) const {
  axis = maybe_wrap_dim(axis, dim() + 1);
  Axes new_sizes = sizes().vec();
  Axes new_strides = strides().vec();
  new_sizes.insert(new_sizes.begin() + axis, 1);
  new_strides.insert(new_strides.begin() + axis, axis < dim() ? size(axis) * stride(axis) : 1);
  return view_of(*this, new_sizes, new_strides);
}

}  // namespace at
