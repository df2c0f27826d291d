// A point in a stream's order, on either back end. It is recorded once, so threads can share it.
#pragma once

#include <cuseal/kit/stream.hpp>

#include <chrono>

struct CUevent_st;

namespace cuseal::engine {

class Event {
 public:
  explicit Event(Stream stream);
  ~Event();
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;

  void hold_back(Stream stream) const;
  void synchronize() const;
  [[nodiscard]] bool has_happened() const;
  [[nodiscard]] double seconds_since(const Event& start) const;

 private:
  cuseal_device device_;
  CUevent_st* on_gpu_ = nullptr;
  std::chrono::steady_clock::time_point on_cpu_ = std::chrono::steady_clock::now();
};

}  // namespace cuseal::engine
