// Here it always has a copy, which for a tensor is the same tensor.
#pragma once

#include <memory>

namespace c10 {

template <class T>
struct MaybeOwned : std::shared_ptr<const T> {
  MaybeOwned() = default;
  MaybeOwned(std::shared_ptr<T> value) : std::shared_ptr<const T>(std::move(value)) {}

  static MaybeOwned owned(T value) { return std::make_shared<T>(std::move(value)); }
  static MaybeOwned borrowed(const T& value) { return owned(value); }
};

}  // namespace c10
