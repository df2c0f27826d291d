// Sums, extremes and running sums.
#include "work.hpp"

namespace cuseal::pytorch {
namespace {

// Enough threads to fill a GPU, with enough elements each to be worth a second pass.
std::int64_t parts_for(const Reduction& work) {
  constexpr std::int64_t elements_of_block = 1 << 13;
  constexpr std::int64_t most_blocks = 1 << 10;
  const std::int64_t blocks =
      std::min(work.outer.count * work.inner.count / elements_of_block, most_blocks);
  const bool are_rows_dense =
      work.outer.rank == 0 || work.inner.strides[0][0] < work.outer.strides[1][0];
  const std::int64_t parts =
      blocks /
      (are_rows_dense ? work.outer.count : at::ceil_div<std::int64_t>(work.outer.count, 32));
  return std::clamp<std::int64_t>(parts, 1, std::max<std::int64_t>(work.inner.count / 128, 1));
}

// The output has a size of 1 along the axes that are reduced.
void reduce_into(const at::Tensor& output, const at::Tensor& input, Combination combination,
                 double divisor, bool may_split = true) {
  Axes inner = input.sizes().vec();
  for (std::int64_t axis = 0; axis < input.dim(); ++axis) {
    if (output.size(axis) != 1) inner[axis] = 1;
  }
  const auto part_of = [&](IntArrayRef sizes) {
    at::Tensor part = input.alias();
    lay_out(part.state(), sizes, input.strides());
    return part;
  };
  const ScalarType wide = wide_type_of(output.scalar_type());
  Reduction work{walk_over<2>({output, part_of(output.sizes())}, 1),
                 walk_over<1>({part_of(inner)}),
                 elements_of(output),
                 elements_of(input),
                 combination,
                 wide,
                 1,
                 0,
                 divisor};
  if (output.is_cuda() && may_split) work.parts = parts_for(work);
  if (work.parts == 1) return run(output.device(), work);

  const at::Tensor partial = output.new_empty({work.parts, output.numel()}, wide);
  work.outer = walk_over<2>({partial[0].view(output.sizes()), part_of(output.sizes())}, 1);
  work.output = elements_of(partial);
  work.part_stride = output.numel() * partial.element_size();
  work.divisor = 1;
  run(output.device(), work);
  reduce_into(output.view({1, -1}), partial, combination, divisor, false);
}

// With no axes, all are reduced.
at::Tensor reduce(const at::Tensor& input, IntArrayRef axes, bool keeps_axes, ScalarType dtype,
                  Combination combination, bool averages = false) {
  unsigned reduced = axes.empty() ? ~0U : 0;
  for (const std::int64_t axis : axes) {
    const unsigned bit = 1U << c10::maybe_wrap_dim(axis, input.dim());
    TORCH_CHECK((std::exchange(reduced, reduced | bit) & bit) == 0, "dim ", axis,
                " appears multiple times in the list of dims");
  }
  Axes kept = input.sizes().vec();
  Axes sizes;
  for (std::int64_t axis = 0; axis < input.dim(); ++axis) {
    const bool is_reduced = (reduced >> axis & 1) != 0;
    if (is_reduced) kept[axis] = 1;
    if (!is_reduced || keeps_axes) sizes.push_back(kept[axis]);
  }
  at::Tensor output = input.new_empty(sizes, dtype);
  derive(output, input);
  if (output.numel() == 0) return output;
  // Reading in the wide type stands for converting, unless that would round.
  const bool is_exact = dtype == wide_type_of(dtype) || dtype == input.scalar_type();
  const std::int64_t count = input.numel() / output.numel();
  reduce_into(output.view(kept), is_exact ? input : input.to(dtype), combination,
              averages ? static_cast<double>(count) : 1);
  return output;
}

at::Tensor extreme_of(const at::Tensor& input, Combination combination) {
  TORCH_CHECK(input.numel() > 0 && !input.is_complex(),
              "max() and min() need elements, which are not complex");
  return reduce(input, {}, false, input.scalar_type(), combination);
}

ScalarType summed_type(const at::Tensor& input, std::optional<ScalarType> dtype) {
  return dtype.value_or(isIntegralType(input.scalar_type(), true) ? c10::kLong
                                                                  : input.scalar_type());
}

// Along the last axis of each. The input is of a wide type, and so is anything that is carried.
void scan_segments(const at::Tensor& output, const at::Tensor& input, const at::Tensor& carried) {
  if (output.numel() == 0) return;
  run(output.device(),
      Scan{walk_over<3>({output.select(-1, 0), input.select(-1, 0), carried}),
           {elements_of(output), elements_of(input), elements_of(carried)},
           input.scalar_type(),
           output.size(-1),
           {output.stride(-1) * output.element_size(), input.stride(-1) * input.element_size()}});
}

// Of two matrices, along their rows. A long row is cut up, so that a GPU has work for its threads.
void scan_rows(const at::Tensor& output, const at::Tensor& input) {
  constexpr std::int64_t segment = 32;
  const std::int64_t segments = (input.size(1) - 1) / segment;
  if (segments == 0) return scan_segments(output, input, {});
  const auto cut = [&](const at::Tensor& rows) {
    return rows.narrow(1, 0, segments * segment).view({-1, segments, segment});
  };
  const at::Tensor carried = input.new_zeros({input.size(0), segments + 1});
  scan_rows(carried.slice(1, 1), cut(input).sum(2));
  scan_segments(cut(output), cut(input), carried.slice(1, 0, segments));
  scan_segments(output.slice(1, segments * segment), input.slice(1, segments * segment),
                carried.select(1, segments));
}

}  // namespace
}  // namespace cuseal::pytorch

namespace at {

using namespace cuseal::pytorch;

Tensor Tensor::sum(OptionalIntArrayRef axes, bool keeps_axes,
                   std::optional<ScalarType> dtype) const {
  return reduce(*this, axes.value_or(IntArrayRef()), keeps_axes, summed_type(*this, dtype),
                Combination::sum);
}

Tensor Tensor::mean(OptionalIntArrayRef axes, bool keeps_axes,
                    std::optional<ScalarType> dtype) const {
  const ScalarType type = dtype.value_or(scalar_type());
  TORCH_CHECK(!isIntegralType(type, true),
              "mean(): the dtype must be floating point or complex, not ", type);
  return reduce(*this, axes.value_or(IntArrayRef()), keeps_axes, type, Combination::sum, true);
}

Tensor Tensor::max() const { return extreme_of(*this, Combination::max); }
Tensor Tensor::min() const { return extreme_of(*this, Combination::min); }

Tensor Tensor::cumsum(Axis axis, std::optional<ScalarType> dtype) const {
  const ScalarType type = summed_type(*this, dtype);
  const Tensor lines = transpose(axis, -1).to(type).to(wide_type_of(type));
  TORCH_CHECK(type != kBool || numel() == 0 || dim() == 0, "cumsum() cannot give bools");
  const Tensor sums = new_empty(lines.sizes(), type);
  derive(sums, *this);
  const std::int64_t length = dim() == 0 ? 1 : size(axis);
  if (numel() > 0) scan_rows(sums.view({-1, length}), lines.reshape({-1, length}));
  return maybe_wrap_dim(axis, dim()) + 1 >= dim()
             ? sums
             : sums.transpose(axis, -1).clone(MemoryFormat::Contiguous);
}

}  // namespace at
