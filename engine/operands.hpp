// What lets a kernel for contiguous tensors take any layout, and return its result.
#pragma once

#include "engine/buffer.hpp"
#include "engine/layouts.hpp"

#include <cuseal/kit/array.hpp>

#include <initializer_list>
#include <optional>

namespace cuseal::engine {

// A contiguous and aligned stand-in for a tensor, on the same side: the host, or the device.
class StandIn {
 public:
  StandIn(Stream stream, const Tensor& original, cuseal_dtype dtype);

  [[nodiscard]] const Tensor& tensor() const { return tensor_; }

 private:
  Buffer memory_;
  Tensor tensor_;
};

// The tensor itself if a kernel can read it as it is, or else a copy.
class Input {
 public:
  Input(Stream stream, const Tensor& given, GpuAlignment alignment = {})
      : Input(stream, given, given.dtype(), alignment) {}
  Input(Stream stream, const Tensor& given, cuseal_dtype dtype, GpuAlignment alignment = {});

  [[nodiscard]] const Tensor& tensor() const { return copy_ ? copy_->tensor() : given_; }

  template <class T>
  operator StagedView<const T>() const {
    return StagedView<const T>(tensor());
  }

 private:
  Tensor given_;
  std::optional<StandIn> copy_;
};

// The caller's `out`, or else a new array on the side where `input` is.
class Output {
 public:
  Output(Stream stream, const Tensor* out, const Tensor& input, Extents shape, cuseal_dtype dtype,
         GpuAlignment alignment = {});

  [[nodiscard]] const Tensor& tensor() const { return tensor_; }

  // Whether the kernel must not write there while it reads this. Say so before `as`.
  void keep_apart_from(const Tensor& read) {
    is_in_the_way_ = is_in_the_way_ || tensor_.overlaps(read);
  }
  // The same, for a kernel that can work in place.
  void may_be(const Tensor& read) { may_be_ = read; }

  // Where the kernel writes what belongs in `arranged`, a view of all of tensor().
  template <class T = void>
  StagedView<T> as(const Tensor& arranged) {
    return StagedView<T>(place_for(arranged, arranged.dtype()));
  }
  // The same, for a kernel that writes another dtype.
  template <class T = void>
  StagedView<T> as(const Tensor& arranged, cuseal_dtype dtype) {
    return StagedView<T>(place_for(arranged, dtype));
  }
  template <class T = void>
  StagedView<T> whole() {
    return as<T>(tensor_);
  }

  // Once the kernel has been called. With `out` there is no array.
  std::optional<Array<void>> finish();

 private:
  Tensor place_for(const Tensor& arranged, cuseal_dtype dtype);

  Stream stream_;
  GpuAlignment alignment_;
  std::optional<Array<void>> made_;
  Tensor tensor_;
  bool is_in_the_way_ = false;
  std::optional<Tensor> may_be_;
  std::optional<Tensor> arranged_;
  std::optional<StandIn> stand_in_;
};

Array<void> empty_on_device_of(Stream stream, const Tensor& input, Extents shape,
                               cuseal_dtype dtype);

}  // namespace cuseal::engine
