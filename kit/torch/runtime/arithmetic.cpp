// Arithmetic on elements, with PyTorch's broadcasting and promotion.
#include "work.hpp"

namespace cuseal::pytorch {
namespace {

ScalarType dtype_of(const Operand& operand) {
  if (!operand.number) return storage_of(operand.tensor), operand.tensor.scalar_type();
  if (operand.number->isIntegral(true)) return operand.number->type();
  const ScalarType usual = c10::get_default_dtype_as_scalartype();
  return operand.number->isComplex() ? promoteTypes(usual, c10::kComplexFloat) : usual;
}

// A number counts least, and then a tensor with no dimensions.
int weight_of(const Operand& operand) {
  return operand.number ? 0 : operand.tensor.dim() == 0 ? 1 : 2;
}

// The lighter operand matters only if it is of a higher kind, as a float is beside an integer.
ScalarType common_type(const Operand& first, const Operand& second) {
  if (weight_of(first) < weight_of(second)) return common_type(second, first);
  const ScalarType heavy = dtype_of(first);
  const ScalarType light = dtype_of(second);
  if (weight_of(first) == weight_of(second)) return promoteTypes(heavy, light);
  if (canCast(light, heavy)) return heavy;
  TORCH_CHECK(heavy != c10::kHalf, "cuseal has no complex numbers of 32 bits");
  return isFloatingType(heavy) ? promoteTypes(heavy, c10::kComplexFloat) : light;
}

// A tensor of the CPU with no dimensions goes with tensors on any device.
Device common_device(const Operand& first, const Operand& second) {
  const auto is_anywhere = [](const Operand& each) {
    return each.number || (each.tensor.dim() == 0 && each.tensor.is_cpu());
  };
  if (is_anywhere(first)) return second.number ? c10::kCPU : second.tensor.device();
  TORCH_CHECK(is_anywhere(second) || first.tensor.device() == second.tensor.device(),
              "Expected all tensors to be on the same device, but found ", first.tensor.device(),
              " and ", second.tensor.device());
  return first.tensor.device();
}

at::Tensor result_for(const Axes& sizes, const std::vector<at::Tensor>& inputs,
                      const TensorOptions& options) {
  const auto all_are = [&](const auto& test) {
    return std::ranges::all_of(
        inputs, [&](const at::Tensor& each) { return each.sizes() == sizes && test(each); });
  };
  for (const MemoryFormat format : {MemoryFormat::Contiguous, MemoryFormat::ChannelsLast}) {
    if (all_are([&](const at::Tensor& each) { return each.is_contiguous(format); }))
      return at::empty(sizes, options, format);
  }
  if (all_are([&](const at::Tensor& each) {
        return each.strides() == inputs[0].strides() && each.is_non_overlapping_and_dense();
      }))
    return at::empty_strided(sizes, inputs[0].strides(), options);
  std::vector<at::Tensor> expanded;
  for (const at::Tensor& each : inputs) {
    // An axis that an input lacks says nothing about the order.
    expanded.push_back(each.expand(sizes));
    std::fill_n(expanded.back().state().strides.begin(), sizes.size() - each.dim(), 0);
  }
  return at::empty_strided(sizes, strides_like(sizes, expanded), options);
}

// Into `output`, unless that is undefined.
at::Tensor compute(Operation operation, at::Tensor output, const Operand& first,
                   const Operand& second, const Scalar& factor = 1) {
  ScalarType common = common_type(first, second);
  if (operation == Operation::divide && isIntegralType(common, true))
    common = c10::get_default_dtype_as_scalartype();
  TORCH_CHECK((common == c10::kBool || !factor.isBoolean()) &&
                  (canCast(factor.type(), common) || factor.isIntegral()),
              "alpha cannot be ", factor, " for tensors of type ", common);
  const Device device = common_device(first, second);
  // On the CPU, PyTorch converts its inputs before it looks at their strides. A narrow float
  // rounds them anywhere.
  const auto as_tensor = [&](const Operand& each) {
    if (each.number) return tensor_over(std::make_shared<Storage>(), common, {}, {});
    return device.is_cpu() || (isReducedFloatingType(common) && each.tensor.is_cuda())
               ? each.tensor.to(common)
               : each.tensor;
  };
  const std::vector<at::Tensor> inputs{as_tensor(first), as_tensor(second)};
  const Axes sizes = broadcast(inputs[0].sizes(), inputs[1].sizes());
  if (output.defined()) {
    TORCH_CHECK(output.sizes() == sizes && output.device() == device, "output with shape ",
                output.sizes(), " on ", output.device(), " doesn't match the broadcast shape ",
                IntArrayRef(sizes), " on ", device);
    TORCH_CHECK(canCast(common, output.scalar_type()), "result type ", common,
                " can't be cast to the desired output type ", output.scalar_type());
    before_writing(output);
    if (!second.number) require_apart_or_same(output, second.tensor);
  } else {
    output = result_for(sizes, inputs, TensorOptions(device).dtype(common));
  }

  Arithmetic work{{}, operation, wide_type_of(common), {}};
  std::array<at::Tensor, 3> tensors{output};
  for (int place = 1; const Operand* each : {&first, &second}) {
    if (!each->number) derive(output, each->tensor);
    if (each->number || each->tensor.device() != device) {
      write_number(work.operands[place].number, each->number ? *each->number : each->tensor.item(),
                   work.wide);
    } else {
      tensors[place] = inputs[place - 1].expand(sizes);
      work.operands[place] = elements_of(tensors[place]);
    }
    ++place;
  }
  work.operands[0] = elements_of(output);
  work.walk = walk_over<3>(tensors);
  write_number(work.factor, factor, work.wide);
  if (output.numel() > 0) run(device, work);
  return output;
}

at::Tensor subtract(const at::Tensor& output, const Operand& first, const Operand& second,
                    const Scalar& factor = 1) {
  TORCH_CHECK(dtype_of(first) != c10::kBool && dtype_of(second) != c10::kBool,
              "Subtraction, the `-` operator, with a bool tensor is not supported.");
  return compute(Operation::add, output, first, second, -factor);
}

}  // namespace
}  // namespace cuseal::pytorch

namespace at {

using namespace cuseal::pytorch;

Tensor operator+(const Operand& first, const Operand& second) {
  return compute(Operation::add, {}, first, second);
}
Tensor operator-(const Operand& first, const Operand& second) {
  return subtract({}, first, second);
}
Tensor operator*(const Operand& first, const Operand& second) {
  return compute(Operation::multiply, {}, first, second);
}
Tensor operator/(const Operand& first, const Operand& second) {
  return compute(Operation::divide, {}, first, second);
}

Tensor Tensor::add(const Operand& other, const Scalar& alpha) const {
  return compute(Operation::add, {}, *this, other, alpha);
}
Tensor Tensor::sub(const Operand& other, const Scalar& alpha) const {
  return subtract({}, *this, other, alpha);
}
Tensor Tensor::mul(const Operand& other) const { return *this * other; }
Tensor Tensor::div(const Operand& other) const { return *this / other; }

Tensor Tensor::neg() const {
  TORCH_CHECK(scalar_type() != kBool,
              "Negation, the `-` operator, on a bool tensor is not supported.");
  return compute(Operation::multiply, result_for(sizes().vec(), {*this}, options()), *this, -1);
}

Tensor& Tensor::add_(const Operand& other, const Scalar& alpha) const {
  return compute(Operation::add, *this, *this, other, alpha), self();
}
Tensor& Tensor::sub_(const Operand& other, const Scalar& alpha) const {
  return subtract(*this, *this, other, alpha), self();
}
Tensor& Tensor::mul_(const Operand& other) const {
  return compute(Operation::multiply, *this, *this, other), self();
}
Tensor& Tensor::div_(const Operand& other) const {
  return compute(Operation::divide, *this, *this, other), self();
}

Tensor arange(const Scalar& start, const Scalar& end, const Scalar& step, TensorOptions options) {
  const bool is_whole = start.isIntegral(true) && end.isIntegral(true) && step.isIntegral(true);
  const double steps = std::ceil((end.toDouble() - start.toDouble()) / step.toDouble());
  TORCH_CHECK(steps < 0x1p62 && (end.toDouble() - start.toDouble()) * step.toDouble() >= 0,
              "no range runs from ", start, " to ", end, " in steps of ", step);
  Tensor range =
      empty(static_cast<std::int64_t>(steps), is_whole ? dtype(kLong).merge_in(options) : options);
  Arithmetic work{{walk_over<3>({range}), {elements_of(range)}},
                  Operation::count,
                  isIntegralType(range.scalar_type(), true) ? kLong : kDouble,
                  {}};
  write_number(work.operands[1].number, start, work.wide);
  write_number(work.operands[2].number, step, work.wide);
  if (range.numel() > 0) run(range.device(), work);
  return range;
}

}  // namespace at
