// Loops on several threads. As in PyTorch's build, there are several only under -fopenmp.
#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace at {

namespace internal {
inline constexpr std::int64_t GRAIN_SIZE = 32768;
}

// Files that are compiled with and without the flag must not share these.
#ifdef _OPENMP
inline namespace with_threads {

inline int get_num_threads() { return omp_get_max_threads(); }
inline int get_thread_num() { return omp_get_thread_num(); }
inline bool in_parallel_region() { return omp_in_parallel() != 0; }

template <class Body>
void parallel_for(std::int64_t begin, std::int64_t end, std::int64_t grain, const Body& body) {
  const std::int64_t each =
      std::max<std::int64_t>({(end - begin - 1) / get_num_threads() + 1, grain, 1});
  std::exception_ptr failure;
#pragma omp parallel for if (end - begin > each)
  for (std::int64_t first = begin; first < end; first += each) {
    try {
      body(first, std::min(first + each, end));
    } catch (...) {
#pragma omp critical
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace with_threads
#else
inline int get_num_threads() { return 1; }
inline int get_thread_num() { return 0; }
inline bool in_parallel_region() { return false; }

template <class Body>
void parallel_for(std::int64_t begin, std::int64_t end, std::int64_t /*grain*/, const Body& body) {
  if (begin < end) body(begin, end);
}
#endif

}  // namespace at
