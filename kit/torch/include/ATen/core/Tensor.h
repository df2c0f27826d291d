// A tensor is a shared handle: a copy is the same tensor, and `const` protects nothing.
#pragma once

#include <ATen/TensorIndexing.h>
#include <ATen/core/TensorAccessor.h>
#include <c10/core/Scalar.h>
#include <c10/core/TensorOptions.h>
#include <c10/util/MaybeOwned.h>
#include <cuseal/torch/tensor_state.hpp>

#include <tuple>

namespace at {

// What type() gives.
class DeprecatedTypeProperties {
 public:
  DeprecatedTypeProperties(DeviceType device, ScalarType dtype) : device_(device), dtype_(dtype) {}

  [[nodiscard]] bool is_cuda() const { return device_ == kCUDA; }
  [[nodiscard]] bool is_sparse() const { return false; }
  [[nodiscard]] DeviceType device_type() const { return device_; }
  [[nodiscard]] ScalarType scalarType() const { return dtype_; }
  [[nodiscard]] DeprecatedTypeProperties toScalarType(ScalarType dtype) const {
    return {device_, dtype};
  }
  [[nodiscard]] std::string toString() const {
    return c10::str(DeviceTypeName(device_), dtype_, "Type");
  }
  [[nodiscard]] TensorOptions options() const { return TensorOptions(device_).dtype(dtype_); }
  operator TensorOptions() const { return options(); }

  friend bool operator==(DeprecatedTypeProperties a, DeprecatedTypeProperties b) {
    return a.device_ == b.device_ && a.dtype_ == b.dtype_;
  }
  friend bool operator!=(DeprecatedTypeProperties a, DeprecatedTypeProperties b) {
    return !(a == b);
  }
  friend std::ostream& operator<<(std::ostream& stream, DeprecatedTypeProperties type) {
    return stream << type.toString();
  }

 private:
  DeviceType device_;
  ScalarType dtype_;
};

inline DeprecatedTypeProperties CPU(ScalarType dtype) { return {kCPU, dtype}; }
inline DeprecatedTypeProperties CUDA(ScalarType dtype) { return {kCUDA, dtype}; }

class Tensor;
using TensorBase = Tensor;
using TensorList = ArrayRef<Tensor>;

class Tensor {
  using Axis = std::int64_t;
  using Format = std::optional<MemoryFormat>;
  using Operand = cuseal::pytorch::Operand;
  using State = cuseal::pytorch::TensorState;

 public:
  Tensor() = default;
  explicit Tensor(std::shared_ptr<State> state) : state_(std::move(state)) {}
  Tensor(const Tensor&) = default;
  Tensor(Tensor&&) noexcept = default;
  ~Tensor() = default;
  Tensor& operator=(const Tensor&) & = default;
  Tensor& operator=(Tensor&&) & noexcept = default;
  // As in x[i] = y, which writes the elements.
  Tensor& operator=(const Tensor& source) && { return copy_(source); }
  Tensor& operator=(const Scalar& value) && { return fill_(value); }

  // Asking.

  [[nodiscard]] bool defined() const { return state_ != nullptr; }
  void reset() { state_.reset(); }
  [[nodiscard]] std::size_t use_count() const { return state_.use_count(); }
  [[nodiscard]] State& state() const {
    return defined() ? *state_ : cuseal::pytorch::undefined_state();
  }

  [[nodiscard]] std::int64_t dim() const { return state().rank; }
  [[nodiscard]] std::int64_t ndimension() const { return dim(); }
  [[nodiscard]] std::int64_t numel() const { return state().count; }
  [[nodiscard]] IntArrayRef sizes() const { return {state().sizes.data(), state().rank}; }
  [[nodiscard]] IntArrayRef strides() const { return {state().strides.data(), state().rank}; }
  [[nodiscard]] std::int64_t size(Axis axis) const { return state().sizes[existing(axis)]; }
  [[nodiscard]] std::int64_t stride(Axis axis) const { return state().strides[existing(axis)]; }
  [[nodiscard]] IntArrayRef sym_sizes() const { return sizes(); }
  [[nodiscard]] std::int64_t sym_size(Axis axis) const { return size(axis); }
  [[nodiscard]] std::int64_t sym_numel() const { return numel(); }
  [[nodiscard]] std::int64_t storage_offset() const;
  [[nodiscard]] bool is_contiguous(MemoryFormat format = MemoryFormat::Contiguous) const {
    return format == MemoryFormat::Contiguous ? state().is_contiguous : has_format(format);
  }
  [[nodiscard]] bool is_non_overlapping_and_dense() const;
  [[nodiscard]] MemoryFormat suggest_memory_format() const;

  [[nodiscard]] ScalarType scalar_type() const { return state().dtype; }
  [[nodiscard]] caffe2::TypeMeta dtype() const { return scalarTypeToTypeMeta(scalar_type()); }
  [[nodiscard]] std::int64_t element_size() const { return static_cast<std::int64_t>(itemsize()); }
  [[nodiscard]] std::size_t itemsize() const { return elementSize(scalar_type()); }
  [[nodiscard]] std::size_t nbytes() const { return numel() * itemsize(); }
  [[nodiscard]] bool is_floating_point() const { return isFloatingType(scalar_type()); }
  [[nodiscard]] bool is_complex() const { return isComplexType(scalar_type()); }
  [[nodiscard]] bool is_signed() const { return isSignedType(scalar_type()); }

  [[nodiscard]] Device device() const { return memory().device; }
  [[nodiscard]] DeviceIndex get_device() const { return device().index(); }
  [[nodiscard]] bool is_cuda() const { return defined() && device().is_cuda(); }
  [[nodiscard]] bool is_cpu() const { return defined() && device().is_cpu(); }
  [[nodiscard]] bool is_meta() const { return false; }
  [[nodiscard]] bool is_mps() const { return false; }
  [[nodiscard]] bool is_xpu() const { return false; }
  [[nodiscard]] bool is_sparse() const { return false; }
  [[nodiscard]] bool is_quantized() const { return false; }
  [[nodiscard]] bool is_pinned() const;
  [[nodiscard]] bool has_storage() const { return defined(); }
  [[nodiscard]] Layout layout() const { return kStrided; }
  [[nodiscard]] TensorOptions options() const {
    return TensorOptions(device()).dtype(scalar_type());
  }
  [[nodiscard]] DeprecatedTypeProperties type() const {
    return {is_cuda() ? kCUDA : kCPU, scalar_type()};
  }
  [[nodiscard]] std::string toString() const {
    return defined() ? type().toString() : "UndefinedType";
  }

  [[nodiscard]] bool is_same(const Tensor& other) const { return state_ == other.state_; }
  [[nodiscard]] bool is_same_size(const Tensor& other) const { return sizes() == other.sizes(); }
  [[nodiscard]] bool requires_grad() const;
  const Tensor& requires_grad_(bool is_on = true) const;
  const Tensor& set_requires_grad(bool is_on) const { return requires_grad_(is_on); }

  // Elements. With none, the address is NULL.

  [[nodiscard]] void* data_ptr() const {
    if (C10_UNLIKELY(memory().may_move)) relocate(memory());
    char* start = memory().data;
    return numel() == 0 ? nullptr : start + state_->offset;
  }
  template <class T>
  [[nodiscard]] T* data_ptr() const {
    constexpr ScalarType wanted = CppTypeToScalarType<std::remove_const_t<T>>::value;
    if (scalar_type() != wanted) refuse_dtype(wanted);
    return static_cast<T*>(data_ptr());
  }
  [[nodiscard]] void* mutable_data_ptr() const { return data_ptr(); }
  [[nodiscard]] const void* const_data_ptr() const { return data_ptr(); }
  template <class T>
  [[nodiscard]] T* mutable_data_ptr() const {
    return data_ptr<T>();
  }
  template <class T>
  [[nodiscard]] const T* const_data_ptr() const {
    return data_ptr<T>();
  }
  template <class T>
  [[nodiscard]] T* data() const {
    return data_ptr<T>();
  }

  [[nodiscard]] Scalar item() const;
  template <class T>
  [[nodiscard]] T item() const {
    return item().to<T>();
  }

  template <class T, std::size_t Rank>
  [[nodiscard]] TensorAccessor<T, Rank> accessor() const {
    require_rank(Rank);
    return {data_ptr<T>(), sizes().data(), strides().data()};
  }
  template <class T, std::size_t Rank, template <class> class Traits = DefaultPtrTraits,
            class Index = std::int64_t>
  [[nodiscard]] GenericPackedTensorAccessor<T, Rank, Traits, Index> generic_packed_accessor()
      const {
    require_rank(Rank);
    return {data_ptr<T>(), sizes().data(), strides().data()};
  }
  template <class T, std::size_t Rank, template <class> class Traits = DefaultPtrTraits,
            class Index = std::int64_t>
  [[nodiscard]] GenericPackedTensorAccessor<T, Rank, Traits, Index> packed_accessor() const {
    return generic_packed_accessor<T, Rank, Traits, Index>();
  }
  template <class T, std::size_t Rank, template <class> class Traits = DefaultPtrTraits>
  [[nodiscard]] PackedTensorAccessor32<T, Rank, Traits> packed_accessor32() const {
    TORCH_CHECK(numel() <= INT32_MAX, "the tensor is too large for 32 bits: use packed_accessor64");
    return generic_packed_accessor<T, Rank, Traits, std::int32_t>();
  }
  template <class T, std::size_t Rank, template <class> class Traits = DefaultPtrTraits>
  [[nodiscard]] PackedTensorAccessor64<T, Rank, Traits> packed_accessor64() const {
    return generic_packed_accessor<T, Rank, Traits>();
  }

  // Making.

  Tensor new_empty(IntArrayRef sizes, TensorOptions options = {}) const;
  Tensor new_empty_strided(IntArrayRef sizes, IntArrayRef strides,
                           TensorOptions options = {}) const;
  Tensor new_zeros(IntArrayRef sizes, TensorOptions options = {}) const {
    return new_full(sizes, 0, options);
  }
  Tensor new_ones(IntArrayRef sizes, TensorOptions options = {}) const {
    return new_full(sizes, 1, options);
  }
  Tensor new_full(IntArrayRef sizes, const Scalar& value, TensorOptions options = {}) const {
    return new_empty(sizes, options).fill_(value);
  }
  const Tensor& resize_(IntArrayRef sizes, Format format = {}) const;
  const Tensor& resize_as_(const Tensor& other) const { return resize_(other.sizes()); }

  // Views.

  Tensor alias() const;
  Tensor detach() const;
  Tensor data() const { return detach(); }
  Tensor as_strided(IntArrayRef sizes, IntArrayRef strides,
                    std::optional<std::int64_t> offset = {}) const;
  Tensor view(IntArrayRef sizes) const;
  Tensor view(ScalarType dtype) const;
  Tensor view_as(const Tensor& other) const { return view(other.sizes()); }
  Tensor reshape(IntArrayRef sizes) const;
  Tensor reshape_as(const Tensor& other) const { return reshape(other.sizes()); }
  Tensor flatten(Axis first = 0, Axis last = -1) const;
  Tensor expand(IntArrayRef sizes) const;
  Tensor expand_as(const Tensor& other) const { return expand(other.sizes()); }
  Tensor select(Axis axis, std::int64_t index) const;
  Tensor operator[](std::int64_t index) const { return select(0, index); }
  Tensor operator[](const Tensor& index) const {
    TORCH_CHECK_INDEX(index.defined() && index.dim() == 0,
                      "Can only index with tensors that are scalars (zero-dim)");
    return select(0, index.item<std::int64_t>());
  }
  Tensor slice(Axis axis = 0, std::optional<std::int64_t> start = {},
               std::optional<std::int64_t> end = {}, std::int64_t step = 1) const;
  Tensor narrow(Axis axis, std::int64_t start, std::int64_t length) const;
  Tensor index(ArrayRef<indexing::TensorIndex> indices) const;
  std::vector<Tensor> split(std::int64_t length, Axis axis = 0) const;
  std::vector<Tensor> split_with_sizes(IntArrayRef lengths, Axis axis = 0) const;
  std::vector<Tensor> split(IntArrayRef lengths, Axis axis = 0) const {
    return split_with_sizes(lengths, axis);
  }
  std::vector<Tensor> chunk(std::int64_t count, Axis axis = 0) const;
  std::vector<Tensor> unbind(Axis axis = 0) const;
  Tensor permute(IntArrayRef axes) const;
  Tensor transpose(Axis first, Axis second) const;
  Tensor t() const;
  Tensor squeeze() const;
  Tensor squeeze(Axis axis) const;
  Tensor unsqueeze(Axis axis) const;
  Tensor& transpose_(Axis first, Axis second) const { return become(transpose(first, second)); }
  Tensor& t_() const { return become(t()); }
  Tensor& squeeze_() const { return become(squeeze()); }
  Tensor& squeeze_(Axis axis) const { return become(squeeze(axis)); }
  Tensor& unsqueeze_(Axis axis) const { return become(unsqueeze(axis)); }

  // Small work.

  Tensor contiguous(MemoryFormat format = MemoryFormat::Contiguous) const {
    if (is_contiguous(format)) return *this;
    TORCH_CHECK(format != MemoryFormat::Preserve, "contiguous() cannot preserve a format");
    return clone(format);
  }
  c10::MaybeOwned<Tensor> expect_contiguous(MemoryFormat format = MemoryFormat::Contiguous) const {
    return std::make_shared<Tensor>(contiguous(format));
  }
  Tensor clone(Format format = {}) const { return to(TensorOptions(), false, true, format); }
  Tensor to(TensorOptions options = {}, bool non_blocking = false, bool copy = false,
            Format format = {}) const;
  Tensor to(Device device, ScalarType dtype, bool non_blocking = false, bool copy = false,
            Format format = {}) const {
    return to(TensorOptions(device).dtype(dtype), non_blocking, copy, format);
  }
  Tensor to(Device device, caffe2::TypeMeta dtype, bool non_blocking = false,
            bool copy = false) const {
    return to(device, dtype.toScalarType(), non_blocking, copy);
  }
  Tensor to(const Tensor& other, bool non_blocking = false, bool copy = false,
            Format format = {}) const {
    return to(other.options(), non_blocking, copy, format);
  }
  Tensor toType(ScalarType dtype) const { return to(dtype); }
  Tensor type_as(const Tensor& other) const { return to(other); }
  Tensor cpu() const { return to(kCPU); }
  Tensor cuda() const { return is_cuda() ? *this : to(kCUDA); }
  Tensor pin_memory() const;
  Tensor repeat(IntArrayRef counts) const;

  Tensor& copy_(const Tensor& source, bool non_blocking = false) const;
  Tensor& fill_(const Scalar& value) const;
  Tensor& fill_(const Tensor& value) const {
    TORCH_CHECK(value.dim() == 0, "fill_ only supports a value with no dimensions");
    return copy_(value);
  }
  Tensor& zero_() const { return fill_(0); }
  Tensor& index_put_(ArrayRef<indexing::TensorIndex> indices, const Operand& value) const;

  Tensor add(const Operand& other, const Scalar& alpha = 1) const;
  Tensor sub(const Operand& other, const Scalar& alpha = 1) const;
  Tensor mul(const Operand& other) const;
  Tensor div(const Operand& other) const;
  Tensor neg() const;
  Tensor& add_(const Operand& other, const Scalar& alpha = 1) const;
  Tensor& sub_(const Operand& other, const Scalar& alpha = 1) const;
  Tensor& mul_(const Operand& other) const;
  Tensor& div_(const Operand& other) const;
  Tensor operator-() const { return neg(); }
  Tensor& operator+=(const Operand& other) const { return add_(other); }
  Tensor& operator-=(const Operand& other) const { return sub_(other); }
  Tensor& operator*=(const Operand& other) const { return mul_(other); }
  Tensor& operator/=(const Operand& other) const { return div_(other); }

  Tensor sum(std::optional<ScalarType> dtype = {}) const {
    return sum(IntArrayRef(), false, dtype);
  }
  Tensor sum(OptionalIntArrayRef axes, bool keeps_axes = false,
             std::optional<ScalarType> dtype = {}) const;
  Tensor mean(std::optional<ScalarType> dtype = {}) const {
    return mean(IntArrayRef(), false, dtype);
  }
  Tensor mean(OptionalIntArrayRef axes, bool keeps_axes = false,
              std::optional<ScalarType> dtype = {}) const;
  Tensor max() const;
  Tensor min() const;
  Tensor cumsum(Axis axis, std::optional<ScalarType> dtype = {}) const;
  Tensor& cumsum_(Axis axis) const { return copy_(cumsum(axis, scalar_type())); }

 private:
  [[nodiscard]] std::size_t existing(Axis axis) const {
    if (axis < -dim() || axis >= dim()) refuse_axis(axis);
    return axis < 0 ? axis + dim() : axis;
  }
  [[nodiscard]] cuseal::pytorch::Memory& memory() const {
    TORCH_CHECK(defined(), "the tensor is undefined, so it has no data and no device");
    return *state_->memory;
  }
  [[nodiscard]] Tensor& self() const { return const_cast<Tensor&>(*this); }
  [[nodiscard]] bool has_format(MemoryFormat format) const;
  Tensor& become(const Tensor& view) const;
  void require_rank(std::size_t rank) const;
  [[noreturn]] void refuse_axis(Axis axis) const;
  [[noreturn]] void refuse_dtype(ScalarType wanted) const;

  std::shared_ptr<State> state_;
};

std::ostream& operator<<(std::ostream& stream, const Tensor& tensor);

}  // namespace at

// A tensor or a number.
struct cuseal::pytorch::Operand {
  Operand(at::Tensor given) : tensor(std::move(given)) {}
  template <class Number, std::enable_if_t<std::is_convertible_v<Number, c10::Scalar>, int> = 0>
  Operand(const Number& given) : number(given) {}

  at::Tensor tensor;
  std::optional<c10::Scalar> number;
};
