// What the functions of results.h share: their types, and the names that C has for those.
#pragma once

#include <cuseal/results.h>

#include "engine/operands.hpp"

#include <cuseal/kit/export.hpp>

#include <optional>
#include <utility>

namespace cuseal::capi {

using engine::Input;
using engine::Output;
using engine::PerAxis;

using AnyIn = StagedStridedView<const void>;
using Made = std::optional<Array<void>>;
using MadePair = std::pair<Made, Made>;
using MadeFour = std::tuple<Made, Made, Made, Made>;

// Unlike other written tensors, it may overlap the inputs.
struct Destination : StagedStridedView<void> {
  using StagedStridedView::StagedStridedView;
};
using AnyOut = std::optional<Destination>;

inline const Tensor* given(const AnyOut& out) { return out ? &*out : nullptr; }

// The dtypes that an Input can convert.
inline void require_convertible(const Tensor& tensor) {
  const auto [code, bits, lanes] = tensor.dtype();
  const bool is_integer = code == CUSEAL_INT || code == CUSEAL_UINT || code == CUSEAL_BOOL;
  if (is_integer              ? bits <= 64
      : code == CUSEAL_FLOAT  ? bits >= 16 && bits <= 64
      : code == CUSEAL_BFLOAT ? bits == 16
                              : code == CUSEAL_COMPLEX && bits >= 64)
    return;
  refuse(tensor.name(), "must hold numbers of a usual type, not ", describe(tensor.dtype()));
}

}  // namespace cuseal::capi

namespace cuseal::detail {

template <>
struct Parameter<capi::Destination> : Parameter<StagedStridedView<void>> {
  static capi::Destination take(Call& call, const Name& name, const cuseal_value& value) {
    const Tensor tensor = take_tensor(call, name, value, flags & ~note::flag::written);
    return capi::Destination{tensor};
  }
};

template <>
struct CListOf<std::int64_t> : std::type_identity<cuseal_int64_list> {};

template <>
struct CheckedResult<capi::Made> {
  using Traits = Result<capi::Made>;
  using C = cuseal_result;
};

template <class Tuple, class Arrays, class WithStatus>
struct CheckedArrays {
  struct Traits : Result<Tuple> {
    static Arrays to_c(Call& call, const cuseal_value& value) {
      return std::bit_cast<Arrays>(Result<Tuple>::to_c(call, value));
    }
  };
  using C = WithStatus;
};

template <>
struct CheckedResult<capi::MadePair>
    : CheckedArrays<capi::MadePair, cuseal_pair, cuseal_pair_result> {};
template <>
struct CheckedResult<capi::MadeFour>
    : CheckedArrays<capi::MadeFour, cuseal_unique_arrays, cuseal_unique_result> {};

}  // namespace cuseal::detail
