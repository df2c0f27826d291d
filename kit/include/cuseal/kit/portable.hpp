// Spellings for code that both nvcc and the host compiler read.
#pragma once

#ifdef __CUDACC__
#define CUSEAL_INLINE __host__ __device__ __forceinline__
#define CUSEAL_INLINE_LAMBDA
#elif defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define CUSEAL_INLINE inline  // Instrumenting each inlined copy takes minutes.
#define CUSEAL_INLINE_LAMBDA
#else
#define CUSEAL_INLINE __attribute__((always_inline)) inline
#define CUSEAL_INLINE_LAMBDA __attribute__((always_inline))
#endif

#if defined(__CUDA_ARCH__) || defined(__clang__)
#define CUSEAL_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define CUSEAL_UNROLL  // nvcc's host pass rejects either pragma.
#else
#define CUSEAL_UNROLL _Pragma("GCC unroll 64")
#endif

// For a loop whose body is large.
#ifdef __CUDA_ARCH__
#define CUSEAL_KEEP_ROLLED _Pragma("unroll 1")
#else
#define CUSEAL_KEEP_ROLLED
#endif

namespace cuseal {

template <class Integer>
CUSEAL_INLINE constexpr Integer divide_up(Integer dividend, Integer divisor) {
  return dividend / divisor + (dividend % divisor == 0 ? 0 : 1);
}

}  // namespace cuseal
