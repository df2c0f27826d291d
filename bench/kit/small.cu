// As little as can be compiled, so that what sealing adds shows in full.
#include "add.cuh"

extern "C" void small_add(const float* x, const float* y, float* out, std::int64_t count) {
  add_on(false, nullptr, x, y, out, count);
}
