// Memory that a thread reuses from one group of lines to the next.
#pragma once

#include "core/os/memory.hpp"

#include <cstddef>

namespace cuseal::cpu {

class Scratch {
 public:
  // What it held before may be lost.
  template <class Item>
  Item* holding(std::size_t count) {
    if (count * sizeof(Item) > bytes_) {
      memory_.reset();
      memory_ = os::allocate(count * sizeof(Item), "sorting");
      bytes_ = count * sizeof(Item);
    }
    return static_cast<Item*>(memory_.get());
  }

 private:
  std::size_t bytes_ = 0;
  os::Memory memory_;
};

}  // namespace cuseal::cpu
