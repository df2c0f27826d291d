// Streams, their order, and long calls that Ctrl-C can stop.
#pragma once

#include "module.hpp"

#include <cuseal/entry.h>

#include <atomic>
#include <functional>
#include <memory>
#include <optional>

namespace cuseal::caller {

class Stream {
 public:
  enum class Use : std::uint8_t {
    borrowed,  // Someone else's.
    one_call,  // Ours, for a call that waits for its work.
    queue,     // A cuseal.Stream, on which calls only enqueue.
  };

  static std::shared_ptr<Stream> on_cpu(int threads, Use use = Use::one_call);
  static std::shared_ptr<Stream> on_gpu(int device_id, Use use = Use::one_call);
  static std::shared_ptr<Stream> borrow(cuseal_stream raw);

  Stream(cuseal_stream raw, Use use)
      : device_{raw.device_type, raw.device_id}, handle_(raw.handle), use_(use) {}
  ~Stream();
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  [[nodiscard]] cuseal_stream raw() const {
    return {device_.device_type, device_.device_id, handle_};
  }
  [[nodiscard]] cuseal_device device() const { return device_; }
  [[nodiscard]] Use use() const { return use_; }
  [[nodiscard]] bool is_cpu() const { return device_.device_type == CUSEAL_CPU; }

  // Swaps a borrowed stream, which its owner may destroy, for a new one on its GPU.
  void make_own() noexcept;
  [[nodiscard]] bool was_swapped() const { return was_swapped_; }

  // A ticket stands for the work so far.
  std::uint64_t ticket() { return ++tickets_; }
  [[nodiscard]] bool has_finished(std::uint64_t ticket) const { return ticket <= finished_; }
  void synchronize();  // It needs the GIL.

  // Makes the call and waits for its work, without the GIL. A signal whose handler raises cancels
  // the stream.
  void run_interruptibly(const std::function<void()>& call) const;

 private:
  cuseal_device device_;
  std::atomic<void*> handle_;
  std::atomic<Use> use_;
  std::atomic<bool> was_swapped_ = false;
  std::atomic<std::uint64_t> tickets_ = 0;
  std::atomic<std::uint64_t> finished_ = 0;
};

using StreamBox = Box<std::shared_ptr<Stream>>;

inline constexpr cuseal_stream default_cpu_stream{CUSEAL_CPU, 0, nullptr};

// What a caller gave as `stream=`, for arrays on `gpu` or else on the host. Throws a Refusal.
cuseal_stream foreign_stream(PyObject* given, std::optional<int> gpu);

bool is_same(cuseal_stream first, cuseal_stream second);
bool is_capturing(cuseal_stream stream);

// Later work on `second` waits for the work so far on `first`.
void order(cuseal_stream first, cuseal_stream second);

inline Object optional_integer(std::optional<int> number) {
  return number ? integer(*number) : Object(Py_None);
}
inline std::optional<int> to_optional_integer(PyObject* object) {
  return object == Py_None ? std::nullopt : std::optional<int>(to_integer(object));
}

}  // namespace cuseal::caller
