// Where a tensor lives.
#pragma once

#include <c10/util/Exception.h>

#include <cstdint>

namespace c10 {

// Tensors are on the first two alone.
enum class DeviceType : std::int8_t {
  CPU = 0,
  CUDA = 1,
  HIP = 6,
  XLA = 8,
  Meta = 9,
  XPU = 12,
  MPS = 13,
  PrivateUse1 = 20
};
using DeviceIndex = std::int8_t;

inline constexpr DeviceType kCPU = DeviceType::CPU;
inline constexpr DeviceType kCUDA = DeviceType::CUDA;
inline constexpr DeviceType kHIP = DeviceType::HIP;
inline constexpr DeviceType kMeta = DeviceType::Meta;
inline constexpr DeviceType kXPU = DeviceType::XPU;
inline constexpr DeviceType kMPS = DeviceType::MPS;

std::string DeviceTypeName(DeviceType type, bool is_lower_case = false);

class Device {
 public:
  using Type = DeviceType;

  // With no index, a GPU is the current one.
  constexpr Device(DeviceType type, DeviceIndex index = -1) : type_(type), index_(index) {}
  // Such as "cpu" or "cuda:1".
  Device(const std::string& name);

  [[nodiscard]] constexpr DeviceType type() const { return type_; }
  [[nodiscard]] constexpr DeviceIndex index() const { return index_; }
  [[nodiscard]] constexpr bool has_index() const { return index_ >= 0; }
  [[nodiscard]] constexpr bool is_cpu() const { return type_ == kCPU; }
  [[nodiscard]] constexpr bool is_cuda() const { return type_ == kCUDA; }
  [[nodiscard]] constexpr bool is_meta() const { return type_ == kMeta; }
  [[nodiscard]] constexpr bool is_mps() const { return type_ == kMPS; }
  [[nodiscard]] constexpr bool is_xpu() const { return type_ == kXPU; }
  [[nodiscard]] std::string str() const;
  void set_index(DeviceIndex index) { index_ = index; }

  friend constexpr bool operator==(Device a, Device b) {
    return a.type_ == b.type_ && a.index_ == b.index_;
  }
  friend constexpr bool operator!=(Device a, Device b) { return !(a == b); }

 private:
  DeviceType type_;
  DeviceIndex index_;
};

inline std::ostream& operator<<(std::ostream& stream, Device device) {
  return stream << device.str();
}
inline std::ostream& operator<<(std::ostream& stream, DeviceType type) {
  return stream << DeviceTypeName(type, true);
}

}  // namespace c10

template <>
struct std::hash<c10::Device> {
  std::size_t operator()(c10::Device device) const {
    return static_cast<int>(device.type()) * 256 + device.index();
  }
};
