// What the handle of a CPU stream points to.
#pragma once

#include "core/cancellation.hpp"
#include "core/os/threads.hpp"

namespace cuseal::cpu {

struct Stream {
  int thread_limit = 0;  // 0 for every available processor.
  Cancellation cancellation;

  [[nodiscard]] int threads() const {
    return thread_limit > 0 ? thread_limit : os::available_processors();
  }
};

}  // namespace cuseal::cpu
