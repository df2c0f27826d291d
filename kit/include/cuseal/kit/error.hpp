// Errors: thrown inside a library, and turned into a status and a message at its edge.
#pragma once

#include <cuseal/types.h>
#include <cuseal/kit/causes.hpp>

#include <pthread.h>

#include <array>
#include <cstdio>
#include <new>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace cuseal {

// Joins strings and numbers. Streams would bring the whole of <locale> into every library.
template <class... Parts>
std::string text(const Parts&... parts) {
  [[maybe_unused]] const auto spell = [](const auto& part) {
    if constexpr (std::is_arithmetic_v<std::decay_t<decltype(part)>>) {
      return std::to_string(part);
    } else {
      return std::string(part);
    }
  };
  return (std::string() + ... + spell(parts));
}

class Error : public std::runtime_error {
 public:
  Error(cuseal_status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}
  Error(const Cause& cause, const std::string& evidence)
      : std::runtime_error(text(evidence, ". ", cause.fix)),
        status_(cause.status),
        cause_(cause.id) {}

  [[nodiscard]] cuseal_status status() const { return status_; }
  [[nodiscard]] const char* cause() const { return cause_; }

 private:
  cuseal_status status_;
  const char* cause_ = "";
};

// refuse("count", "must be positive, not ", count)
template <class... Parts>
[[noreturn]] void refuse(const char* argument, const Parts&... complaint) {
  throw Error(CUSEAL_INVALID_ARGUMENT, text("`", argument, "` ", complaint...));
}

template <class T>
T& not_null(const char* argument, T* pointer) {
  if (pointer == nullptr) refuse(argument, "must not be NULL");
  return *pointer;
}

// No destructor: one that a thread still has to run would keep the library from unloading.
struct LastError {
  std::array<char, 1024> message;
  const char* cause;
};

inline LastError& last_error() {
  thread_local LastError error{{}, ""};
  return error;
}

namespace detail {

inline cuseal_status report(const char* function, cuseal_status status, const char* message,
                            const char* cause = "") noexcept {
  LastError& error = last_error();
  (void)std::snprintf(error.message.data(), error.message.size(), "%s: %s", function, message);
  error.cause = cause;
  return status;
}

// pthread_cancel unwinds the stack, which would abort the process at a noexcept edge.
class ThreadCancellationDeferred {
 public:
  ThreadCancellationDeferred() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &previous_); }
  ~ThreadCancellationDeferred() { pthread_setcancelstate(previous_, nullptr); }
  ThreadCancellationDeferred(const ThreadCancellationDeferred&) = delete;
  ThreadCancellationDeferred& operator=(const ThreadCancellationDeferred&) = delete;

 private:
  int previous_ = PTHREAD_CANCEL_ENABLE;
};

}  // namespace detail

// Runs the body of the exported `function`. No exception gets past it.
template <class Body>
cuseal_status guarded(const char* function, const Body& body) noexcept {
  const detail::ThreadCancellationDeferred deferred;
  try {
    body();
    return CUSEAL_OK;
  } catch (const Error& error) {
    return detail::report(function, error.status(), error.what(), error.cause());
  } catch (const std::bad_alloc&) {
    return detail::report(function, CUSEAL_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return detail::report(function, CUSEAL_INTERNAL_ERROR, error.what());
  } catch (...) {
    return detail::report(function, CUSEAL_INTERNAL_ERROR, "unknown exception");
  }
}

}  // namespace cuseal
