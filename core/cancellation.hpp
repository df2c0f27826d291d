// The flag that long work looks at between its steps.
#pragma once

#include <cuseal/kit/error.hpp>

#include <atomic>

namespace cuseal {

class Cancellation {
 public:
  void request() { requested_.store(true, std::memory_order_relaxed); }

  void throw_if_requested() const {
    if (requested_.load(std::memory_order_relaxed)) {
      throw Error(CUSEAL_CANCELLED, "`stream` was cancelled");
    }
  }

 private:
  std::atomic<bool> requested_ = false;
};

}  // namespace cuseal
