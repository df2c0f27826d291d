// The module `array` on any axis and layout.
#include <cuseal/array.h>

#include "capi/src/array.hpp"
#include "capi/src/results.hpp"
#include "engine/array/array.hpp"
#include "engine/array/reduction.hpp"
#include "engine/array/selection.hpp"

#include <string_view>

namespace cuseal::capi {
namespace {

using Axis = std::optional<int64_t>;
using DtypeName = std::optional<std::string_view>;

using array::Operation;
using engine::Count;

// As NumPy does for all but `sort`, a tensor with no dimensions is given one.
int checked_axis(int64_t axis, const Tensor& tensor) {
  if (tensor.rank() == 0 && (axis == 0 || axis == -1)) return 0;
  return engine::checked_axes("axis", {&axis, 1}, tensor)[0];
}

// A contiguous tensor and one of its axes. With no axis, it is flattened.
class Along {
 public:
  Along(Stream stream, const Tensor& tensor, Axis axis)
      : Along(stream, tensor, axis, tensor.dtype()) {}
  Along(Stream stream, const Tensor& tensor, Axis axis, cuseal_dtype dtype)
      : axis_(axis ? checked_axis(*axis, tensor) : 0),
        input_(stream, tensor, dtype),
        view_(axis && tensor.rank() > 0 ? input_.tensor() : engine::flattened(input_.tensor())) {}

  [[nodiscard]] int axis() const { return axis_; }
  [[nodiscard]] const In& view() const { return view_; }
  [[nodiscard]] Extents shape() const { return view_.shape(); }
  [[nodiscard]] int64_t length() const { return view_.shape(axis_); }

  [[nodiscard]] PerAxis shape_with(int64_t length) const {
    return engine::with_extent(shape(), axis_, length);
  }

 private:
  int axis_;
  Input input_;
  In view_;
};

class Cuts {
 public:
  Cuts(Stream stream, const std::optional<AnyIn>& offsets) {
    if (!offsets) return;
    const int code = offsets->dtype().code;
    if (code != CUSEAL_INT && code != CUSEAL_UINT && code != CUSEAL_BOOL && offsets->size() > 0) {
      refuse("offsets", "must hold integers, not ", describe(offsets->dtype()));
    }
    require_convertible(*offsets);
    view_.emplace(input_.emplace(stream, *offsets, dtype_of<int64_t>()).tensor());
  }

  [[nodiscard]] const Offsets& view() const { return view_; }

  void keep_apart_from(Output& output) const {
    if (view_) output.keep_apart_from(*view_);
  }

 private:
  std::optional<Input> input_;
  Offsets view_;
};

cuseal_dtype result_dtype(const Tensor& a, Operation operation, DtypeName name, const AnyOut& out) {
  require_number_type(a);
  const cuseal_dtype usual = usual_result(operation, a.dtype());
  const bool is_index = operation > Operation::max;
  if (!name) return out && !is_index && out->dtype() == a.dtype() ? a.dtype() : usual;

  const auto* const asked = std::ranges::find(number_types, *name, &NumberType::name);
  if (asked == number_types.end() || (is_index && asked->dtype != usual)) {
    refuse("dtype", "must be ", is_index ? "int64" : "bool, an integer or a float of 16 to 64 bits",
           ", not ", *name);
  }
  if (out && out->dtype() != asked->dtype)
    refuse("dtype", "is ", *name, ", but `out` has ", describe(out->dtype()));
  return asked->dtype;
}

}  // namespace

static Made array_sort(Stream stream, const AnyIn& a, const std::optional<AnyIn>& offsets,
                       Axis axis, bool descending, const AnyOut& out) {
  require_number_type(a);
  if (axis && a.rank() == 0) engine::checked_axes("axis", {&*axis, 1}, a);
  const Along along(stream, a, axis);
  const Cuts cuts(stream, offsets);
  Output sorted(stream, given(out), a, along.shape(), a.dtype());
  sorted.may_be(along.view());
  cuts.keep_apart_from(sorted);
  sort_along(stream, along.axis(), along.view(), cuts.view(), descending, sorted.whole());
  return sorted.finish();
}
CUSEAL_EXPORT(array_sort, "Sorts along an axis.", a, offsets, axis, descending, out = std::nullopt);

static Made array_argsort(Stream stream, const AnyIn& a, const std::optional<AnyIn>& offsets,
                          Axis axis, bool descending, const AnyOut& out) {
  require_number_type(a);
  const Along along(stream, a, axis);
  const Cuts cuts(stream, offsets);
  Output indices(stream, given(out), a, along.shape(), dtype_of<int64_t>());
  indices.keep_apart_from(along.view());
  cuts.keep_apart_from(indices);
  argsort_along(stream, along.axis(), along.view(), cuts.view(), descending,
                indices.whole<int64_t>());
  return indices.finish();
}
CUSEAL_EXPORT(array_argsort, "The indices that would sort along an axis.", a, offsets, axis,
              descending, out = std::nullopt);

static MadePair array_sort_pairs(Stream stream, const AnyIn& keys, const AnyIn& values,
                                 const std::optional<AnyIn>& offsets, Axis axis, bool descending) {
  require_number_type(keys);
  require_word_type(values);
  values.require_shape(keys.shape());
  const Along along(stream, keys, axis);
  const Along of_values(stream, values, axis);
  const Cuts cuts(stream, offsets);
  Array<void> sorted_keys = engine::empty_on_device_of(stream, keys, along.shape(), keys.dtype());
  Array<void> sorted_values =
      engine::empty_on_device_of(stream, values, along.shape(), values.dtype());
  sort_pairs_along(stream, along.axis(), along.view(), of_values.view(), cuts.view(), descending,
                   Out(sorted_keys), Out(sorted_values));
  return {std::move(sorted_keys), std::move(sorted_values)};
}
CUSEAL_EXPORT(array_sort_pairs, "Sorts keys and their values along an axis.", keys, values, offsets,
              axis, descending);

static MadePair array_topk(Stream stream, const AnyIn& x, Axis axis, int64_t k, bool largest) {
  require_number_type(x);
  const Along along(stream, x, axis);
  require_k_within(k, along.length());
  Array<void> values = engine::empty_on_device_of(stream, x, along.shape_with(k), x.dtype());
  Array<void> indices = engine::empty_on_device_of(stream, x, values.shape(), dtype_of<int64_t>());
  topk_along(stream, along.axis(), along.view(), largest, Out(values), Integers(indices));
  return {std::move(values), std::move(indices)};
}
CUSEAL_EXPORT(array_topk, "The k largest or smallest along an axis, and their indices.", x, axis, k,
              largest);

static Made array_scan(Stream stream, const AnyIn& a, const std::optional<AnyIn>& offsets,
                       Axis axis, int32_t operation, bool exclusive, DtypeName dtype,
                       const AnyOut& out) {
  const Operation asked = checked_operation(operation, Operation::max);
  const cuseal_dtype chosen = result_dtype(a, asked, dtype, out);
  const engine::Folding folding(asked, a.dtype(), chosen);
  const Along along(stream, a, axis, folding.in_dtype);
  const Cuts cuts(stream, offsets);
  Output running(stream, given(out), a, along.shape(), chosen);
  running.may_be(along.view());
  cuts.keep_apart_from(running);
  scan_along(stream, along.axis(), along.view(), cuts.view(), folding.operation, exclusive,
             running.whole());
  return running.finish();
}
CUSEAL_EXPORT(array_scan, "Running sums, minima or maxima along an axis.", a, offsets, axis,
              operation, exclusive, dtype, out = std::nullopt);

static Made array_reduce(Stream stream, const AnyIn& a, const std::optional<AnyIn>& initial,
                         std::optional<Extents> axis, int32_t operation, bool keepdims,
                         DtypeName dtype, const AnyOut& out) {
  const Operation asked = checked_operation(operation, Operation::argmax);
  const cuseal_dtype chosen = result_dtype(a, asked, dtype, out);
  if (initial) {
    if (asked > Operation::max) refuse("initial", "has no index, so it must be left out");
    require_number_type(*initial);
    initial->require_rank(0);
  }
  const bool is_all =
      !axis || (a.rank() == 0 && axis->size() == 1 && checked_axis(axis->front(), a) == 0);
  const PerAxis reduced =
      is_all ? engine::other_axes({}, a.rank()) : engine::checked_axes("axis", *axis, a);
  PerAxis shape;
  for (int each = 0; each < a.rank(); ++each) {
    if (!reduced.contains(each)) {
      shape.push_back(a.shape(each));
    } else if (keepdims) {
      shape.push_back(1);
    }
  }
  Output result(stream, given(out), a, shape, chosen);
  engine::reduce(stream, asked, a, reduced, initial ? &*initial : nullptr, result);
  return result.finish();
}
CUSEAL_EXPORT(array_reduce, "Sums, extremes or their indices over any axes.", a, initial, axis,
              operation, keepdims, dtype, out = std::nullopt);

static Made array_compress(Stream stream, const AnyIn& a, const AnyIn& condition, Axis axis) {
  require_word_type(a);
  require_convertible(condition);
  const Along along(stream, a, axis);
  const bool is_bytes = condition.dtype() == dtype_of<uint8_t>();
  const Input mask(stream, condition, is_bytes ? condition.dtype() : dtype_of<bool>());
  if (along.view().rank() > 1)
    return engine::compress_along(stream, along.view(), along.axis(), mask);
  if (a.rank() > 1 && condition.rank() > 1) condition.require_shape(a.shape());
  Array<void> packed = engine::empty_on_device_of(stream, a, PerAxis{condition.size()}, a.dtype());
  Count count;
  compress(stream, along.view(), mask, Out(packed), count.view());
  return engine::first_of(stream, std::move(packed), count.value);
}
CUSEAL_EXPORT(array_compress, "The elements or slices where a condition holds.", a, condition,
              axis);

static MadeFour array_unique(Stream stream, const AnyIn& ar, bool return_index, bool return_inverse,
                             bool return_counts) {
  require_number_type(ar);
  const Input input(stream, ar);
  const PerAxis flat{ar.size()};
  const auto integers_if = [&](bool is_wanted, Extents shape) {
    return is_wanted ? Made(engine::empty_on_device_of(stream, ar, shape, dtype_of<int64_t>()))
                     : std::nullopt;
  };
  Made values = engine::empty_on_device_of(stream, ar, flat, ar.dtype());
  Made indices = integers_if(return_index, flat);
  Made inverse = integers_if(return_inverse, ar.shape());
  Made counts = integers_if(return_counts, flat);
  Count count;
  if (ar.size() > 0) {
    engine::run_array_job(stream, [&](engine::Placement& place) {
      const auto integers = [&](const Made& made) { return static_cast<int64_t*>(place(made)); };
      return array::Unique{ar.size(),         ar.dtype(),          place(In(input)),
                           place(values),     place(count.view()), integers(counts),
                           integers(indices), integers(inverse)};
    });
  }
  for (Made* each : {&values, &indices, &counts}) {
    if (*each) *each = engine::first_of(stream, std::move(**each), count.value);
  }
  return {std::move(values), std::move(indices), std::move(inverse), std::move(counts)};
}
CUSEAL_EXPORT(array_unique, "The distinct numbers, and where and how often they occur.", ar,
              return_index, return_inverse, return_counts);

}  // namespace cuseal::capi
