// What the files of the runtime share. It is in every library that has entries.
#pragma once

#include <cuseal/entry.h>
#include <cuseal/kit/export/call.hpp>
#if CUSEAL_WITH_CUDA
#include <cuseal/kit/context.hpp>
#endif

#include <pthread.h>

#include <array>
#include <cstddef>
#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

namespace cuseal::detail {

// The GPU's side, in gpu.cpp or no_gpu.cpp. Each function enters its stream's context itself.
namespace gpu_side {

// Keeps a stream's context current from `enter` on.
class Context {
 public:
  void enter(Stream stream);
  // In its place, for a call on the CPU's stream, whose function may launch kernels all the same.
  static void watch_launches();
  // Throws if a launch since either has failed. The next call would otherwise be blamed.
  void check_launches() const;
  // Those of earlier calls that nobody asked about.
  void forget_failures() const;

 private:
#if CUSEAL_WITH_CUDA
  std::optional<ContextGuard> guard_;
#endif
};

void* allocate(Stream stream, std::size_t bytes, const char* purpose);
void release(Stream stream, void* memory);
void* allocate_pinned(Stream stream, std::size_t bytes);
void release_pinned(Stream stream, void* memory);
void zero(Stream stream, void* memory, std::size_t bytes);
void copy(Stream stream, const void* source, void* destination, std::size_t bytes);
void trim(int device_id);
cuseal_stream create_stream(int device_id);
void destroy_stream(Stream stream);
int device_of(void* handle);
bool is_default(Stream stream);
bool is_captured(Stream stream);
void synchronize(Stream stream);
void synchronize_context(Stream stream);
void follow(Stream stream, Stream other);

using Dimensions = std::array<std::uint32_t, 3>;

struct Launch {
  Dimensions grid;
  Dimensions block;
  std::uint32_t shared_bytes;
};

// The stream's context must be current.
void launch(Stream stream, const void* kernel, const Launch& shape, void** arguments);
// Whether host memory is pinned or managed.
bool can_reach(const void* memory);
// Names the cause if there is no driver or no GPU.
void require_driver();
// What a function has returned as its cudaError_t.
[[noreturn]] void throw_status(int status);

// The end of some work on a GPU.
struct Mark {
  void* context = nullptr;
  std::uint64_t context_id = 0;
  void* event = nullptr;
};

// Later work on the stream waits for the mark. For the CPU or a graph, this call does the waiting.
void wait_for(Stream stream, const Mark& mark);
// Moves the mark to the end of both its own work and the stream's. A graph leaves it as it is.
void advance(Stream stream, Mark& mark);
// Waits for the mark, destroys it, and then runs `work` in its context.
void finish(const Mark& mark, void (*work)(void* closure), void* closure) noexcept;

}  // namespace gpu_side

struct Object : cuseal_object {
  const Class* type;
  void* instance;
  pthread_rwlock_t users = PTHREAD_RWLOCK_INITIALIZER;
  pthread_mutex_t mark_lock = PTHREAD_MUTEX_INITIALIZER;
  gpu_side::Mark mark{};  // Of every call so far.
};

// The objects of one call. It has each to itself if it may write it, and shares it otherwise.
class ObjectUses {
 public:
  ObjectUses() = default;
  ObjectUses(const ObjectUses&) = delete;
  ObjectUses& operator=(const ObjectUses&) = delete;
  ~ObjectUses() { unlock(); }

  void add(const Name& name, Object& object, bool is_written);
  void add_new(Object& object);
  // Takes the locks, and puts the stream behind the objects' earlier calls.
  void begin(Stream stream);
  // Puts their later calls behind the stream's work so far, and gives up the locks.
  void end(Stream stream);

 private:
  struct Use {
    Object* object;
    bool is_written;
    bool is_locked;
  };

  void unlock() noexcept;

  std::vector<Use> uses_;
};

// Blocks from malloc, which are freed together.
class Blocks {
 public:
  Blocks() = default;
  Blocks(const Blocks&) = delete;
  Blocks& operator=(const Blocks&) = delete;
  ~Blocks() {
    for (void* block : blocks_) std::free(block);
  }

  void* allocate(std::size_t count, std::size_t size);
  void disown() { blocks_.clear(); }

 private:
  std::vector<void*> blocks_;
};

class Call {
 public:
  struct TensorUse {
    Tensor tensor;
    bool is_written;
  };

  explicit Call(const cuseal_context& context);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  // The innermost on this thread, or NULL.
  static const Call* running();
  [[nodiscard]] bool is_on(cuseal_stream other) const;

  const cuseal_context context;
  const Stream stream;
  gpu_side::Context context_guard;
  const void* closure = nullptr;  // For the Body.
  bool has_entered = false;
  bool checks_launches = true;
  bool uses_default_stream = false;
  std::vector<TensorUse> tensors;
  ObjectUses objects;
  Blocks temporaries;
  Blocks callers_blocks;

 private:
  const Call* outer_;
};

// As options.sizes[2].
std::string spell(const Name& name);
[[noreturn]] void refuse_kind(const Name& name, const std::string& wanted,
                              const cuseal_value& value);
// Frees what the value holds, but for its arrays and objects.
void release_all_but_handles(cuseal_value& value);

// With calloc's checks.
void* allocate_zeroed(std::size_t count, std::size_t size);
// On the stream's device, aligned to 256 bytes.
void* allocate_buffer(Stream stream, std::size_t bytes, const char* purpose);
void release_buffer(Stream stream, void* data);

// From now on dlclose leaves the library in place, since its code frees what it has handed out.
void stay_loaded();

}  // namespace cuseal::detail
