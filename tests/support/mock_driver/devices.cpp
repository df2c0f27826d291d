// The GPUs and their contexts.
#include "model.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <list>

namespace mock {
namespace {

// A destroyed context stays here with no references. Its handle is refused, until it is reused.
struct Contexts {
  std::array<CUctx_st, 2> primary;
  std::list<CUctx_st> created;
  std::uint64_t last_id = 0;
};

// Trivial, because calls still come after a thread's destructors have run.
struct ContextStack {
  std::array<CUcontext, 64> contexts;
  std::size_t depth;

  [[nodiscard]] CUcontext top() const { return depth == 0 ? nullptr : contexts.at(depth - 1); }
  void push(CUcontext context) { contexts.at(depth++) = context; }
};

thread_local ContextStack stack{};

int architecture(CUdevice device) { return setting(device == 0 ? "MOCK_GPU0" : "MOCK_GPU1"); }

int device_count() { return (architecture(0) == 0 ? 0 : 1) + (architecture(1) == 0 ? 0 : 1); }

CUdevice existing(CUdevice device) {
  require(device >= 0 && device < device_count(), CUDA_ERROR_INVALID_DEVICE);
  return device;
}

bool is_held_by_another_process(CUdevice device) {
  return setting(device == 0 ? "MOCK_EXCLUSIVE0" : "MOCK_EXCLUSIVE1") != 0;
}

int attribute_of(CUdevice device, int attribute) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
      return 32;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
      return 40;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
      return architecture(device) / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
      return architecture(device) % 10;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
      return (architecture(device) < 90 ? 64 : 227) << 10;  // As on Turing, or on Hopper.
    case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED:
      return setting("MOCK_NO_POOLS") == 0 ? 1 : 0;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_MODE:
      return is_held_by_another_process(device) ? CU_COMPUTEMODE_EXCLUSIVE_PROCESS
                                                : CU_COMPUTEMODE_DEFAULT;
    default:
      fail(CUDA_ERROR_INVALID_VALUE);
  }
}

CUcontext retain(CUctx_st& context, CUdevice device) {
  require(!is_held_by_another_process(device), CUDA_ERROR_DEVICE_UNAVAILABLE);
  context.device = device;
  if (context.references++ == 0) context.id = ++global<Contexts>().last_id;
  return &context;
}

void release(CUctx_st& context) {
  require(context.references > 0, CUDA_ERROR_INVALID_CONTEXT);
  if (--context.references > 0) return;
  wait_for(context);
  free_memory_of(context);
  counter("events") -= static_cast<std::int64_t>(context.events.size());
  context.events.clear();
  context.id = 0;
}

CUctx_st& primary_context(CUdevice device) { return global<Contexts>().primary[existing(device)]; }

}  // namespace

CUctx_st& current_context() {
  require(stack.top() != nullptr, CUDA_ERROR_INVALID_CONTEXT);
  require(stack.top()->references > 0, CUDA_ERROR_CONTEXT_IS_DESTROYED);
  return *stack.top();
}

std::size_t total_memory(CUdevice device) {
  return setting("MOCK_MEMORY", std::int64_t{existing(device) + 1} << 33);
}

extern "C" {

CUresult cuDeviceGetCount(int* count) {
  return call([&] { *count = device_count(); });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return call([&] { *device = existing(ordinal); });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  // A caller may pass any number, and one outside the enumeration must not be read as one of it.
  int number = 0;
  std::memcpy(&number, &attribute, sizeof number);
  return call([&] { *value = attribute_of(existing(device), number); });
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  return call([&] { (void)std::snprintf(name, length, "Mock GPU %d", existing(device)); });
}

CUresult cuDeviceGetPCIBusId(char* id, int length, CUdevice device) {
  return call([&] { (void)std::snprintf(id, length, "0000:A%d:00.0", existing(device)); });
}

CUresult cuDeviceGetByPCIBusId(CUdevice* device, const char* id) {
  return call([&] { *device = existing(id[std::strlen("0000:A")] - '0'); });
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) {
  return call([&] { std::memset(uuid, 0xa0 + existing(device), sizeof *uuid); });
}

CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice device) {
  return call([&] { *bytes = total_memory(device); });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return call([&] { *context = retain(primary_context(device), device); });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return call([&] { release(primary_context(device)); });
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
  return call([&] {
    *flags = 0;
    *active = primary_context(device).references > 0 ? 1 : 0;
  });
}

#if CUDA_VERSION >= 13000
CUresult cuCtxCreate(CUcontext* context, CUctxCreateParams*, unsigned /*flags*/, CUdevice device) {
#else
CUresult cuCtxCreate(CUcontext* context, unsigned /*flags*/, CUdevice device) {
#endif
  return call([&] {
    std::list<CUctx_st>& created = global<Contexts>().created;
    const auto unused = std::ranges::find(created, 0, &CUctx_st::references);
    *context = retain(unused == created.end() ? created.emplace_back() : *unused, existing(device));
    stack.push(*context);
  });
}

CUresult cuCtxDestroy(CUcontext context) {
  return call([&] {
    release(*context);
    if (stack.top() == context) --stack.depth;
  });
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  return call([&] { *context = stack.top(); });
}

CUresult cuCtxSetCurrent(CUcontext context) {
  return call([&] {
    if (stack.depth > 0) --stack.depth;
    if (context != nullptr) stack.push(context);
  });
}

CUresult cuCtxPushCurrent(CUcontext context) {
  return call([&] {
    require(context != nullptr, CUDA_ERROR_INVALID_CONTEXT);
    stack.push(context);
  });
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  return call([&] {
    require(stack.depth > 0, CUDA_ERROR_INVALID_CONTEXT);
    if (context != nullptr) *context = stack.top();
    --stack.depth;
  });
}

CUresult cuCtxGetId(CUcontext context, unsigned long long* id) {
  return call([&] { *id = (context == nullptr ? current_context() : *context).id; });
}

CUresult cuCtxGetDevice(CUdevice* device) {
  return call([&] { *device = current_context().device; });
}

CUresult cuCtxSynchronize() {
  return call([&] {
    refuse_if_capturing(current_context());
    wait_for(current_context());
  });
}
}

}  // namespace mock
