// State that threads share, on Pythons with a GIL and without.
//
// No static local may call Python to initialise itself. A thread that waits for its guard keeps the
// GIL, or holds up the garbage collector, and so may stop the thread that it waits for. Once and
// Registry wait for nothing: two threads may each make a value, and the first is kept.
#pragma once

#include <Python.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <tuple>

namespace cuseal::caller {

// A value that is made at first use, and never destroyed.
template <class Value>
class Once {
 public:
  template <class Make>
  const Value& get(const Make& make) {
    const Value* known = value_.load(std::memory_order_acquire);
    return known != nullptr ? *known : keep_first(make);
  }

 private:
  template <class Make>
  [[gnu::noinline]] const Value& keep_first(const Make& make) {
    std::unique_ptr<const Value> made(new Value(make()));
    const Value* first = nullptr;
    return value_.compare_exchange_strong(first, made.get()) ? *made.release() : *first;
  }

  std::atomic<const Value*> value_ = nullptr;
};

// A hash table whose entries are never changed, moved or destroyed, so it needs no lock.
template <class Value, class... Keys>
class Registry {
 public:
  // NULL if there is none.
  [[nodiscard]] const Value* find(Keys... keys) const {
    return find_from(buckets_[bucket_of(keys...)].load(std::memory_order_acquire), keys...);
  }

  // Returns the earlier value, if these keys have one.
  const Value& add(Keys... keys, Value value) {
    auto& bucket = buckets_[bucket_of(keys...)];
    std::unique_ptr<Entry> entry(new Entry{{keys...}, std::move(value), bucket.load()});
    do {
      if (const Value* earlier = find_from(entry->next, keys...)) return *earlier;
    } while (!bucket.compare_exchange_weak(entry->next, entry.get()));
    return entry.release()->value;
  }

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (const auto& bucket : buckets_) {
      for (const Entry* entry = bucket.load(); entry != nullptr; entry = entry->next)
        visit(entry->value);
    }
  }

 private:
  struct Entry {
    std::tuple<Keys...> keys;
    Value value;
    const Entry* next;
  };

  static constexpr int bucket_bits = 6;

  static std::size_t bucket_of(Keys... keys) {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    std::uint64_t hash = 0;
    ((hash = (hash + std::hash<Keys>()(keys)) * golden_ratio), ...);
    return hash >> (64 - bucket_bits);
  }

  static const Value* find_from(const Entry* entry, Keys... keys) {
    while (entry != nullptr && entry->keys != std::tuple(keys...)) entry = entry->next;
    return entry == nullptr ? nullptr : &entry->value;
  }

  std::array<std::atomic<const Entry*>, 1 << bucket_bits> buckets_{};
};

#ifdef Py_GIL_DISABLED

// For a few steps that would have the GIL, and that call no Python.
using MutexIfNoGil = std::mutex;

// A GIL for one object: it is given up whenever the thread would give that up. NULL locks nothing.
class CriticalSection {
 public:
  explicit CriticalSection(PyObject* object) : is_entered_(object != nullptr) {
    if (is_entered_) PyCriticalSection_Begin(&section_, object);
  }
  ~CriticalSection() {
    if (is_entered_) PyCriticalSection_End(&section_);
  }
  CriticalSection(const CriticalSection&) = delete;
  CriticalSection& operator=(const CriticalSection&) = delete;

 private:
  bool is_entered_;
  PyCriticalSection section_;
};

#else

struct MutexIfNoGil {
  void lock() {}
  void unlock() {}
};

struct [[maybe_unused]] CriticalSection {
  explicit CriticalSection(PyObject* /*object*/) {}
};

#endif

}  // namespace cuseal::caller
