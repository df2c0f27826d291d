// The functions of the module `fft` that take no tensor.
#include "module.hpp"
#include "status.hpp"
#include "stream.hpp"

#include <pybind11/stl.h>

#include <memory>
#include <vector>

namespace cuseal::python {
namespace {

// It goes through the generic caller by address.
class FftPlan {
 public:
  FftPlan(Stream stream, std::uint8_t code, std::uint8_t bits,
          const std::vector<std::int64_t>& lengths) {
    const auto create = CUSEAL_OF_MODULE(cuseal_fft_plan_create);
    const pybind11::gil_scoped_release unlocked;
    cuseal_fft_plan* made = nullptr;
    check(create(stream.raw, {code, bits, 1}, static_cast<int>(lengths.size()), lengths.data(),
                 &made));
    plan_ = {made, CUSEAL_OF_MODULE(cuseal_fft_plan_retire)};
  }

  [[nodiscard]] std::uintptr_t address() const {
    return reinterpret_cast<std::uintptr_t>(plan_.get());
  }

 private:
  std::shared_ptr<cuseal_fft_plan> plan_;
};

}  // namespace

void bind_fft(pybind11::module_& module) {
  pybind11::class_<FftPlan>(module, "FftPlan")
      .def(pybind11::init<Stream, std::uint8_t, std::uint8_t, const std::vector<std::int64_t>&>())
      .def("__index__", &FftPlan::address);
  module.def("clear_plans", [] { CUSEAL_OF_MODULE(cuseal_fft_clear_plans)(); });
  module.def("next_fast_len", [](std::int64_t least) {
    const std::int64_t length = CUSEAL_OF_MODULE(cuseal_fft_next_fast_len)(least);
    check(length == 0 ? CUSEAL_INVALID_ARGUMENT : CUSEAL_OK);
    return length;
  });
}

}  // namespace cuseal::python
