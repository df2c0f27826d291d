// A copy between any two layouts of one shape, which may also convert the numbers.
#pragma once

#include "core/half.hpp"

#include <cuseal/kit/dtype.hpp>
#include <cuseal/kit/portable.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace cuseal::strided {

// Strides are in bytes.
struct Axis {
  std::int64_t extent = 1;
  std::int64_t source_stride = 0;
  std::int64_t destination_stride = 0;
};

struct Place {
  const std::byte* source;
  std::byte* destination;

  [[nodiscard]] CUSEAL_INLINE Place along(const Axis& axis, std::int64_t steps) const {
    return {source + steps * axis.source_stride, destination + steps * axis.destination_stride};
  }
};

struct Copy {
  Place first;
  cuseal_dtype from;
  cuseal_dtype to;
  // The first is the destination's fastest. If the copy transposes, the second is the source's.
  std::array<Axis, CUSEAL_MAX_RANK> axes;
  bool transposes;

  // Over the axes from `first_axis` on.
  [[nodiscard]] std::int64_t count(int first_axis) const {
    std::int64_t product = 1;
    for (int axis = first_axis; axis < CUSEAL_MAX_RANK; ++axis) product *= axes[axis].extent;
    return product;
  }

  template <int FirstAxis>
  [[nodiscard]] CUSEAL_INLINE Place at(std::int64_t index) const {
    Place place = first;
    CUSEAL_UNROLL
    for (int axis = FirstAxis; axis < CUSEAL_MAX_RANK; ++axis) {
      if (index < axes[axis].extent) return place.along(axes[axis], index);
      place = place.along(axes[axis], index % axes[axis].extent);
      index /= axes[axis].extent;
    }
    return place;
  }
};

// Only a GPU needs an element to be aligned.
template <class T>
CUSEAL_INLINE T load(const std::byte* address) {
#ifdef __CUDA_ARCH__
  return *reinterpret_cast<const T*>(address);
#else
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
#endif
}

template <class T>
CUSEAL_INLINE void store(std::byte* address, T value) {
#ifdef __CUDA_ARCH__
  *reinterpret_cast<T*>(address) = value;
#else
  std::memcpy(address, &value, sizeof value);
#endif
}

struct alignas(16) Word128 {
  std::uint64_t low, high;
};

template <class T>
struct Move {
  using Word = T;

  CUSEAL_INLINE void operator()(Place place) const {
    store(place.destination, load<T>(place.source));
  }
};

// Between any of NumPy's numbers and bfloat16, as NumPy's `astype` converts them.
struct Convert {
  struct Number {
    double real = 0;
    double imag = 0;
    std::int64_t integer = 0;
  };

  CUSEAL_INLINE void operator()(Place place) const { write(place.destination, read(place.source)); }

  [[nodiscard]] CUSEAL_INLINE Number read(const std::byte* address) const {
    switch (from.code) {
      case CUSEAL_FLOAT:
        return {from.bits == 64   ? load<double>(address)
                : from.bits == 32 ? load<float>(address)
                                  : from_float16(load<std::uint16_t>(address))};
      case CUSEAL_BFLOAT:
        return {from_bfloat16(load<std::uint16_t>(address))};
      case CUSEAL_COMPLEX:
        if (from.bits == 64) return {load<float>(address), load<float>(address + 4)};
        return {load<double>(address), load<double>(address + 8)};
      default:
        return read_integer(address);
    }
  }

  [[nodiscard]] CUSEAL_INLINE Number read_integer(const std::byte* address) const {
    const std::uint64_t bits = from.bits == 64   ? load<std::uint64_t>(address)
                               : from.bits == 32 ? load<std::uint32_t>(address)
                               : from.bits == 16 ? load<std::uint16_t>(address)
                                                 : load<std::uint8_t>(address);
    if (from.code == CUSEAL_BOOL) return {bits != 0 ? 1.0 : 0.0, 0, bits != 0 ? 1 : 0};
    if (from.code == CUSEAL_UINT)
      return {static_cast<double>(bits), 0, static_cast<std::int64_t>(bits)};
    const int unused = 64 - from.bits;
    const std::int64_t integer = static_cast<std::int64_t>(bits << unused) >> unused;
    return {static_cast<double>(integer), 0, integer};
  }

  CUSEAL_INLINE void write(std::byte* address, Number number) const {
    const bool is_complex = to.code == CUSEAL_COMPLEX;
    if (to.code == CUSEAL_BOOL) {
      store(address, number.real != 0 || number.imag != 0);
    } else if (to.code == CUSEAL_INT || to.code == CUSEAL_UINT) {
      write_integer(address, number.integer != 0 ? number.integer : truncated(number.real));
    } else if (to.bits == 16) {
      const float single = rounded_to_odd(number.real);
      store(address, to.code == CUSEAL_BFLOAT ? to_bfloat16(single) : to_float16(single));
    } else if (to.bits == (is_complex ? 64 : 32)) {
      store(address, static_cast<float>(number.real));
      if (is_complex) store(address + 4, static_cast<float>(number.imag));
    } else {
      store(address, number.real);
      if (is_complex) store(address + 8, number.imag);
    }
  }

  CUSEAL_INLINE void write_integer(std::byte* address, std::uint64_t bits) const {
    if (to.bits == 8) return store<std::uint8_t>(address, bits);
    if (to.bits == 16) return store<std::uint16_t>(address, bits);
    to.bits == 32 ? store<std::uint32_t>(address, bits) : store(address, bits);
  }

  // What no integer can hold gives the lowest int64, as it does in NumPy on x86-64.
  CUSEAL_INLINE static std::uint64_t truncated(double real) {
    if (real >= 0 && real < 0x1p64) return static_cast<std::uint64_t>(real);
    return real < 0 && real > -0x1p63 ? static_cast<std::int64_t>(real) : INT64_MIN;
  }

  cuseal_dtype from;
  cuseal_dtype to;
};

// Calls `body` with the function that copies one element.
template <class Body>
void with_element_copy(const Copy& copy, const Body& body) {
  if (copy.from != copy.to) return body(Convert{copy.from, copy.to});
  switch (copy.from.bits) {
    case 8:
      return body(Move<std::uint8_t>{});
    case 16:
      return body(Move<std::uint16_t>{});
    case 32:
      return body(Move<std::uint32_t>{});
    case 64:
      return body(Move<std::uint64_t>{});
    default:
      return body(Move<Word128>{});
  }
}

}  // namespace cuseal::strided
