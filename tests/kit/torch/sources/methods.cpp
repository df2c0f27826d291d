// Each method of a tensor, as a function that Python can compare with PyTorch's own.
#include <torch/extension.h>

using at::IntArrayRef;
using at::Scalar;
using at::Tensor;
using Dtype = std::optional<at::ScalarType>;
using Format = std::optional<at::MemoryFormat>;
using Index = std::int64_t;

namespace {

at::TensorOptions options_with(Dtype dtype, at::Device device) {
  return at::device(device).dtype(dtype);
}

void add_questions(py::module_ m) {
  m.def("is_contiguous",
        [](const Tensor& x, at::MemoryFormat format) { return x.is_contiguous(format); });
  m.def("size", [](const Tensor& x, Index axis) { return x.size(axis); });
  m.def("stride", [](const Tensor& x, Index axis) { return x.stride(axis); });
  m.def("numel", [](const Tensor& x) { return x.numel(); });
  m.def("storage_offset", [](const Tensor& x) { return x.storage_offset(); });
  m.def("element_size", [](const Tensor& x) { return x.element_size(); });
  m.def("data_ptr", [](const Tensor& x) { return reinterpret_cast<std::uintptr_t>(x.data_ptr()); });
  m.def("item", [](const Tensor& x) { return x.item(); });
  m.def("promote_types", at::promoteTypes);
}

void add_factories(py::module_ m) {
  m.def("zeros", [](IntArrayRef sizes, Dtype dtype, at::Device device) {
    return torch::zeros(sizes, options_with(dtype, device));
  });
  m.def("full", [](IntArrayRef sizes, const Scalar& value, Dtype dtype, at::Device device) {
    return torch::full(sizes, value, options_with(dtype, device));
  });
  m.def("arange", [](const Scalar& start, const Scalar& end, const Scalar& step, Dtype dtype,
                     at::Device device) {
    return torch::arange(start, end, step, options_with(dtype, device));
  });
  m.def("eye", [](Index rows, Dtype dtype, at::Device device) {
    return torch::eye(rows, options_with(dtype, device));
  });
  m.def("ones_like", [](const Tensor& x, Dtype dtype, Format format) {
    return torch::ones_like(x, at::TensorOptions().dtype(dtype), format);
  });
  m.def("new_full", [](const Tensor& x, IntArrayRef sizes, const Scalar& value) {
    return x.new_full(sizes, value);
  });
  m.def("resized_clone",
        [](const Tensor& x, IntArrayRef sizes) { return x.clone().resize_(sizes); });
  m.def("resize_", [](const Tensor& x, IntArrayRef sizes) { return x.resize_(sizes); });
}

void add_views(py::module_ m) {
  m.def("detach", [](const Tensor& x) { return x.detach(); });
  m.def("view", [](const Tensor& x, IntArrayRef sizes) { return x.view(sizes); });
  m.def("view", [](const Tensor& x, at::ScalarType dtype) { return x.view(dtype); });
  m.def("reshape", [](const Tensor& x, IntArrayRef sizes) { return x.reshape(sizes); });
  m.def("flatten", [](const Tensor& x, Index first, Index last) { return x.flatten(first, last); });
  m.def("expand", [](const Tensor& x, IntArrayRef sizes) { return x.expand(sizes); });
  m.def("as_strided",
        [](const Tensor& x, IntArrayRef sizes, IntArrayRef strides, std::optional<Index> offset) {
          return x.as_strided(sizes, strides, offset);
        });
  m.def("select", [](const Tensor& x, Index axis, Index index) { return x.select(axis, index); });
  m.def("slice",
        [](const Tensor& x, Index axis, std::optional<Index> start, std::optional<Index> end,
           Index step) { return x.slice(axis, start, end, step); });
  m.def("narrow", [](const Tensor& x, Index axis, Index start, Index length) {
    return x.narrow(axis, start, length);
  });
  m.def("index", [](const Tensor& x, Index first, Index last) {
    using namespace torch::indexing;
    return x.index({first, None, "...", Slice(last, None, 2)});
  });
  m.def("split", [](const Tensor& x, Index length, Index axis) { return x.split(length, axis); });
  m.def("split_with_sizes",
        [](const Tensor& x, IntArrayRef lengths, Index axis) { return x.split(lengths, axis); });
  m.def("chunk", [](const Tensor& x, Index count, Index axis) { return x.chunk(count, axis); });
  m.def("unbind", [](const Tensor& x, Index axis) { return x.unbind(axis); });
  m.def("permute", [](const Tensor& x, IntArrayRef axes) { return x.permute(axes); });
  m.def("transpose",
        [](const Tensor& x, Index first, Index second) { return x.transpose(first, second); });
  m.def("transpose_",
        [](const Tensor& x, Index first, Index second) { return x.transpose_(first, second); });
  m.def("t", [](const Tensor& x) { return x.t(); });
  m.def("squeeze", [](const Tensor& x) { return x.squeeze(); });
  m.def("squeeze", [](const Tensor& x, Index axis) { return x.squeeze(axis); });
  m.def("unsqueeze", [](const Tensor& x, Index axis) { return x.unsqueeze(axis); });
}

void add_copies(py::module_ m) {
  m.def("contiguous",
        [](const Tensor& x, at::MemoryFormat format) { return x.contiguous(format); });
  m.def("clone", [](const Tensor& x, Format format) { return x.clone(format); });
  m.def("to", [](const Tensor& x, at::Device device, at::ScalarType dtype) {
    return x.to(device, dtype);
  });
  m.def("copy_", [](const Tensor& x, const Tensor& y) { return x.copy_(y); });
  m.def("fill_", [](const Tensor& x, const Scalar& value) { return x.fill_(value); });
  m.def("zero_", [](const Tensor& x) { return x.zero_(); });
  m.def("repeat", [](const Tensor& x, IntArrayRef counts) { return x.repeat(counts); });
  m.def("constant_pad_nd", at::constant_pad_nd);
  m.def("cat", [](at::TensorList tensors, Index axis) { return torch::cat(tensors, axis); });
  m.def("stack", [](at::TensorList tensors, Index axis) { return torch::stack(tensors, axis); });
}

template <class Other>
void add_arithmetic(py::module_ m) {
  m.def("add",
        [](const Tensor& x, const Other& y, const Scalar& alpha) { return x.add(y, alpha); });
  m.def("sub", [](const Tensor& x, const Other& y) { return x - y; });
  m.def("mul", [](const Tensor& x, const Other& y) { return x * y; });
  m.def("div", [](const Tensor& x, const Other& y) { return x / y; });
  m.def("add_",
        [](const Tensor& x, const Other& y, const Scalar& alpha) { return x.add_(y, alpha); });
  m.def("sub_", [](const Tensor& x, const Other& y) { return x -= y; });
  m.def("mul_", [](const Tensor& x, const Other& y) { return x.mul_(y); });
  m.def("div_", [](const Tensor& x, const Other& y) { return x.div_(y); });
}

void add_reductions(py::module_ m) {
  m.def("sum", [](const Tensor& x, IntArrayRef axes, bool keeps_axes, Dtype dtype) {
    return x.sum(axes, keeps_axes, dtype);
  });
  m.def("mean", [](const Tensor& x, IntArrayRef axes, bool keeps_axes, Dtype dtype) {
    return x.mean(axes, keeps_axes, dtype);
  });
  m.def("max", [](const Tensor& x) { return x.max(); });
  m.def("min", [](const Tensor& x) { return at::min(x); });
  m.def("cumsum_", [](const Tensor& x, Index axis) { return x.cumsum_(axis); });
  m.def("cumsum", [](const Tensor& x, Index axis, Dtype dtype) { return x.cumsum(axis, dtype); });
}

}  // namespace

void add_methods(py::module_ m) {
  py::enum_<at::MemoryFormat>(m, "Format")
      .value("contiguous_format", at::MemoryFormat::Contiguous)
      .value("preserve_format", at::MemoryFormat::Preserve)
      .value("channels_last", at::MemoryFormat::ChannelsLast)
      .value("channels_last_3d", at::MemoryFormat::ChannelsLast3d);
  for (auto* add : {add_questions, add_factories, add_views, add_copies, add_arithmetic<Tensor>,
                    add_arithmetic<Scalar>, add_reductions})
    add(m);
  m.def("neg", [](const Tensor& x) { return -x; });
}
