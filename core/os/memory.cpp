#include "core/os/memory.hpp"

#include <cuseal/kit/error.hpp>

#include <sys/mman.h>

namespace cuseal::os {

Memory allocate(std::size_t bytes, const char* purpose) {
  constexpr std::size_t huge_page = 2 << 20;
  const bool is_large = bytes >= huge_page;
  void* memory = nullptr;
  if (posix_memalign(&memory, is_large ? huge_page : 256, bytes) != 0) {
    throw Error(CUSEAL_OUT_OF_MEMORY,
                text("out of host memory: ", bytes, " bytes are needed for ", purpose));
  }
  // Only advice: huge pages make first touches and strided walks several times cheaper.
  if (is_large) madvise(memory, bytes, MADV_HUGEPAGE);
  return Memory(memory);
}

}  // namespace cuseal::os
