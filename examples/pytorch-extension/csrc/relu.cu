#include <c10/cuda/CUDAGuard.h>
#include <torch/types.h>

namespace {

template <class T>
__host__ __device__ void clamp(T& x) {
  if (x < 0) x = 0;
}

template <class T>
__global__ void clamp_kernel(T* x, std::int64_t count) {
  const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) clamp(x[i]);
}

}  // namespace

torch::Tensor relu(const torch::Tensor& x) {
  torch::Tensor y = x.detach().clone(torch::MemoryFormat::Contiguous);
  AT_DISPATCH_FLOATING_TYPES_AND_HALF(y.scalar_type(), "relu", [&] {
    auto* data = y.data_ptr<scalar_t>();
    if (y.is_cpu()) return (void)std::for_each_n(data, y.numel(), clamp<scalar_t>);
    const c10::cuda::CUDAGuard guard(y.device());
    clamp_kernel<<<y.numel() / 256 + 1, 256, 0, c10::cuda::getCurrentCUDAStream()>>>(data,
                                                                                     y.numel());
  });
  return y;
}
