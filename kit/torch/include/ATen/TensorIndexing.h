// x.index({0, Slice(1, None), "..."}). A tensor cannot be an index.
#pragma once

#include <c10/util/ArrayRef.h>

#include <limits>

namespace at::indexing {

inline constexpr std::nullopt_t None = std::nullopt;

struct EllipsisIndexType {};
inline constexpr EllipsisIndexType Ellipsis;

struct Slice {
  using Bound = std::optional<std::int64_t>;

  Slice(Bound start = None, Bound stop = None, Bound step = None)
      : start(start), stop(stop), step(step.value_or(1)) {}

  Bound start;
  Bound stop;
  std::int64_t step;
};

struct TensorIndex {
  enum class Kind : std::uint8_t { position, slice, new_axis, ellipsis };

  template <
      class Integer,
      std::enable_if_t<std::is_integral_v<Integer> && !std::is_same_v<Integer, bool>, int> = 0>
  TensorIndex(Integer position)
      : kind(Kind::position), position(static_cast<std::int64_t>(position)) {}
  TensorIndex(Slice slice) : kind(Kind::slice), slice(slice) {}
  TensorIndex(std::nullopt_t) : kind(Kind::new_axis) {}
  TensorIndex(EllipsisIndexType) : kind(Kind::ellipsis) {}
  TensorIndex(const char* dots) : kind(Kind::ellipsis) {
    TORCH_CHECK_VALUE(std::string_view(dots) == "...",
                      "the only string that is an index is \"...\"");
  }

  Kind kind;
  std::int64_t position = 0;
  Slice slice;
};

}  // namespace at::indexing
