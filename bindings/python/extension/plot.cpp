#include "array.hpp"
#include "module.hpp"
#include "status.hpp"
#include "stream.hpp"

#include <array>

namespace cuseal::python {

namespace py = pybind11;

namespace {

void plot_nonces(const Stream& stream, std::uint64_t account, std::uint64_t start,
                 const Array& out) {
  cuseal_tensor plot = out.tensor();
  stream.run_interruptibly([&] { return cuseal_plot_nonces(stream.raw(), account, start, &plot); });
}

// `messages` is flat bytes: `count` messages of one length.
py::bytes shabal256(const Stream& stream, const py::buffer& messages, std::int64_t count) {
  const py::buffer_info bytes = messages.request();
  std::string digests(count * CUSEAL_SHABAL256_BYTES, '\0');
  std::array<std::int64_t, 2> in_shape{count, bytes.size / count};
  std::array<std::int64_t, 2> out_shape{count, CUSEAL_SHABAL256_BYTES};
  const cuseal_tensor in{bytes.ptr,       {CUSEAL_CPU, 0}, 2, {CUSEAL_UINT, 8, 1},
                         in_shape.data(), nullptr,         0};
  cuseal_tensor out = in;
  out.data = digests.data();
  out.shape = out_shape.data();

  const auto call = [&] { return cuseal_shabal256(stream.raw(), &in, &out); };
  if (stream.is_cpu() && bytes.size + 256 * count < 1 << 20) {
    const py::gil_scoped_release unlocked;  // Too short to be worth a thread.
    check(call());
  } else {
    stream.run_interruptibly(call);
  }
  return digests;
}

}  // namespace

void bind_plot(py::module_& module) {
  module.def("plot_nonces", &plot_nonces);
  module.def("shabal256", &shabal256);
}

}  // namespace cuseal::python
