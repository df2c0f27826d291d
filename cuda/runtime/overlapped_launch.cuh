// A launch whose start overlaps the end of the kernel before it, on Hopper and later. That gap is a
// large part of a short kernel's time.
#pragma once

#include <cuseal/kit/capture.hpp>
#include <cuseal/kit/context.hpp>
#include <cuseal/kit/stream.hpp>

#include <array>
#include <cstdint>

namespace cuseal::cuda {

// A kernel that is launched here must call this before it touches memory.
__device__ inline void follow_earlier_kernels() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

struct Grid {
  Grid(std::int64_t blocks, dim3 threads, std::size_t shared_bytes = 0)
      : blocks(blocks), threads(threads), shared_bytes(shared_bytes) {}

  unsigned blocks;
  dim3 threads;
  unsigned shared_bytes;
};

template <auto Kernel, class = decltype(Kernel)>
struct Launcher;

template <auto Kernel, class... Parameters>
struct Launcher<Kernel, void (*)(Parameters...)> {
  void operator()(Stream stream, const Grid& grid, Parameters... parameters) const {
    std::array<void*, sizeof...(Parameters)> addresses{static_cast<void*>(&parameters)...};
    const Loaded& loaded = in_current_context();
    CUlaunchAttribute overlap{};
    overlap.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
    overlap.value.programmaticStreamSerializationAllowed = 1;
    // Drivers before CUDA 12.3 cannot capture it.
    const bool overlaps = loaded.follows && !is_capturing(stream);
    const CUlaunchConfig config{
        grid.blocks,       1,      1,        grid.threads.x,    grid.threads.y, 1,
        grid.shared_bytes, stream, &overlap, overlaps ? 1U : 0U};
    check(cuLaunchKernelEx(&config, loaded.function, addresses.data(), nullptr),
          "launching a kernel");
  }

 private:
  struct Loaded {
    unsigned long long context;  // One above its id.
    CUfunction function;
    bool follows;  // It does not where a new GPU runs the PTX of an old one.
  };

  // The runtime would look it up at every launch, which takes a third of a microsecond.
  static const Loaded& in_current_context() {
    static thread_local Loaded latest;
    unsigned long long context = 0;
    check(cuCtxGetId(nullptr, &context), "identifying the context");
    if (latest.context == ++context) return latest;
    CUfunction function = nullptr;
    int architecture = 0;
    check(cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(Kernel)),
          "loading a kernel");
    check(cuFuncGetAttribute(&architecture, CU_FUNC_ATTRIBUTE_PTX_VERSION, function),
          "loading a kernel");
    return latest = {context, function, architecture >= 90};
  }
};

// launch<kernel>(stream, Grid(blocks, threads), arguments...)
template <auto Kernel>
inline constexpr Launcher<Kernel> launch;

}  // namespace cuseal::cuda
