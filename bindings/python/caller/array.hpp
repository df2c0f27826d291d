// The memory of a cuseal.Array: contiguous, on the host or on a GPU. array.py has its methods.
#pragma once

#include "stream.hpp"

#include <cuseal/entry.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

namespace cuseal::caller {

class Array {
 public:
  using Shape = std::vector<std::int64_t>;

  // Uninitialised, on the stream's device, for work that comes later on it; or if pinned, on the
  // host. It needs no GIL.
  Array(const std::shared_ptr<Stream>& stream, Shape shape, cuseal_dtype dtype,
        bool is_pinned = false);

  [[nodiscard]] std::int64_t size() const;
  [[nodiscard]] bool is_pinned() const { return memory_->is_pinned; }
  [[nodiscard]] bool is_on_host() const { return is_pinned() || memory_->stream->is_cpu(); }

  // Points into this object.
  [[nodiscard]] cuseal_tensor tensor() const;
  // The same memory, from `offset` elements on.
  [[nodiscard]] Array view(std::int64_t offset, Shape shape) const;
  [[nodiscard]] Array copied(bool to_host) const;
  [[nodiscard]] Object to_python() const;

  // A call has left work with it on a cuseal.Stream.
  void mark_queued_on(const std::shared_ptr<Stream>& stream) const;
  // Blocks until all such work is done.
  void finish_queued() const;
  // From now on, streams that we know nothing of may be using the memory.
  void mark_shared() const { memory_->is_shared = true; }

  // In a cuseal_array or DLPack's older struct, whose release needs no Python and suits any thread.
  template <class Managed>
  [[nodiscard]] Managed* exported(Managed managed) const;
  // NULL unless `exported` made it.
  static const Array* behind(const cuseal_array& managed);

 private:
  struct Memory {
    Memory(std::shared_ptr<Stream> home, bool pinned)
        : stream(std::move(home)), is_pinned(pinned) {}
    ~Memory();

    std::shared_ptr<Stream> stream;
    bool is_pinned;
    void* data = nullptr;
    std::uint64_t bytes = 0;
    std::atomic<bool> is_shared = false;
    std::atomic<bool> is_pythons = false;  // Or else a library's.
    struct Queued {
      std::shared_ptr<Stream> stream;
      std::uint64_t ticket;
    };
    std::vector<Queued> queues;
    MutexIfNoGil queues_mutex;
  };

  template <class Managed>
  struct Export;

  void lay_out(Shape shape);
  // One on which it may still have work, or NULL.
  [[nodiscard]] std::shared_ptr<Stream> unfinished_queue() const;

  std::shared_ptr<Memory> memory_;
  std::int64_t offset_ = 0;
  cuseal_dtype dtype_;
  Shape shape_;
  Shape strides_;
};

using ArrayBox = Box<Array>;

template <class Managed>
struct Array::Export {
  Array array;
  Managed managed;

  static void release(Managed* self) { delete static_cast<Export*>(self->owner); }
};

template <class Managed>
Managed* Array::exported(Managed managed) const {
  auto* made = new Export<Managed>{*this, managed};
  made->managed.tensor = made->array.tensor();
  made->managed.owner = made;
  made->managed.release = Export<Managed>::release;
  return &made->managed;
}

}  // namespace cuseal::caller
