// Atomics for every type of element. Only this header overloads atomicAdd, since code that does
// not include it may do so itself.
#pragma once

#include <c10/util/complex.h>

#include <cuda_runtime.h>

namespace cuseal::pytorch {

// Replaces the element by change(element), within the aligned word that holds it.
template <class T, class Change>
__device__ T update_atomically(T* address, Change change) {
  using Word = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
  const std::size_t place = reinterpret_cast<std::uintptr_t>(address) % sizeof(Word);
  auto* word = reinterpret_cast<Word*>(reinterpret_cast<char*>(address) - place);
  const Word mask = ~Word{0} >> 8 * (sizeof(Word) - sizeof(T)) << 8 * place;
  for (Word seen = *word;;) {
    const T before = c10::detail::same_bits<T>(seen >> 8 * place);
    const T after = change(before);
    Word bits = 0;
    memcpy(&bits, &after, sizeof after);
    const Word found = atomicCAS(word, seen, (seen & ~mask) | bits << 8 * place);
    if (found == seen) return before;
    seen = found;
  }
}

// So that the address alone decides the type.
template <class T>
using Same = std::enable_if_t<true, T>;

}  // namespace cuseal::pytorch

template <class T>
__device__ T gpuAtomicAdd(T* address, cuseal::pytorch::Same<T> value) {
  if constexpr (c10::is_complex<T>::value) {
    return {gpuAtomicAdd(&address->real_, value.real_), gpuAtomicAdd(&address->imag_, value.imag_)};
  } else if constexpr (std::is_same_v<T, c10::Half>) {
    return atomicAdd(reinterpret_cast<__half*>(address), value.operator __half());
  } else if constexpr (std::is_same_v<T, c10::BFloat16>) {
    return atomicAdd(reinterpret_cast<__nv_bfloat16*>(address), value.operator __nv_bfloat16());
  } else if constexpr (sizeof(T) < 4) {
    return cuseal::pytorch::update_atomically(address, [value](T old) { return T(old + value); });
  } else if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
    return atomicAdd(reinterpret_cast<unsigned long long*>(address), value);
  } else {
    return atomicAdd(address, value);
  }
}

template <class T>
__device__ void gpuAtomicAddNoReturn(T* address, cuseal::pytorch::Same<T> value) {
  gpuAtomicAdd(address, value);
}

template <class T>
__device__ T gpuAtomicMul(T* address, cuseal::pytorch::Same<T> value) {
  return cuseal::pytorch::update_atomically(address, [value](T old) { return T(old * value); });
}

// In these two a NaN wins.
template <class T>
__device__ T gpuAtomicMax(T* address, cuseal::pytorch::Same<T> value) {
  using Wide = std::conditional_t<std::is_class_v<T>, float, T>;
  return cuseal::pytorch::update_atomically(address, [value](T old) {
    return Wide(value) > Wide(old) || Wide(value) != Wide(value) ? value : old;
  });
}

template <class T>
__device__ T gpuAtomicMin(T* address, cuseal::pytorch::Same<T> value) {
  using Wide = std::conditional_t<std::is_class_v<T>, float, T>;
  return cuseal::pytorch::update_atomically(address, [value](T old) {
    return Wide(value) < Wide(old) || Wide(value) != Wide(value) ? value : old;
  });
}

#define CUSEAL_TORCH_ATOMIC_ADD(T)                                        \
  __device__ inline T atomicAdd(std::add_pointer_t<T> address, T value) { \
    return gpuAtomicAdd(address, value);                                  \
  }
CUSEAL_TORCH_ATOMIC_ADD(c10::Half)
CUSEAL_TORCH_ATOMIC_ADD(c10::BFloat16)
CUSEAL_TORCH_ATOMIC_ADD(bool)
CUSEAL_TORCH_ATOMIC_ADD(std::uint8_t)
CUSEAL_TORCH_ATOMIC_ADD(std::int8_t)
CUSEAL_TORCH_ATOMIC_ADD(std::int16_t)
CUSEAL_TORCH_ATOMIC_ADD(std::int64_t)

namespace at::native {

// Two narrow floats are added at once much sooner than one, so a neighbour in the tensor gets zero.
template <class T, class Index>
__device__ void fastAtomicAdd(T* tensor, Index index, Index count, T value, bool may_pair) {
  if constexpr (c10::is_reduced_floating_point_v<T>) {
    using Pair = std::conditional_t<std::is_same_v<T, c10::Half>, __half2, __nv_bfloat162>;
    const int place = reinterpret_cast<std::uintptr_t>(tensor + index) / sizeof(T) % 2;
    if (may_pair && (place == 0 ? index + 1 < count : index > 0)) {
      const unsigned bits = unsigned{value.x} << 16 * place;
      atomicAdd(reinterpret_cast<Pair*>(tensor + index - place),
                *reinterpret_cast<const Pair*>(&bits));
      return;
    }
  }
  gpuAtomicAdd(tensor + index, value);
}

}  // namespace at::native
