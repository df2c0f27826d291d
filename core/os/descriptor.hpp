// An open file, which is closed when this goes.
#pragma once

#include <unistd.h>

#include <utility>

namespace cuseal::os {

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }

  operator int() const { return number_; }

 private:
  int number_;
};

}  // namespace cuseal::os
