// The functions of array.h, which those of results.h call.
#pragma once

#include "core/array/jobs.hpp"

#include <cuseal/kit/view.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace cuseal::capi {

using In = StagedView<const void>;
using Out = StagedView<void>;
using Offsets = std::optional<StagedView<const int64_t>>;
using Integers = StagedView<int64_t>;

// These take an axis, counted from the front, where the C functions take the last.
void sort_along(Stream stream, int axis, const In& input, const Offsets& offsets, bool descending,
                const Out& out);
void sort_pairs_along(Stream stream, int axis, const In& keys, const In& values,
                      const Offsets& offsets, bool descending,
                      const std::optional<Out>& sorted_keys, const Out& sorted_values);
void argsort_along(Stream stream, int axis, const In& input, const Offsets& offsets,
                   bool descending, const Integers& out);
void topk_along(Stream stream, int axis, const In& input, bool largest, const Out& values,
                const Integers& indices);
void scan_along(Stream stream, int axis, const In& input, const Offsets& offsets,
                array::Operation operation, bool exclusive, const Out& out);

void compress(Stream stream, const In& input, const In& mask, const Out& out,
              const Integers& count);

array::Operation checked_operation(int32_t number, array::Operation last);
void require_k_within(int64_t k, int64_t length);

struct NumberType {
  std::string_view name;
  cuseal_dtype dtype;
};

inline constexpr auto number_types = std::to_array<NumberType>({
    {"float32", dtype_of<float>()},
    {"float64", dtype_of<double>()},
    {"int32", dtype_of<int32_t>()},
    {"int64", dtype_of<int64_t>()},
    {"uint32", dtype_of<uint32_t>()},
    {"uint64", dtype_of<uint64_t>()},
    {"float16", {CUSEAL_FLOAT, 16, 1}},
    {"bfloat16", {CUSEAL_BFLOAT, 16, 1}},
    {"int8", dtype_of<int8_t>()},
    {"int16", dtype_of<int16_t>()},
    {"uint8", dtype_of<uint8_t>()},
    {"uint16", dtype_of<uint16_t>()},
    {"bool", dtype_of<bool>()},
});

// These look at the dtype alone.
void require_number_type(const Tensor& tensor);
void require_word_type(const Tensor& tensor);
// NumPy's.
cuseal_dtype usual_result(array::Operation operation, cuseal_dtype elements);

}  // namespace cuseal::capi
