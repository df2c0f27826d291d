// Preloaded under the driver's name, in front of the real driver. From the copy numbered
// FAULTY_COPY on, every scoop that comes down from the GPU has one wrong bit.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>

int cuStreamSynchronize(void* stream);

int cuMemcpyAsync(unsigned char* to, const void* from, size_t bytes, void* stream) {
  static atomic_int copies;
  int (*copy)(void*, const void*, size_t, void*) = dlsym(RTLD_NEXT, "cuMemcpyAsync");
  const int result = copy(to, from, bytes, stream);
  if (result != 0 || ++copies < atoi(getenv("FAULTY_COPY"))) return result;
  cuStreamSynchronize(stream);
  for (size_t i = 0; i < bytes; i += 64) to[i] ^= 1;
  return 0;
}
