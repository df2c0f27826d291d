// A PyTorch extension, which PyTorch and cuseal each build.
#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/extension.h>

namespace {

template <class T>
__global__ void add_kernel(const T* x, const T* y, T* out, std::int64_t count) {
  const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) out[i] = x[i] + y[i];
}

// On the CPU it does nothing, so that a call is all overhead.
void add_into(const torch::Tensor& x, const torch::Tensor& y, const torch::Tensor& out) {
  TORCH_CHECK(x.is_contiguous() && y.is_contiguous() && x.sizes() == y.sizes());
  if (!x.is_cuda()) return;
  const at::cuda::CUDAGuard guard(x.device());
  AT_DISPATCH_FLOATING_TYPES_AND_HALF(x.scalar_type(), "add", [&] {
    add_kernel<<<(x.numel() + 255) / 256, 256, 0, at::cuda::getCurrentCUDAStream()>>>(
        x.data_ptr<scalar_t>(), y.data_ptr<scalar_t>(), out.data_ptr<scalar_t>(), x.numel());
  });
}

torch::Tensor add(const torch::Tensor& x, const torch::Tensor& y) {
  torch::Tensor out = torch::empty_like(x);
  add_into(x, y, out);
  return out;
}

}  // namespace

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
  m.def("add_into", add_into);
  m.def("add", add);
  m.def("zeros", [](const torch::Tensor& x) { return torch::zeros(x.sizes(), x.options()); });
  m.def("view", [](const torch::Tensor& x) { return torch::empty_like(x).view({-1}); });
  m.def("transposed", [](const torch::Tensor& x) { return x.t().contiguous(); });
  m.def("columns", [](const torch::Tensor& x) { return x.slice(1, 4).contiguous(); });
  m.def("halved", [](const torch::Tensor& x) { return x.to(torch::kHalf); });
  m.def("doubled", [](const torch::Tensor& x) { return x + x; });
  m.def("sum", [](const torch::Tensor& x, std::int64_t axis) { return x.sum(axis); });
}

#define BENCH_LIBRARY(name, m) TORCH_LIBRARY(name, m)
BENCH_LIBRARY(TORCH_EXTENSION_NAME, m) {
  m.def("add(Tensor x, Tensor y) -> Tensor");
  m.impl("add", c10::DispatchKey::CompositeExplicitAutograd, add);
}
