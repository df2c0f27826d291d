// A borrowed list, and the other small containers.
#pragma once

#include <c10/util/Exception.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <string_view>
#include <vector>

namespace c10 {

using std::make_optional;
using std::nullopt;
using std::nullopt_t;
using std::optional;
using std::string_view;

template <class T, unsigned = 0>
using SmallVector = std::vector<T>;
using DimVector = std::vector<std::int64_t>;

template <class T>
class ArrayRef {
 public:
  using value_type = T;
  using size_type = std::size_t;
  using iterator = const T*;
  using const_iterator = const T*;

  constexpr ArrayRef() = default;
  constexpr ArrayRef(const T& only) : ArrayRef(&only, 1) {}
  constexpr ArrayRef(const T* first, std::size_t count) : first_(first), count_(count) {}
  constexpr ArrayRef(const T* first, const T* end) : ArrayRef(first, end - first) {}
  constexpr ArrayRef(const std::initializer_list<T>& items)
      : ArrayRef(items.begin(), items.size()) {}
  ArrayRef(const std::vector<T>& items) : ArrayRef(items.data(), items.size()) {}
  template <std::size_t Count>
  constexpr ArrayRef(const std::array<T, Count>& items) : ArrayRef(items.data(), Count) {}
  template <std::size_t Count>
  constexpr ArrayRef(const T (&items)[Count]) : ArrayRef(items, Count) {}

  [[nodiscard]] constexpr const T* data() const { return first_; }
  [[nodiscard]] constexpr const T* begin() const { return first_; }
  [[nodiscard]] constexpr const T* end() const { return first_ + count_; }
  [[nodiscard]] constexpr const T* cbegin() const { return begin(); }
  [[nodiscard]] constexpr const T* cend() const { return end(); }
  [[nodiscard]] constexpr auto rbegin() const { return std::make_reverse_iterator(end()); }
  [[nodiscard]] constexpr auto rend() const { return std::make_reverse_iterator(begin()); }
  [[nodiscard]] constexpr std::size_t size() const { return count_; }
  [[nodiscard]] constexpr bool empty() const { return count_ == 0; }
  [[nodiscard]] std::vector<T> vec() const { return {begin(), end()}; }

  constexpr const T& operator[](std::size_t index) const { return first_[index]; }
  [[nodiscard]] const T& front() const { return at(0); }
  [[nodiscard]] const T& back() const { return at(count_ - 1); }
  [[nodiscard]] const T& at(std::size_t index) const {
    TORCH_CHECK(index < count_, "ArrayRef: a list of ", count_, " has no item ", index);
    return first_[index];
  }

  [[nodiscard]] ArrayRef slice(std::size_t start) const { return slice(start, count_ - start); }
  [[nodiscard]] ArrayRef slice(std::size_t start, std::size_t count) const {
    TORCH_CHECK(start <= count_ && count <= count_ - start, "ArrayRef: a list of ", count_,
                " has no ", count, " items from ", start);
    return {first_ + start, count};
  }

  [[nodiscard]] bool equals(ArrayRef other) const {
    return std::equal(begin(), end(), other.begin(), other.end());
  }
  friend bool operator==(ArrayRef first, ArrayRef second) { return first.equals(second); }
  friend bool operator!=(ArrayRef first, ArrayRef second) { return !first.equals(second); }

  friend std::ostream& operator<<(std::ostream& stream, ArrayRef items) {
    stream << '[';
    for (const T& item : items) stream << (&item == items.begin() ? "" : ", ") << item;
    return stream << ']';
  }

 private:
  const T* first_ = nullptr;
  std::size_t count_ = 0;
};

template <class T>
struct OptionalArrayRef : std::optional<ArrayRef<T>> {
  using Base = std::optional<ArrayRef<T>>;

  OptionalArrayRef() = default;
  OptionalArrayRef(std::nullopt_t) {}
  OptionalArrayRef(const Base& items) : Base(items) {}
  OptionalArrayRef(ArrayRef<T> items) : Base(items) {}
  OptionalArrayRef(const std::vector<T>& items) : Base(items) {}
  OptionalArrayRef(const T& only) : Base(ArrayRef<T>(only)) {}
  OptionalArrayRef(const std::initializer_list<T>& items) : Base(ArrayRef<T>(items)) {}
};

using IntArrayRef = ArrayRef<std::int64_t>;
using IntList = IntArrayRef;
using OptionalIntArrayRef = OptionalArrayRef<std::int64_t>;
// No size is symbolic here.
using SymInt = std::int64_t;
using SymIntArrayRef = IntArrayRef;

template <class Items>
std::int64_t multiply_integers(const Items& items) {
  std::int64_t product = 1;
  for (const std::int64_t item : items) product *= item;
  return product;
}

}  // namespace c10
