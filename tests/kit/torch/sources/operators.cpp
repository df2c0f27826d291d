#include <torch/library.h>

at::Tensor scale(const at::Tensor& x, double factor);

namespace {

void add_into(const at::Tensor& x, at::Tensor& out, at::IntArrayRef steps,
              const at::Scalar& alpha) {
  for (const std::int64_t step : steps) out.add_(x * step, alpha);
}

at::Tensor doubled_shape(const at::Tensor& x) { return x.new_empty({2, x.size(0)}); }

}  // namespace

TORCH_LIBRARY_IMPL(sealed_tests, CPU, m) {
  m.impl("scale", &scale);
  m.impl("add_into.out", TORCH_FN(add_into));
  m.impl("twice", [](const at::Tensor& x) { return at::stack({x, x}); });
}

TORCH_LIBRARY(sealed_tests, m) {
  m.def("scale(Tensor x, float factor=2.5) -> Tensor", {at::Tag::pt2_compliant_tag});
  m.def("add_into.out(Tensor x, Tensor(a!) out, int[] steps=[1, 2], *, Scalar alpha=1) -> ()");
  m.def("twice(Tensor x) -> Tensor");
  m.impl("twice", torch::kMeta, doubled_shape);
  m.def("only_on_gpu(Tensor x) -> Tensor");
  m.def("inferred", [](const at::Tensor& x, std::optional<std::int64_t> axis) {
    return std::tuple(x.size(axis.value_or(0)), x.is_cuda());
  });
}

TORCH_LIBRARY_IMPL(sealed_tests, CUDA, m) {
  m.impl("scale", &scale);
  m.impl("add_into.out", add_into);
  m.impl("only_on_gpu", [](const at::Tensor& x) { return x.clone(); });
}
