// Checks of arguments, which name the function and the argument.
#pragma once

#include <ATen/core/Tensor.h>

namespace at {

using CheckedFrom = const char*;

struct TensorArg {
  TensorArg(const Tensor& tensor, const char* name, int pos)
      : tensor(tensor), name(name), pos(pos) {}

  const Tensor* operator->() const { return &tensor; }
  const Tensor& operator*() const { return tensor; }
  friend std::ostream& operator<<(std::ostream& stream, const TensorArg& argument) {
    return stream << "argument #" << argument.pos << " '" << argument.name << "'";
  }

  const Tensor& tensor;
  const char* name;
  int pos;
};

#define CUSEAL_TORCH_EXPECT(condition, ...) \
  TORCH_CHECK(condition, "Expected ", __VA_ARGS__, " (while checking arguments for ", from, ")")

inline void checkDefined(CheckedFrom from, const TensorArg& x) {
  CUSEAL_TORCH_EXPECT(x->defined(), x, " to be defined");
}
inline void checkContiguous(CheckedFrom from, const TensorArg& x) {
  CUSEAL_TORCH_EXPECT(x->is_contiguous(), x, " to be contiguous");
}
inline void checkDim(CheckedFrom from, const TensorArg& x, std::int64_t rank) {
  CUSEAL_TORCH_EXPECT(x->dim() == rank, x, " to have ", rank, " dimensions, not ", x->dim());
}
inline void checkSize(CheckedFrom from, const TensorArg& x, IntArrayRef sizes) {
  CUSEAL_TORCH_EXPECT(x->sizes() == sizes, x, " to have size ", sizes, ", not ", x->sizes());
}
inline void checkSize(CheckedFrom from, const TensorArg& x, std::int64_t axis, std::int64_t size) {
  CUSEAL_TORCH_EXPECT(x->size(axis) == size, x, " to have size ", size, " along ", axis, ", not ",
                      x->size(axis));
}
inline void checkScalarType(CheckedFrom from, const TensorArg& x, ScalarType dtype) {
  CUSEAL_TORCH_EXPECT(x->scalar_type() == dtype, x, " to have type ", dtype, ", not ",
                      x->scalar_type());
}
inline void checkScalarTypes(CheckedFrom from, const TensorArg& x, ArrayRef<ScalarType> dtypes) {
  CUSEAL_TORCH_EXPECT(std::count(dtypes.begin(), dtypes.end(), x->scalar_type()) > 0, x,
                      " to have one of the types ", dtypes, ", not ", x->scalar_type());
}
inline void checkSameSize(CheckedFrom from, const TensorArg& x, const TensorArg& y) {
  CUSEAL_TORCH_EXPECT(x->sizes() == y->sizes(), x, " and ", y, " to have one size, not ",
                      x->sizes(), " and ", y->sizes());
}
inline void checkSameDim(CheckedFrom from, const TensorArg& x, const TensorArg& y) {
  checkDim(from, y, x->dim());
}
inline void checkSameType(CheckedFrom from, const TensorArg& x, const TensorArg& y) {
  CUSEAL_TORCH_EXPECT(x->type() == y->type(), x, " and ", y, " to have one type, not ", x->type(),
                      " and ", y->type());
}
inline void checkSameGPU(CheckedFrom from, const TensorArg& x, const TensorArg& y) {
  CUSEAL_TORCH_EXPECT(x->is_cuda() && x->device() == y->device(), x, " and ", y,
                      " to be on one GPU, not on ", x->device(), " and ", y->device());
}
inline void checkDeviceType(CheckedFrom from, TensorList tensors, DeviceType type) {
  for (const Tensor& x : tensors) {
    CUSEAL_TORCH_EXPECT(!x.defined() || x.device().type() == type, "a tensor on ", type,
                        ", not on ", x.device());
  }
}

namespace detail {

// Each that is defined, against the first such.
template <class Check>
void check_pairs(CheckedFrom from, ArrayRef<TensorArg> arguments, Check check) {
  const TensorArg* first = nullptr;
  for (const TensorArg& x : arguments) {
    if (x->defined()) first == nullptr ? void(first = &x) : check(from, *first, x);
  }
}

}  // namespace detail

inline void checkAllSameGPU(CheckedFrom from, ArrayRef<TensorArg> all) {
  detail::check_pairs(from, all, checkSameGPU);
}
inline void checkAllSameType(CheckedFrom from, ArrayRef<TensorArg> all) {
  detail::check_pairs(from, all, checkSameType);
}
inline void checkAllSameSize(CheckedFrom from, ArrayRef<TensorArg> all) {
  detail::check_pairs(from, all, checkSameSize);
}
inline void checkAllDefined(CheckedFrom from, ArrayRef<TensorArg> all) {
  for (const TensorArg& x : all) checkDefined(from, x);
}
inline void checkAllContiguous(CheckedFrom from, ArrayRef<TensorArg> all) {
  for (const TensorArg& x : all) checkContiguous(from, x);
}

}  // namespace at
