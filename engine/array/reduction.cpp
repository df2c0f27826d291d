#include "engine/array/reduction.hpp"

#include "core/array/folds.hpp"
#include "engine/array/array.hpp"

#include <cmath>

namespace cuseal::engine {
namespace {

using array::Operation;

// The axes in an order in which the tensor is contiguous, such as that of a transpose, if any.
PerAxis memory_order(const Tensor& tensor) {
  PerAxis order = other_axes({}, tensor.rank());
  if (tensor.is_contiguous()) return order;
  PerAxis by_stride = order;
  std::ranges::sort(by_stride, std::greater(),
                    [&](std::int64_t axis) { return std::pair(tensor.stride(axis), -axis); });
  return with_axes(tensor, by_stride).is_contiguous() ? by_stride : order;
}

// Neighbouring axes that are all reduced, which a kernel takes as one.
struct Run {
  std::size_t first = 0;
  std::size_t end = 0;
  std::int64_t length = 1;
};

Run longest_run(const PerAxis& shape, const PerAxis& order, const PerAxis& axes) {
  Run longest;
  Run run;
  for (std::size_t place = 0; place < shape.size(); ++place) {
    const bool continues = shape[place] == 1 || axes.contains(order[place]);
    run = continues ? Run{run.first, place + 1, run.length * shape[place]}
                    : Run{place + 1, place + 1};
    if (run.length > longest.length) longest = run;
  }
  return longest;
}

std::int64_t length_of(const Tensor& tensor, const PerAxis& axes) {
  std::int64_t length = 1;
  for (const std::int64_t axis : axes) length *= tensor.shape(axis);
  return length;
}

// An index needs its axes as one run, and in their own order.
PerAxis order_for_index(const Tensor& input, const PerAxis& axes) {
  const PerAxis order = memory_order(input);
  if (axes.size() < 2) return order;
  PerAxis as_they_lie;
  for (const std::int64_t axis : order) {
    if (axes.contains(axis)) as_they_lie.push_back(axis);
  }
  const Run run = longest_run(with_axes(input, order).shape(), order, axes);
  if (std::ranges::equal(as_they_lie, axes) && run.length == length_of(input, axes)) return order;
  return axes_last(axes, input.rank());
}

template <class T>
T converted(const Tensor& number, cuseal_dtype dtype) {
  T result{};
  copy_strided(Stream::on_cpu(), number, tensor_of("initial", &result, {CUSEAL_CPU, 0}, dtype, {}));
  return result;
}

// A number on the host travels with the launch, so the call need not block.
class InitialNumber {
 public:
  InitialNumber(Stream stream, const Tensor* given, cuseal_dtype dtype) {
    if (given == nullptr) return;
    if (!given->is_on_host()) {
      initial_ = {
          true, 0,
          StagedView<const void>(on_device_.emplace(stream, *given, dtype).tensor()).data()};
      return;
    }
    initial_ = {true, converted<std::uint64_t>(*given, dtype)};
    if (dtype.code != CUSEAL_INT && dtype.code != CUSEAL_UINT) return;
    const Tensor kept = tensor_of("initial", &initial_.bits, {CUSEAL_CPU, 0}, dtype, {});
    const auto asked = converted<double>(*given, dtype_of<double>());
    if (!(std::abs(converted<double>(kept, dtype_of<double>()) - asked) < 1))
      refuse("initial", "is outside the range of ", describe(dtype));
  }

  [[nodiscard]] array::Initial for_job() const { return initial_; }

 private:
  std::optional<Input> on_device_;
  array::Initial initial_;
};

void reduce_lines(Stream stream, Operation operation, const StagedView<const void>& in,
                  const array::Lines& lines, array::Initial initial, const StagedView<void>& out) {
  run_array_job(stream, [&](Placement& place) {
    return array::Reduce{
        {operation, in.dtype(), out.dtype(), place(in), place(out)}, lines, initial};
  });
}

}  // namespace

Folding::Folding(Operation asked, cuseal_dtype elements, cuseal_dtype dtype)
    : operation(asked == Operation::sum && dtype.code == CUSEAL_BOOL ? Operation::max : asked),
      in_dtype(operation > Operation::max ||
                       (operation == Operation::sum && array::can_sum(elements, dtype))
                   ? elements
                   : dtype) {}

void reduce(Stream stream, Operation operation, const Tensor& input, const PerAxis& axes,
            const Tensor* initial, Output& out) {
  std::int64_t length = length_of(input, axes);
  if (length == 0 && operation != Operation::sum && initial == nullptr)
    refuse(input.name(), "has no elements to find an extreme of");
  if (out.tensor().size() == 0) return;
  cuseal_dtype dtype = out.tensor().dtype();
  const Folding folding(operation, input.dtype(), dtype);
  const PerAxis order =
      operation > Operation::max ? order_for_index(input, axes) : memory_order(input);
  const Input elements(stream, with_axes(input, order), folding.in_dtype);

  PerAxis shape = elements.tensor().shape();
  PerAxis kept;
  const bool has_all_axes = out.tensor().rank() == input.rank();
  for (const std::int64_t axis : order) {
    if (axes.contains(axis)) continue;
    kept.push_back(axis - (has_all_axes ? 0 : std::ranges::count_if(axes, [&](auto gone) {
                     return gone < axis;
                   })));
  }
  const auto lines_of = [&](const Run& run) {
    return length == 0 ? array::Lines{out.tensor().size(), 0, 1}
                       : lines_along(shape, run.first, run.end);
  };

  // Axes that are not neighbours go one run at a time, and halves stay in single precision.
  StagedView<const void> rest = elements;
  Buffer memory(nullptr, ReleaseOn{stream});
  Run run = longest_run(shape, order, axes);
  for (; run.length < length; run = longest_run(shape, order, axes)) {
    if (operation == Operation::sum && array::is_float(dtype) && dtype.bits == 16)
      dtype = dtype_of<float>();
    const array::Lines lines = lines_of(run);
    std::fill(shape.begin() + run.first, shape.begin() + run.end, 1);
    length /= run.length;
    Buffer next = make_buffer(stream, lines.count() * (dtype.bits / 8), "a partial reduction");
    const StagedView<void> partial(tensor_of("out", next.get(), stream.device(), dtype, shape));
    reduce_lines(stream, folding.operation, rest, lines, {}, partial);
    rest = StagedView<const void>(partial);
    memory = std::move(next);
  }
  out.keep_apart_from(rest);
  if (initial != nullptr) out.keep_apart_from(*initial);
  const InitialNumber number(stream, initial, dtype);
  reduce_lines(stream, folding.operation, rest, lines_of(run), number.for_job(),
               out.as(with_axes(out.tensor(), kept), dtype));
}

}  // namespace cuseal::engine
