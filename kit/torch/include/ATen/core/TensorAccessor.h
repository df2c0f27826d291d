// x[i][j]. An accessor borrows a tensor's extents. A packed one copies them, to go to a kernel.
#pragma once

#include <c10/util/ArrayRef.h>

namespace at {

template <class T>
struct DefaultPtrTraits {
  using PtrType = T*;
};

template <class T>
struct RestrictPtrTraits {
  using PtrType = T* __restrict__;
};

template <class T, std::size_t Rank, template <class> class Traits = DefaultPtrTraits,
          class Index = std::int64_t>
class TensorAccessor {
 public:
  using PtrType = typename Traits<T>::PtrType;

  C10_HOST_DEVICE TensorAccessor(PtrType data, const Index* sizes, const Index* strides)
      : data_(data), sizes_(sizes), strides_(strides) {}

  [[nodiscard]] C10_HOST_DEVICE T* data() const { return data_; }
  [[nodiscard]] C10_HOST_DEVICE Index size(Index axis) const { return sizes_[axis]; }
  [[nodiscard]] C10_HOST_DEVICE Index stride(Index axis) const { return strides_[axis]; }
  [[nodiscard]] ArrayRef<Index> sizes() const { return {sizes_, Rank}; }
  [[nodiscard]] ArrayRef<Index> strides() const { return {strides_, Rank}; }

  // An element, or an accessor of one dimension less.
  using Item = std::conditional_t<Rank == 1, T&, TensorAccessor<T, Rank - 1, Traits, Index>>;

  C10_HOST_DEVICE Item operator[](Index index) const {
    if constexpr (Rank == 1) {
      return data_[strides_[0] * index];
    } else {
      return {data_ + strides_[0] * index, sizes_ + 1, strides_ + 1};
    }
  }

 private:
  PtrType data_;
  const Index* sizes_;
  const Index* strides_;
};

template <class T, std::size_t Rank, template <class> class Traits = DefaultPtrTraits,
          class Index = std::int64_t>
class GenericPackedTensorAccessor {
  using Borrowing = TensorAccessor<T, Rank, Traits, Index>;

 public:
  using PtrType = typename Traits<T>::PtrType;

  template <class Given>
  C10_HOST_DEVICE GenericPackedTensorAccessor(PtrType data, const Given* sizes,
                                              const Given* strides)
      : data_(data) {
    for (std::size_t axis = 0; axis < Rank; ++axis) {
      sizes_[axis] = static_cast<Index>(sizes[axis]);
      strides_[axis] = static_cast<Index>(strides[axis]);
    }
  }

  [[nodiscard]] C10_HOST_DEVICE T* data() const { return data_; }
  [[nodiscard]] C10_HOST_DEVICE Index size(Index axis) const { return sizes_[axis]; }
  [[nodiscard]] C10_HOST_DEVICE Index stride(Index axis) const { return strides_[axis]; }

  C10_HOST_DEVICE typename Borrowing::Item operator[](Index index) const {
    return Borrowing(data_, sizes_, strides_)[index];
  }

 private:
  PtrType data_;
  Index sizes_[Rank];
  Index strides_[Rank];
};

template <class T, std::size_t Rank, template <class> class Traits = DefaultPtrTraits,
          class Index = std::int64_t>
using PackedTensorAccessor = GenericPackedTensorAccessor<T, Rank, Traits, Index>;
template <class T, std::size_t Rank, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<T, Rank, Traits, std::int32_t>;
template <class T, std::size_t Rank, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<T, Rank, Traits, std::int64_t>;

}  // namespace at
