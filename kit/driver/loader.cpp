// The one loader of NVIDIA's driver. It needs libc alone, so that it adds little to a library.
#include <dlfcn.h>
#include <driver_types.h>

#include <cstring>

// What each stub keeps.
struct DriverSlot {
  void* target;
  const char* name;
};

namespace {

void* driver() {
  static void* loaded = nullptr;
  void* handle = __atomic_load_n(&loaded, __ATOMIC_ACQUIRE);
  if (handle == nullptr) {
    handle = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (handle != nullptr) __atomic_store_n(&loaded, handle, __ATOMIC_RELEASE);
  }
  return handle;
}

// The driver numbers these two errors as the runtime does.
int no_driver() { return cudaErrorNoDevice; }
int not_in_this_driver() { return cudaErrorCallRequiresNewerDriver; }

// Callers print this string without looking at the result.
int describe_no_driver(int /*error*/, const char** description) {
  if (description != nullptr) *description = "NVIDIA's driver (libcuda.so.1) did not load";
  return cudaSuccess;
}

}  // namespace

extern "C" {

[[gnu::visibility("hidden")]] const char* sealed_driver_load() {
  return driver() == nullptr ? dlerror() : nullptr;
}

// Returns where a stub's call goes. Only a real function is remembered in the slot.
[[gnu::visibility("hidden")]] void* sealed_driver_bind(DriverSlot* slot) {
  void* handle = driver();
  if (handle == nullptr) {
    return std::strstr(slot->name, "cuGetError") != nullptr
               ? reinterpret_cast<void*>(describe_no_driver)
               : reinterpret_cast<void*>(no_driver);
  }
  void* function = dlsym(handle, slot->name);
  if (function == nullptr) return reinterpret_cast<void*>(not_in_this_driver);
  __atomic_store_n(&slot->target, function, __ATOMIC_RELEASE);
  return function;
}
}
