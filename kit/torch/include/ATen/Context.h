// The caller's settings.
#pragma once

#include <c10/core/DeviceGuard.h>

namespace c10 {

struct GradMode {
  static bool is_enabled();
};

// Until it is destroyed, results are taken to want no gradients.
class NoGradGuard {
 public:
  NoGradGuard();
  NoGradGuard(const NoGradGuard&) = delete;
  NoGradGuard& operator=(const NoGradGuard&) = delete;
  ~NoGradGuard();
};

// Nothing is recorded here, so turning that on does nothing.
class AutoGradMode {
 public:
  explicit AutoGradMode(bool is_on) {
    if (!is_on) guard_.emplace();
  }

 private:
  std::optional<NoGradGuard> guard_;
};

}  // namespace c10

namespace at {

inline bool hasCUDA() { return c10::cuda::device_count() > 0; }

struct Context {
  static bool deterministicAlgorithms();
  // Throws if the caller has asked for those, or warns if it has asked only for that.
  static void alertNotDeterministic(std::string_view what);
  static bool hasCUDA() { return at::hasCUDA(); }
};

inline Context& globalContext() {
  static Context context;
  return context;
}

}  // namespace at
