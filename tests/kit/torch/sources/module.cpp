// An extension as they are written: functions, classes, and the traps that those set.
#include <torch/extension.h>

#include <c10/cuda/CUDAGuard.h>

using torch::Tensor;

void add_methods(py::module_ m);
Tensor scale(const Tensor& x, double factor);
Tensor bias_or_none(const Tensor& x, const Tensor& bias, bool is_on_current_stream);
Tensor histogram(const Tensor& places, const Tensor& weights, std::int64_t bins);
Tensor on_side_stream(const Tensor& x);

namespace {

enum class Side : std::uint8_t { left, right };
enum Unused : std::uint8_t { seven = 7 };
struct Unbound {};

struct Counter {
  explicit Counter(int start) : count(start) {}
  Counter& add(int amount) {
    count += amount;
    return *this;
  }

  int count;
};

struct Accumulator : Counter {
  explicit Accumulator(Tensor first) : Counter(1), total(std::move(first)) {}

  Tensor total;
};

void fail(const std::string& how, const Tensor& x) {
  TORCH_CHECK(how != "check", "x has sizes ", x.sizes(), " and dtype ", x.dtype(),
              std::string(2000, '!'));
  TORCH_CHECK_VALUE(how != "value", "a value");
  AT_ASSERTM(how != "assert", "an old spelling");
  if (how == "axis") (void)x.size(5);
  if (how == "dtype") (void)x.data_ptr<int>();
  if (how == "dispatch") AT_DISPATCH_INTEGRAL_TYPES(x.scalar_type(), "fail", [] {});
  if (how == "standard") throw std::out_of_range("the standard library's");
  if (how == "foreign") throw 7;
  if (how == "memory") (void)torch::empty({std::int64_t{1} << 50}, x.options());
  if (how == "warn") TORCH_WARN("only a warning");
  if (how == "determinism") at::globalContext().alertNotDeterministic("fail");
}

void add_aliases(py::module_& m) {
  m.def("aliases", [](const Tensor& x) {
    const Tensor fresh = torch::zeros({2, 3}, x.options());
    const Tensor row = x[1];
    return std::vector{x, row, row, x.detach(), fresh, fresh, fresh.t(), Tensor()};
  });
  m.def("is_same", [](const Tensor& x, const Tensor& y) { return x.is_same(y); });
  m.def("write_through_const", [](const Tensor& x) { x.accessor<float, 1>()[0] = 42; });
  m.def("remember", [](const std::optional<Tensor>& x) {
    static Tensor kept;
    if (x) kept = x->slice(0, 1);
    return x ? Tensor() : std::exchange(kept, {});
  });
  m.def("cached", [](bool wants_sum) {
    static const Tensor kept = torch::zeros({4});
    return wants_sum ? kept.sum() : kept;
  });
  m.def("resize_first", [](const Tensor& x, const Tensor& part) {
    x.resize_({100000}).fill_(1);
    return part.sum();
  });
  m.def("owned_blob", [](int count) {
    static int alive = 0;
    const auto release = [](void* data) {
      --alive;
      delete[] static_cast<float*>(data);
    };
    const int before = alive++;
    return std::pair(before, torch::from_blob(new float[count], {count}, release).fill_(3));
  });
  m.def("growing", [](const Tensor& like, std::int64_t count) {
    const Tensor buffer = torch::empty({0}, like.options().dtype(torch::kByte));
    return buffer.resize_({count}).fill_(1);
  });
}

void add_classes(py::module_& m) {
  py::enum_<Side>(m, "Side").value("left", Side::left).value("right", Side::right);
  py::enum_<Unused>(m, "Unused").value("seven", seven).export_values();
  m.def(
      "other_side", [](Side side) { return side == Side::left ? Side::right : Side::left; },
      py::arg("side") = Side::left);
  py::class_<Counter, std::shared_ptr<Counter>>(m, "Counter", "It counts.")
      .def(py::init<int>(), py::arg("start") = 0)
      .def(py::init([](const std::string& text) { return Counter(std::stoi(text)); }))
      .def("add", &Counter::add, py::arg("amount") = 1)
      .def("__len__", [](const Counter& self) { return self.count; })
      .def_static("ten", [] { return std::make_unique<Counter>(10); })
      .def_readwrite("count", &Counter::count);
  py::class_<Accumulator, Counter, std::shared_ptr<Accumulator>>(m, "Accumulator")
      .def(py::init<Tensor>())
      .def("take", [](Accumulator& self, const Tensor& x) { self.total += x; })
      .def_readonly("total", &Accumulator::total);
  m.def("count_of",
        [](const Counter* counter) { return counter == nullptr ? -1 : counter->count; });
  m.def("swap_kept", [](Counter* counter) {
    static Counter* kept = nullptr;
    return std::exchange(kept, counter);
  });
  m.def("unbound", [](Unbound) {});
}

}  // namespace

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
  using namespace py::literals;
  m.doc() = "An extension of the tests.";
  m.attr("limits") = std::tuple(3, 0.5, "a \"b\"\n", std::vector{true, false});
  m.def("scale", &scale, "Multiplies.", py::arg("x"), py::arg("factor") = 2);
  m.def("bias_or_none", bias_or_none);
  m.def("histogram", histogram, py::call_guard<py::gil_scoped_release>());
  m.def("on_side_stream", on_side_stream);
  m.def("fail", fail);
  m.def("kind", [](double) { return "real"; })
      .def("kind", [](int) { return "integer"; })
      .def("kind", [](const Tensor&) { return "tensor"; });
  m.def(
      "defaults",
      [](const std::vector<int>& sizes, const at::Scalar& alpha, const std::string& lambda,
         std::optional<float> limit, const Tensor& extra, std::pair<int, int> stream, bool flag) {
        return std::tuple(sizes, alpha, lambda, limit, extra.numel(), stream, flag);
      },
      "sizes"_a = std::vector{1, 2}, "alpha"_a = 1, "lambda"_a = "sum", "limit"_a = py::none(),
      "extra"_a = torch::ones({3}), "stream"_a = std::pair(4, 5), "flag"_a = false);
  m.def("literal", [] { return torch::tensor({{1, 2, 3}, {4, 5, 6}}); });
  m.def("narrow_literal", [] { return torch::tensor(std::vector<std::uint8_t>{1}); });
  m.def("items", [](const std::vector<float>&) {
     return "real";
   }).def("items", [](const std::vector<int>&) { return "integer"; });
  add_aliases(m);
  add_classes(m);
  add_methods(m.def_submodule("methods"));
}
