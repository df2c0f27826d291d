#include <torch/extension.h>

torch::Tensor relu(const torch::Tensor& x);

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("relu", &relu, "max(x, 0)", py::arg("x")); }

TORCH_LIBRARY(example, m) { m.def("relu(Tensor x) -> Tensor", &relu); }
