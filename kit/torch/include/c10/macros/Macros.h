// Attributes, and the release of PyTorch whose names these headers follow.
#pragma once

#include <cassert>

#define TORCH_VERSION_MAJOR 2
#define TORCH_VERSION_MINOR 6
#define TORCH_VERSION_PATCH 0
#define TORCH_VERSION "2.6.0"

#ifdef __CUDACC__
#define C10_HOST __host__
#define C10_DEVICE __device__
#else
#define C10_HOST
#define C10_DEVICE
#endif
#define C10_HOST_DEVICE C10_HOST C10_DEVICE

#define C10_LIKELY(condition) (__builtin_expect(static_cast<bool>(condition), 1))
#define C10_UNLIKELY(condition) (__builtin_expect(static_cast<bool>(condition), 0))
#define C10_ALWAYS_INLINE __attribute__((always_inline)) inline
#define C10_NOINLINE __attribute__((noinline))
#define C10_UNUSED [[maybe_unused]]
#define C10_NODISCARD [[nodiscard]]
#define C10_RESTRICT __restrict__

#define C10_WARP_SIZE 32
#define C10_LAUNCH_BOUNDS_0 __launch_bounds__(256, 4)
#define C10_LAUNCH_BOUNDS_1(threads) __launch_bounds__(threads)
#define C10_LAUNCH_BOUNDS_2(threads, blocks) __launch_bounds__(threads, blocks)

// The recipe decides what a sealed library exports.
#define C10_API
#define C10_EXPORT
#define C10_IMPORT
#define TORCH_API
#define TORCH_CUDA_CPP_API

#define C10_STRINGIZE(tokens) CUSEAL_TORCH_STRING(tokens)
#define C10_CONCATENATE(first, second) CUSEAL_TORCH_JOIN(first, second)
#define CUSEAL_TORCH_STRING(tokens) #tokens
#define CUSEAL_TORCH_JOIN(first, second) first##second

// It stays under NDEBUG, where <cassert> declares nothing.
#if defined(NDEBUG) && !defined(__CUDACC__)
extern "C" void __assert_fail(const char*, const char*, unsigned, const char*) noexcept;
#endif
#define CUDA_KERNEL_ASSERT(condition) \
  if (C10_UNLIKELY(!(condition))) __assert_fail(#condition, __FILE__, __LINE__, __func__);

// Each of the three namespaces also has the names of the one before it.
namespace c10 {}
namespace at {
using namespace c10;
}
namespace torch {
using namespace at;
}
