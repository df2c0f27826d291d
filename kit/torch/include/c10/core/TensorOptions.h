// What a new tensor should be like. Each part may be left open.
#pragma once

#include <c10/core/Device.h>
#include <c10/core/ScalarType.h>

#include <optional>

namespace c10 {

enum class MemoryFormat : std::int8_t { Contiguous, Preserve, ChannelsLast, ChannelsLast3d };
// Every tensor is strided.
enum class Layout : std::int8_t { Strided, Sparse };
inline constexpr Layout kStrided = Layout::Strided;
inline constexpr Layout kSparse = Layout::Sparse;

#define LEGACY_CONTIGUOUS_MEMORY_FORMAT ::c10::MemoryFormat::Contiguous

std::ostream& operator<<(std::ostream& stream, MemoryFormat format);
std::ostream& operator<<(std::ostream& stream, Layout layout);

class TensorOptions {
 public:
  TensorOptions() = default;
  TensorOptions(ScalarType type) : dtype_(type) {}
  TensorOptions(caffe2::TypeMeta type) : dtype_(type.toScalarType()) {}
  TensorOptions(Device device) : device_(device) {}
  TensorOptions(DeviceType type, DeviceIndex index = -1) : device_(Device(type, index)) {}
  TensorOptions(const std::string& device) : device_(device) {}
  TensorOptions(const char* device) : device_(device) {}
  TensorOptions(MemoryFormat format) : format_(format) {}
  TensorOptions(Layout layout) {
    TORCH_CHECK(layout == kStrided, "only strided tensors can be made");
  }

  [[nodiscard]] TensorOptions dtype(std::optional<ScalarType> type) const {
    return with(&TensorOptions::dtype_, type);
  }
  [[nodiscard]] TensorOptions dtype(caffe2::TypeMeta type) const {
    return dtype(type.toScalarType());
  }
  template <class T>
  [[nodiscard]] TensorOptions dtype() const {
    return dtype(CppTypeToScalarType<T>::value);
  }
  [[nodiscard]] TensorOptions device(std::optional<Device> device) const {
    return with(&TensorOptions::device_, device);
  }
  [[nodiscard]] TensorOptions device(DeviceType type, DeviceIndex index) const {
    return device(Device(type, index));
  }
  [[nodiscard]] TensorOptions device(const char* name) const { return device(Device(name)); }
  [[nodiscard]] TensorOptions device_index(DeviceIndex index) const { return device(kCUDA, index); }
  [[nodiscard]] TensorOptions layout(Layout layout) const { return merge_in(layout); }
  [[nodiscard]] TensorOptions memory_format(std::optional<MemoryFormat> format) const {
    return with(&TensorOptions::format_, format);
  }
  [[nodiscard]] TensorOptions requires_grad(std::optional<bool> is_on) const {
    return with(&TensorOptions::requires_grad_, is_on);
  }
  [[nodiscard]] TensorOptions pinned_memory(std::optional<bool> is_on) const {
    return with(&TensorOptions::is_pinned_, is_on);
  }

  [[nodiscard]] caffe2::TypeMeta dtype() const {
    return dtype_ ? scalarTypeToTypeMeta(*dtype_) : get_default_dtype();
  }
  [[nodiscard]] Device device() const { return device_.value_or(kCPU); }
  [[nodiscard]] int device_index() const { return device().index(); }
  [[nodiscard]] Layout layout() const { return kStrided; }
  [[nodiscard]] std::optional<MemoryFormat> memory_format_opt() const { return format_; }
  [[nodiscard]] bool requires_grad() const { return requires_grad_.value_or(false); }
  [[nodiscard]] bool pinned_memory() const { return is_pinned_.value_or(false); }
  [[nodiscard]] bool has_dtype() const { return dtype_.has_value(); }
  [[nodiscard]] bool has_device() const { return device_.has_value(); }
  [[nodiscard]] bool type_equal(const TensorOptions& other) const {
    return dtype() == other.dtype() && device().type() == other.device().type();
  }

  // What `other` leaves open comes from this.
  [[nodiscard]] TensorOptions merge_in(TensorOptions other) const {
    if (!other.dtype_) other.dtype_ = dtype_;
    if (!other.device_) other.device_ = device_;
    if (!other.format_) other.format_ = format_;
    if (!other.requires_grad_) other.requires_grad_ = requires_grad_;
    if (!other.is_pinned_) other.is_pinned_ = is_pinned_;
    return other;
  }

 private:
  template <class Part>
  [[nodiscard]] TensorOptions with(Part TensorOptions::* part, Part value) const {
    TensorOptions changed = *this;
    changed.*part = value;
    return changed;
  }

  std::optional<ScalarType> dtype_;
  std::optional<Device> device_;
  std::optional<MemoryFormat> format_;
  std::optional<bool> requires_grad_;
  std::optional<bool> is_pinned_;
};

inline TensorOptions dtype(ScalarType type) { return type; }
inline TensorOptions dtype(caffe2::TypeMeta type) { return type; }
template <class T>
TensorOptions dtype() {
  return CppTypeToScalarType<T>::value;
}
inline TensorOptions device(Device device) { return device; }
inline TensorOptions device_index(DeviceIndex index) { return {kCUDA, index}; }
inline TensorOptions layout(Layout layout) { return layout; }
inline TensorOptions memory_format(MemoryFormat format) { return format; }
inline TensorOptions requires_grad(bool is_on = true) {
  return TensorOptions().requires_grad(is_on);
}

inline std::ostream& operator<<(std::ostream& stream, const TensorOptions& options) {
  return stream << "TensorOptions(dtype=" << options.dtype() << ", device=" << options.device()
                << ')';
}

}  // namespace c10
