#include "work.hpp"

#include <ATen/Context.h>

namespace cuseal::pytorch {
namespace {

// False on the CPU.
template <class Work>
bool launch_on([[maybe_unused]] Device device, [[maybe_unused]] const Work& work) {
#if CUSEAL_WITH_CUDA
  if (device.is_cuda()) {
    const Stream stream = current_stream(device);
    const ContextGuard guard(stream);
    launch(stream, work);
    check(cudaGetLastError(), "launching a kernel");
    return true;
  }
#endif
  return false;
}

template <class T, class Work>
void run_steps(const Work& work) {
  for (std::int64_t first = 0; first < work.walk.count; first += batch)
    work.template run<T>(first, 1);
}

bool is_dense(const Arithmetic& work) {
  if (work.wide != c10::kFloat || work.walk.rank != 1 || work.walk.count % 4 != 0) return false;
  for (int place = 0; const auto& [data, dtype, number] : work.operands) {
    const auto size = static_cast<std::int64_t>(elementSize(dtype));
    const bool has_gaps = work.walk.strides[place++][0] != size;
    if (data != nullptr && (has_gaps || !with_usual_float(dtype, [](auto) {}) ||
                            reinterpret_cast<std::uintptr_t>(data) % (4 * size) != 0))
      return false;
  }
  return true;
}

}  // namespace

ScalarType wide_type_of(ScalarType dtype) {
  if (isComplexType(dtype)) return c10::kComplexDouble;
  if (!isFloatingType(dtype)) return c10::kLong;
  return dtype == c10::kDouble ? dtype : c10::kFloat;
}

void write_number(char* place, const Scalar& number, ScalarType dtype) {
  number.isIntegral(true) ? store(dtype, place, number.toLong())
                          : store(dtype, place, number.toComplexDouble());
}

void before_writing(const at::Tensor& output) {
  const Storage& storage = storage_of(output);
  for (std::int64_t axis = 0; axis < output.dim() && !output.is_contiguous(); ++axis) {
    TORCH_CHECK(output.size(axis) == 1 || output.stride(axis) != 0,
                "unsupported operation: more than one element of the written-to tensor refers to a "
                "single memory location");
  }
  cuseal_host* host = running_host();
  if (host == nullptr || storage.argument == 0) return;
  if (output.requires_grad() && c10::GradMode::is_enabled()) warn_of_lost_gradient();
  host->mark_written(host, storage.argument);
}

void derive(const at::Tensor& output, const at::Tensor& input) {
  if (isIntegralType(output.scalar_type(), true) || !input.requires_grad() ||
      !c10::GradMode::is_enabled())
    return;
  Storage& storage = storage_of(output);
  storage.argument == 0 ? void(storage.lacks_gradient = true) : warn_of_lost_gradient();
}

void run(Device device, const Copy& work) {
  if (!launch_on(device, work))
    with_word(work.width, [&](auto word) { run_steps<decltype(word)>(work); });
}

void run(Device device, const Arithmetic& work) {
  if (is_dense(work)) {
    DenseArithmetic dense{work};
    dense.walk.count /= 4;
    if (!launch_on(device, dense)) run_steps<float>(dense);
    return;
  }
  if (!launch_on(device, work))
    with_wide_type(work.wide, [&](auto number) { run_steps<decltype(number)>(work); });
}

void run(Device device, const Scan& work) {
  if (!launch_on(device, work))
    with_wide_type(work.wide, [&](auto number) { run_steps<decltype(number)>(work); });
}

void run(Device device, const Reduction& work) {
  if (launch_on(device, work)) return;
  // One running sum of floats would lose too much.
  with_wide_type(work.wide == c10::kFloat ? c10::kDouble : work.wide, [&](auto number) {
    for (std::int64_t row = 0; row < work.outer.count; ++row) {
      const auto [result, start] = work.row_at(row, 0);
      work.finish(result, work.of_part<decltype(number)>(start, 0, 1));
    }
  });
}

}  // namespace cuseal::pytorch
