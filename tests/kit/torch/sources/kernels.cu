// Kernels as extensions write them, each with a loop for the CPU.
#include <ATen/cuda/CUDAContext.h>
#include <ATen/cuda/CUDAEvent.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/types.h>
#include <THC/THCAtomics.cuh>

using torch::Tensor;

namespace {

template <class T>
using Row = torch::PackedTensorAccessor32<T, 1, torch::RestrictPtrTraits>;

template <class T>
__host__ __device__ T scaled(T x, double factor) {
  return x * static_cast<at::opmath_type<T>>(factor) + T(0);
}

template <class T>
__global__ void scale_kernel(const Row<T> x, Row<T> y, double factor) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < x.size(0)) y[i] = scaled(x[i], factor);
}

__global__ void bias_kernel(float* y, const float* x, const float* bias) {
  y[threadIdx.x] = x[threadIdx.x] + (bias == nullptr ? 0 : *bias);
}

template <class T>
__global__ void histogram_kernel(T* bins, const std::int64_t* places, const T* weights) {
  atomicAdd(bins + places[blockIdx.x], weights[blockIdx.x]);
}

}  // namespace

Tensor scale(const Tensor& x, double factor) {
  const at::OptionalDeviceGuard guard(device_of(x));
  const Tensor flat = x.detach().reshape(-1);
  const Tensor y = torch::empty_like(flat);
  AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, x.scalar_type(), "scale", [&] {
    const auto from = flat.packed_accessor32<scalar_t, 1, torch::RestrictPtrTraits>();
    const auto to = y.packed_accessor32<scalar_t, 1, torch::RestrictPtrTraits>();
    if (x.is_cuda()) {
      scale_kernel<<<x.numel() / 256 + 1, 256, 0, at::cuda::getCurrentCUDAStream()>>>(from, to,
                                                                                      factor);
      C10_CUDA_KERNEL_LAUNCH_CHECK();
    } else {
      for (const auto i : c10::irange(from.size(0))) to[i] = scaled(from[i], factor);
    }
  });
  return y.view(x.sizes());
}

// An empty bias is none, wherever it is.
Tensor bias_or_none(const Tensor& x, const Tensor& bias, bool is_on_current_stream) {
  if (x.is_cpu()) return bias.data_ptr<float>() == nullptr ? x.clone() : x + bias;
  const Tensor y = torch::empty_like(x);
  bias_kernel<<<1, x.numel(), 0,
                is_on_current_stream ? at::cuda::getCurrentCUDAStream()
                                     : at::cuda::getDefaultCUDAStream()>>>(
      y.data_ptr<float>(), x.data_ptr<float>(), bias.data_ptr<float>());
  return y;
}

Tensor histogram(const Tensor& places, const Tensor& weights, std::int64_t bins) {
  const Tensor sums = weights.new_zeros({bins});
  AT_DISPATCH_ALL_TYPES_AND2(at::kHalf, at::kBFloat16, weights.scalar_type(), "histogram", [&] {
    if (weights.is_cuda()) {
      histogram_kernel<<<places.numel(), 1, 0, at::cuda::getCurrentCUDAStream()>>>(
          sums.data_ptr<scalar_t>(), places.data_ptr<std::int64_t>(), weights.data_ptr<scalar_t>());
    } else {
      for (const auto i : c10::irange(places.numel()))
        sums[places[i].item<std::int64_t>()] += weights[i];
    }
  });
  return sums;
}

Tensor on_side_stream(const Tensor& x) {
  const at::cuda::CUDAStream callers = at::cuda::getCurrentCUDAStream();
  at::cuda::CUDAEvent written;
  written.record();
  const at::cuda::CUDAStreamGuard guard(at::cuda::getStreamFromPool());
  TORCH_CHECK(at::cuda::getCurrentCUDAStream() != callers);
  written.block(at::cuda::getCurrentCUDAStream());
  const Tensor y = x * at::cuda::getCurrentDeviceProperties()->warpSize;
  at::cuda::getCurrentCUDAStream().synchronize();
  return y;
}
