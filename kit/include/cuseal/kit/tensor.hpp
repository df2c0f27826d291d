// The one checker of tensor arguments, and the typed view that it gives.
#pragma once

#include <cuseal/types.h>
#include <cuseal/kit/dtype.hpp>
#include <cuseal/kit/error.hpp>
#include <cuseal/kit/stream.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <type_traits>

namespace cuseal {

using Extents = std::span<const std::int64_t>;

inline std::string describe(Extents extents) {
  std::string joined;
  for (const std::int64_t extent : extents) joined += text(joined.empty() ? "" : ", ", extent);
  return text("(", joined, extents.size() == 1 ? ",)" : ")");
}

inline std::string describe(cuseal_device device) {
  return device.device_type == CUSEAL_CUDA ? text("cuda:", device.device_id) : "cpu";
}

// A well-formed, contiguous tensor of any dtype, which knows its argument's name.
class Tensor {
 public:
  Tensor(const char* name, const cuseal_tensor* argument) : name_(name) {
    const cuseal_tensor& raw = not_null(name, argument);
    take_device(raw.device);
    take_dtype(raw.dtype);
    take_shape(raw);
    if (size_ == 0) return;
    require_contiguous(raw.strides);
    take_address(raw);
  }

  [[nodiscard]] const char* name() const { return name_; }
  [[nodiscard]] cuseal_dtype dtype() const { return dtype_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] Extents shape() const { return Extents(shape_).first(rank_); }
  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] std::size_t bytes() const { return size_ * element_bytes(); }

  // Ordinary host memory, which a GPU cannot reach.
  [[nodiscard]] bool is_pageable() const { return device_.device_type == CUSEAL_CPU; }
  [[nodiscard]] bool is_on_host() const {
    return is_pageable() || device_.device_type == CUSEAL_PINNED;
  }

  void require_shape(Extents expected) const {
    const Extents actual = shape();
    if (!std::ranges::equal(actual, expected)) {
      refuse(name_, "must have shape ", describe(expected), ", not ", describe(actual));
    }
  }

  void require_dtype(cuseal_dtype expected) const {
    if (dtype_ != expected) {
      refuse(name_, "must have dtype ", describe(expected), ", not ", describe(dtype_));
    }
  }

  void require_alignment(std::size_t alignment) const {
    if (address() % alignment != 0) {
      refuse(name_, "must start at a multiple of ", alignment, " bytes");
    }
  }

  // Host memory passes on any stream: a GPU gets it through a copy.
  void require_host_or_device_of(Stream stream) const {
    if (device_.device_type != CUSEAL_CUDA) return;
    if (stream.is_cpu() || device_.device_id != stream.device_id()) {
      refuse(name_, "is on ", describe(device_), ", but the stream runs on ",
             describe(stream.device()));
    }
  }

  void require_apart_from(const Tensor& other) const {
    if (address() < other.address() + other.bytes() && other.address() < address() + bytes()) {
      refuse(name_, "must not overlap `", other.name_, "`");
    }
  }

 protected:
  [[nodiscard]] void* first() const { return first_; }

 private:
  [[nodiscard]] std::size_t element_bytes() const { return dtype_.bits / 8; }
  [[nodiscard]] std::uintptr_t address() const { return reinterpret_cast<std::uintptr_t>(first_); }

  void take_device(cuseal_device device) {
    const int type = device.device_type;
    if (type != CUSEAL_CPU && type != CUSEAL_CUDA && type != CUSEAL_PINNED &&
        type != CUSEAL_MANAGED) {
      refuse(name_, "must be in CPU or CUDA memory, not on device type ", type);
    }
    device_ = device;
  }

  void take_dtype(cuseal_dtype dtype) {
    if (dtype.lanes != 1 || dtype.bits == 0 || dtype.bits % 8 != 0) {
      refuse(name_, "must have a dtype of whole bytes and one lane, not ", describe(dtype));
    }
    dtype_ = dtype;
  }

  void take_shape(const cuseal_tensor& raw) {
    if (raw.ndim < 0 || raw.ndim > CUSEAL_MAX_RANK) {
      refuse(name_, "must have 0 to ", CUSEAL_MAX_RANK, " dimensions, not ", raw.ndim);
    }
    if (raw.ndim > 0 && raw.shape == nullptr) refuse(name_, "has a NULL shape");
    rank_ = raw.ndim;
    std::copy_n(raw.shape, rank_, shape_.begin());

    // Zero extents are passed over, so that no product of the others can overflow either.
    auto span = static_cast<std::int64_t>(element_bytes());
    for (const std::int64_t extent : shape()) {
      if (extent < 0) refuse(name_, "has a negative extent: ", describe(shape()));
      if (extent > 0 && __builtin_mul_overflow(span, extent, &span)) {
        refuse(name_, "is too large: the size of ", describe(shape()), " overflows 64 bits");
      }
      size_ *= extent;
    }
  }

  void require_contiguous(const std::int64_t* strides) const {
    if (strides == nullptr) return;
    std::int64_t compact = 1;
    for (int axis = rank_ - 1; axis >= 0; --axis) {
      if (shape_[axis] != 1 && strides[axis] != compact) {
        refuse(name_, "must be contiguous in row-major order, but has shape ", describe(shape()),
               " and strides ", describe(Extents(strides, rank_)));
      }
      compact *= shape_[axis];
    }
  }

  void take_address(const cuseal_tensor& raw) {
    if (raw.data == nullptr) refuse(name_, "has NULL data");
    auto end = reinterpret_cast<std::uintptr_t>(raw.data);
    if (__builtin_add_overflow(end, raw.byte_offset, &end) ||
        __builtin_add_overflow(end, bytes(), &end)) {
      refuse(name_, "runs past the end of memory, with byte_offset ", raw.byte_offset);
    }
    first_ = static_cast<char*>(raw.data) + raw.byte_offset;
  }

  const char* name_;
  void* first_ = nullptr;
  cuseal_device device_{};
  cuseal_dtype dtype_{};
  int rank_ = 0;
  std::int64_t size_ = 1;
  std::array<std::int64_t, CUSEAL_MAX_RANK> shape_{};
};

// A tensor of T: const for an input, void for any dtype.
template <class T>
class View : public Tensor {
 public:
  View(const char* name, const cuseal_tensor* argument) : Tensor(name, argument) {
    if constexpr (!std::is_void_v<T>) {
      require_dtype(dtype_of<std::remove_const_t<T>>());
      require_alignment(alignof(T));
    }
  }

  [[nodiscard]] T* data() const { return static_cast<T*>(first()); }
};

}  // namespace cuseal
