// Code that has never heard of cuseal, with each kind of parameter. The functions run on the host.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstdint>
#include <cstring>
#include <string>

// NOLINTBEGIN
typedef enum { slow = -1, fast, exact = 4 } Mode;
typedef struct {
  float scale;
  int steps[2];
  Mode mode;
} Options;
struct Span {
  float* data;
  size_t count;
};
struct alignas(16) Ray {
  float3 origin;
  double length;
};
struct Counter {
  int64_t value;
};
struct Opaque;
union Either {
  int whole;
  float real;
};
struct Bits {
  unsigned low : 4;
};

extern "C" {

double my_numbers(int8_t a, uint16_t b, long long c, unsigned long d, float e, double f, bool g) {
  return a + b + c + static_cast<double>(d) + e + f + g;
}
int8_t my_negated(int8_t x) { return -x; }
__half my_half(__half x) { return x; }
__nv_bfloat16 my_bfloat(__nv_bfloat16 x) { return x; }

void my_scale(float* out, const float* __restrict__ x, float factor, int count) {
  for (int i = 0; i < count; ++i) out[i] = factor * x[i];
}
int my_scale_backward(const float* grad, float factor, int count, float* x_grad) {
  my_scale(x_grad, grad, factor, count);
  return count == 13;
}
void my_copy(float* x, float* out, int count) { std::memcpy(out, x, count * sizeof(float)); }
void my_accumulate(const double* x, double* total, int count) {
  for (int i = 0; i < count; ++i) *total += x[i];
}
float my_last_lane(const float4* x, int index) { return x[index].w; }
float my_imaginary(const float2* x) { return x->y; }
uintptr_t my_address(const void* anything) { return reinterpret_cast<uintptr_t>(anything); }
const float* my_second(const float* x) { return x + 1; }
size_t my_length(const char* text) { return text == nullptr ? 99 : std::strlen(text); }
const char* my_name(Mode mode) { return mode == fast ? "fast" : nullptr; }

Mode my_next(Mode mode) { return static_cast<Mode>(mode + 1); }
Options my_doubled(Options options) {
  return {2 * options.scale, {2 * options.steps[0], 2 * options.steps[1]}, options.mode};
}
float my_scale_of(const Options* options) { return options == nullptr ? -1 : options->scale; }
float my_scale_in(const Options& options) { return options.scale; }
void my_defaults(Options* options) { *options = {0.5F, {1, 2}, exact}; }
void my_fill(Span span, float value) {
  for (size_t i = 0; i < span.count; ++i) span.data[i] = value;
}
void my_shorten(Span* span) { --span->count; }
Ray my_moved(char, Ray ray, float3 by) {
  return {{ray.origin.x + by.x, ray.origin.y + by.y, ray.origin.z + by.z}, ray.length};
}
unsigned my_threads(dim3 block) { return block.x * block.y * block.z; }

Counter* my_counter(int64_t start) { return new Counter{start}; }
int my_open(Counter** counter, int64_t start) {
  *counter = start < 0 ? nullptr : new Counter{start};
  return start < 0;
}
int64_t my_count(Counter* counter) { return ++counter->value; }
void my_close(Counter** counter) {
  delete *counter;
  *counter = nullptr;
}
Opaque* my_opaque(void) { return reinterpret_cast<Opaque*>(8); }

uintptr_t my_stream(int before, cudaStream_t stream, int after) {
  return reinterpret_cast<uintptr_t>(stream) + before * after;
}
cudaError_t my_status(int code) { return static_cast<cudaError_t>(code); }

const Span* my_longer(const Span* spans) {
  return spans[0].count > spans[1].count ? spans : spans + 1;
}
float my_first_scale(const Options* const* options) { return options[0]->scale; }
cudaStream_t my_no_stream(void) { return nullptr; }

size_t my_text(const std::string& text) { return text.size(); }
int my_union(Either either) { return either.whole; }
int my_bits(Bits bits) { return bits.low; }
int my_variadic(int count, ...) { return count; }
size_t my_string(std::string text) { return text.size(); }
long double my_wide(void) { return 1; }

}  // extern "C"

namespace maths {
int twice(int x) { return 2 * x; }
double twice(double x) { return 2 * x; }
}  // namespace maths

__global__ void saxpy(float a, const float* x, float* y, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) y[i] += a * x[i];
}

extern "C" __global__ void shape(unsigned* out) {
  const unsigned extents[] = {gridDim.x, gridDim.y, gridDim.z, blockDim.x, blockDim.y, blockDim.z};
  for (int i = 0; i < 6; ++i) out[i] = extents[i];
}

static __global__ void fill_span(Span span, __half value, Ray ray) {
  span.data[threadIdx.x] = __half2float(value) + ray.origin.z + ray.length;
}

namespace tiles {
__global__ void reverse(int* x, int count) {
  extern __shared__ int tile[];
  for (int i = threadIdx.x; i < count; i += blockDim.x) tile[i] = x[i];
  __syncthreads();
  for (int i = threadIdx.x; i < count; i += blockDim.x) x[i] = tile[count - 1 - i];
}
}  // namespace tiles

template <class T, int Power = 2>
__global__ void power(T* out, const T* x, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = Power == 2 ? x[i] * x[i] : x[i] * x[i] * x[i];
}

extern "C" cudaError_t my_square(float* out, const float* x, int count, cudaStream_t stream) {
  power<<<(count + 255) / 256, 256, 0, stream>>>(out, x, count);
  return cudaGetLastError();
}

extern "C" void my_saxpy(float a, const float* x, float* y, int count, int threads) {
  saxpy<<<(count + threads - 1) / threads, threads>>>(a, x, y, count);
}
// NOLINTEND
