// Checks, and what they throw.
#pragma once

#include <c10/macros/Macros.h>

#include <exception>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

namespace c10 {

class Error : public std::exception {
 public:
  explicit Error(std::string message) : message_(std::move(message)) {}

  [[nodiscard]] const char* what() const noexcept override { return message_.c_str(); }
  [[nodiscard]] const char* what_without_backtrace() const noexcept { return what(); }
  [[nodiscard]] const std::string& msg() const { return message_; }

 private:
  std::string message_;
};

// Python raises its own class of each name.
struct IndexError : Error {
  using Error::Error;
};
struct ValueError : Error {
  using Error::Error;
};
struct TypeError : Error {
  using Error::Error;
};
struct NotImplementedError : Error {
  using Error::Error;
};

template <class T>
std::ostream& operator<<(std::ostream& stream, const std::vector<T>& items) {
  for (std::size_t i = 0; i < items.size(); ++i) stream << (i == 0 ? "" : " ") << items[i];
  return stream;
}

template <class... Parts>
std::string str(const Parts&... parts) {
  std::ostringstream stream;
  ((stream << parts), ...);
  return stream.str();
}

namespace detail {

void warn(const std::string& message);

template <class Thrown, class... Parts>
[[noreturn]] C10_NOINLINE void throw_joined(const Parts&... parts) {
  throw Thrown(str(parts...));
}

// With literals as pointers, all messages of one form share their code.
template <class Thrown, class... Parts>
[[noreturn]] void fail(const char* if_no_parts, const Parts&... parts) {
  if constexpr (sizeof...(parts) == 0) throw_joined<Thrown>(if_no_parts);
  throw_joined<Thrown, std::decay_t<const Parts>...>(parts...);
}

}  // namespace detail
}  // namespace c10

// These are blocks and not statements, since some code leaves out the semicolon.
#define TORCH_CHECK_WITH(Thrown, condition, ...)                                             \
  if (C10_UNLIKELY(!(condition))) {                                                          \
    ::c10::detail::fail<::c10::Thrown>("Expected " #condition " to be true, but got false.", \
                                       ##__VA_ARGS__);                                       \
  }
#define TORCH_CHECK(...) TORCH_CHECK_WITH(Error, __VA_ARGS__)
#define TORCH_CHECK_INDEX(...) TORCH_CHECK_WITH(IndexError, __VA_ARGS__)
#define TORCH_CHECK_VALUE(...) TORCH_CHECK_WITH(ValueError, __VA_ARGS__)
#define TORCH_CHECK_TYPE(...) TORCH_CHECK_WITH(TypeError, __VA_ARGS__)
#define TORCH_CHECK_NOT_IMPLEMENTED(...) TORCH_CHECK_WITH(NotImplementedError, __VA_ARGS__)
#define TORCH_CHECK_ARG(condition, place, ...) \
  TORCH_CHECK(condition, "invalid argument ", place, ": ", __VA_ARGS__)
#define TORCH_INTERNAL_ASSERT(condition, ...)                                                   \
  TORCH_CHECK(condition, #condition " INTERNAL ASSERT FAILED at " __FILE__ ":", __LINE__, ". ", \
              ##__VA_ARGS__)
#ifdef NDEBUG
#define TORCH_INTERNAL_ASSERT_DEBUG_ONLY(...) \
  while (false) TORCH_INTERNAL_ASSERT(__VA_ARGS__)
#else
#define TORCH_INTERNAL_ASSERT_DEBUG_ONLY(...) TORCH_INTERNAL_ASSERT(__VA_ARGS__)
#endif

#define C10_THROW_ERROR(Thrown, message) throw ::c10::Thrown(message)
#define TORCH_WARN(...) ::c10::detail::warn(::c10::str(__VA_ARGS__));
#define TORCH_WARN_ONCE(...)                                               \
  {                                                                        \
    static bool cuseal_has_warned = false;                                 \
    if (!::std::exchange(cuseal_has_warned, true)) TORCH_WARN(__VA_ARGS__) \
  }

// The older spellings.
#define AT_CHECK(...) TORCH_CHECK(__VA_ARGS__)
#define AT_ASSERT(...) TORCH_INTERNAL_ASSERT(__VA_ARGS__)
#define AT_ASSERTM(...) TORCH_INTERNAL_ASSERT(__VA_ARGS__)
#define AT_ERROR(...) ::c10::detail::fail<::c10::Error>("", __VA_ARGS__)
#define AT_INDEX_ERROR(...) ::c10::detail::fail<::c10::IndexError>("", __VA_ARGS__)
#define AT_WARN(...) TORCH_WARN(__VA_ARGS__)
