#include <cuseal/array.h>

#include "capi/src/array.hpp"
#include "core/array/folds.hpp"
#include "engine/array/array.hpp"
#include "engine/layouts.hpp"
#include "engine/memory.hpp"

#include <cuseal/kit/export.hpp>

#include <algorithm>
#include <bit>
#include <optional>
#include <span>

namespace cuseal::capi {
namespace {

using array::Operation;
using engine::Placement;
using engine::run_array_job;

void require_words(const Tensor& tensor) {
  require_word_type(tensor);
  tensor.require_alignment(tensor.element_bytes());
}

void require_numbers(const Tensor& tensor) {
  require_number_type(tensor);
  require_words(tensor);
}

void require_size(const Tensor& tensor, int64_t size) {
  if (tensor.size() != size)
    refuse(tensor.name(), "must have ", size, " elements, not ", tensor.size());
}

void require_like(const Tensor& out, const Tensor& input) {
  out.require_dtype(input.dtype());
  out.require_shape(input.shape());
  require_words(out);
}

void check_offsets(Stream stream, const Tensor& input, const Offsets& offsets, const Tensor& out) {
  if (!offsets) return;
  input.require_rank(1);
  offsets->require_rank(1);
  out.require_apart_from(*offsets);
  if (offsets->size() >= UINT32_MAX) refuse("offsets", "must be fewer than 2^32 - 1");
  // What is pinned may yet be written by work that is queued.
  if (offsets->size() == 0 || (!stream.is_cpu() && !offsets->is_pageable())) return;
  const std::span cuts(offsets->data(), offsets->size());
  if (cuts.front() < 0 || cuts.back() > input.size() || !std::ranges::is_sorted(cuts)) {
    refuse("offsets", "must not fall, and must lie from 0 to ", input.size());
  }
}

int last_axis(const Tensor& input) {
  if (input.rank() == 0) refuse(input.name(), "must have an axis to work along, not shape ()");
  return input.rank() - 1;
}

array::Segments segments_of(Placement& place, const Tensor& input, int axis,
                            const Offsets& offsets) {
  return {engine::lines_along(input.shape(), axis, axis + 1), place(offsets),
          offsets ? offsets->size() : 0};
}

void require_result_of(Operation operation, const Tensor& input, const Tensor& out) {
  require_numbers(input);
  require_numbers(out);
  if (operation != Operation::sum || !array::can_sum(input.dtype(), out.dtype()))
    out.require_dtype(usual_result(operation, input.dtype()));
}

}  // namespace

void require_number_type(const Tensor& tensor) {
  if (std::ranges::find(number_types, tensor.dtype(), &NumberType::dtype) == number_types.end()) {
    refuse(tensor.name(), "must have dtype bool, an integer one, or a float of 16 to 64 bits, not ",
           describe(tensor.dtype()));
  }
}

void require_word_type(const Tensor& tensor) {
  if (!std::has_single_bit(tensor.element_bytes()) || tensor.element_bytes() > 8)
    refuse(tensor.name(), "must have a dtype of 1, 2, 4 or 8 bytes, not ",
           describe(tensor.dtype()));
}

cuseal_dtype usual_result(Operation operation, cuseal_dtype elements) {
  if (operation > Operation::max) return dtype_of<int64_t>();
  if (operation != Operation::sum || array::is_float(elements)) return elements;
  return elements.code == CUSEAL_UINT ? dtype_of<uint64_t>() : dtype_of<int64_t>();
}

Operation checked_operation(int32_t number, Operation last) {
  if (number < 0 || number > static_cast<int>(last))
    refuse("operation", "must be from 0 to ", static_cast<int>(last), ", not ", number);
  return static_cast<Operation>(number);
}

void require_k_within(int64_t k, int64_t length) {
  if (k < 0 || k > length)
    refuse("k", "must be from 0 to the axis's length of ", length, ", not ", k);
}

void sort_along(Stream stream, int axis, const In& input, const Offsets& offsets, bool descending,
                const Out& out) {
  require_numbers(input);
  require_like(out, input);
  check_offsets(stream, input, offsets, out);
  if (input.size() == 0) return;
  run_array_job(stream, [&](Placement& place) {
    return array::Sort{segments_of(place, input, axis, offsets), input.dtype(), descending,
                       place(input), place(out)};
  });
}

static void sort(Stream stream, const In& input, const Offsets& offsets, bool descending,
                 const Out& out) {
  sort_along(stream, last_axis(input), input, offsets, descending, out);
}
CUSEAL_EXPORT(sort, "Sorts rows or segments.", input, offsets, descending, out);

void sort_pairs_along(Stream stream, int axis, const In& keys, const In& values,
                      const Offsets& offsets, bool descending,
                      const std::optional<Out>& sorted_keys, const Out& sorted_values) {
  require_numbers(keys);
  require_words(values);
  values.require_shape(keys.shape());
  require_like(sorted_values, values);
  sorted_values.require_apart_from(keys);
  if (sorted_keys) {
    require_like(*sorted_keys, keys);
    sorted_keys->require_apart_from(values);
    if (offsets) sorted_keys->require_apart_from(*offsets);
  }
  check_offsets(stream, keys, offsets, sorted_values);
  if (keys.size() == 0) return;
  run_array_job(stream, [&](Placement& place) {
    return array::Sort{segments_of(place, keys, axis, offsets),
                       keys.dtype(),
                       descending,
                       place(keys),
                       place(sorted_keys),
                       values.element_bytes(),
                       place(values),
                       place(sorted_values)};
  });
}

static void sort_pairs(Stream stream, const In& keys, const In& values, const Offsets& offsets,
                       bool descending, const std::optional<Out>& sorted_keys,
                       const Out& sorted_values) {
  sort_pairs_along(stream, last_axis(keys), keys, values, offsets, descending, sorted_keys,
                   sorted_values);
}
CUSEAL_EXPORT(sort_pairs, "Sorts values by their keys.", keys, values, offsets, descending,
              sorted_keys, sorted_values);

void argsort_along(Stream stream, int axis, const In& input, const Offsets& offsets,
                   bool descending, const Integers& out) {
  require_numbers(input);
  out.require_shape(input.shape());
  out.require_apart_from(input);
  check_offsets(stream, input, offsets, out);
  if (input.size() == 0) return;
  run_array_job(stream, [&](Placement& place) {
    return array::Sort{segments_of(place, input, axis, offsets),
                       input.dtype(),
                       descending,
                       place(input),
                       nullptr,
                       sizeof(int64_t),
                       nullptr,
                       place(out)};
  });
}

static void argsort(Stream stream, const In& input, const Offsets& offsets, bool descending,
                    const Integers& out) {
  argsort_along(stream, last_axis(input), input, offsets, descending, out);
}
CUSEAL_EXPORT(argsort, "The indices that would sort.", input, offsets, descending, out);

void topk_along(Stream stream, int axis, const In& input, bool largest, const Out& values,
                const Integers& indices) {
  require_numbers(input);
  values.require_rank(input.rank());
  const int64_t k = values.shape(axis);
  require_k_within(k, input.shape(axis));
  engine::PerAxis shape = input.shape();
  shape[axis] = k;
  values.require_shape(shape);
  values.require_dtype(input.dtype());
  require_words(values);
  indices.require_shape(shape);
  values.require_apart_from(input);
  indices.require_apart_from(input);
  if (values.size() == 0) return;
  run_array_job(stream, [&](Placement& place) {
    return array::TopK{{segments_of(place, input, axis, std::nullopt), input.dtype(), largest,
                        place(input), place(values), sizeof(int64_t), nullptr, place(indices)},
                       k};
  });
}

static void topk(Stream stream, const In& input, bool largest, const Out& values,
                 const Integers& indices) {
  topk_along(stream, last_axis(input), input, largest, values, indices);
}
CUSEAL_EXPORT(topk, "The largest or the smallest of each row, in order.", input, largest, values,
              indices);

void scan_along(Stream stream, int axis, const In& input, const Offsets& offsets,
                Operation operation, bool exclusive, const Out& out) {
  require_result_of(operation, input, out);
  out.require_shape(input.shape());
  check_offsets(stream, input, offsets, out);
  if (input.size() == 0) return;
  run_array_job(stream, [&](Placement& place) {
    return array::Scan{{operation, input.dtype(), out.dtype(), place(input), place(out)},
                       segments_of(place, input, axis, offsets),
                       exclusive};
  });
}

static void scan(Stream stream, const In& input, const Offsets& offsets, int32_t operation,
                 bool exclusive, const Out& out) {
  scan_along(stream, last_axis(input), input, offsets, checked_operation(operation, Operation::max),
             exclusive, out);
}
CUSEAL_EXPORT(scan, "Running sums, minima or maxima.", input, offsets, operation, exclusive, out);

static void reduce(Stream stream, const In& input, int32_t operation, const Out& out) {
  const Operation checked = checked_operation(operation, Operation::argmax);
  require_result_of(checked, input, out);
  const int kept = std::min(out.rank(), input.rank());
  out.require_shape(input.shape().first(kept));
  out.require_apart_from(input);
  const array::Lines lines = engine::lines_along(input.shape(), kept, input.rank());
  if (lines.length == 0 && checked != Operation::sum) {
    refuse(input.name(), "has no elements to find an extreme of");
  }
  if (input.size() == 0) return engine::zero(stream, out);
  run_array_job(stream, [&](Placement& place) {
    return array::Reduce{
        {checked, input.dtype(), out.dtype(), place(input), place(out)}, lines, {}};
  });
}
CUSEAL_EXPORT(reduce, "Sums, extremes or their indices.", input, operation, out);

void compress(Stream stream, const In& input, const In& mask, const Out& out,
              const Integers& count) {
  require_words(input);
  dispatch<bool, uint8_t>(mask, [](auto) {});
  if (mask.size() > input.size()) {
    refuse(mask.name(), "has ", mask.size(), " elements, and `", input.name(), "` only ",
           input.size());
  }
  out.require_dtype(input.dtype());
  require_words(out);
  require_size(out, mask.size());
  require_size(count, 1);
  out.require_apart_from(input);
  count.require_apart_from(input);
  if (mask.size() == 0) return engine::zero(stream, View<void>(count));
  run_array_job(stream, [&](Placement& place) {
    return array::Compress{mask.size(),  input.element_bytes(),
                           place(input), static_cast<const uint8_t*>(place(mask)),
                           place(out),   place(count)};
  });
}
CUSEAL_EXPORT(compress, "Packs the elements whose mask is set.", input, mask, out, count);

static void unique(Stream stream, const In& input, const Out& values,
                   const std::optional<Integers>& counts, const Integers& count) {
  require_numbers(input);
  values.require_dtype(input.dtype());
  require_words(values);
  require_size(values, input.size());
  if (counts) require_size(*counts, input.size());
  require_size(count, 1);
  if (input.size() == 0) return engine::zero(stream, View<void>(count));
  run_array_job(stream, [&](Placement& place) {
    return array::Unique{input.size(), input.dtype(), place(input), place(values),
                         place(count), place(counts), nullptr,      nullptr};
  });
}
CUSEAL_EXPORT(unique, "The distinct numbers, and their counts.", input, values, counts, count);

}  // namespace cuseal::capi
