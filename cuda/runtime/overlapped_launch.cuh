// A launch whose start overlaps the end of the kernel before it, on Hopper and later. That gap is a
// large part of a short kernel's time.
#pragma once

#include <cuseal/kit/capture.hpp>
#include <cuseal/kit/context.hpp>
#include <cuseal/kit/stream.hpp>

#include <array>
#include <atomic>
#include <type_traits>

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
    std::array<void*, sizeof...(Parameters)> addresses{&parameters...};
    CUlaunchAttribute overlap{};
    overlap.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
    overlap.value.programmaticStreamSerializationAllowed = 1;
    // Drivers before CUDA 12.3 cannot capture it.
    const bool overlaps = waits_by_itself(stream.device_id()) && !is_capturing(stream);
    const CUlaunchConfig config{
        grid.blocks,       1,      1,        grid.threads.x,    grid.threads.y, 1,
        grid.shared_bytes, stream, &overlap, overlaps ? 1U : 0U};
    check(cuLaunchKernelEx(&config, function(), addresses.data(), nullptr), "launching a kernel");
  }

 private:
  // The runtime would look it up at every launch, which takes a third of a microsecond.
  static CUfunction function() {
#if CUDART_VERSION >= 12010
    static std::atomic<cudaKernel_t> known;  // It serves every context.
    cudaKernel_t kernel = known.load();
    if (kernel == nullptr) {
      check(cudaGetKernel(&kernel, reinterpret_cast<const void*>(Kernel)), "loading a kernel");
      known = kernel;
    }
    return reinterpret_cast<CUfunction>(kernel);
#else
    CUfunction function = nullptr;
    check(cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(Kernel)),
          "loading a kernel");
    return function;
#endif
  }

  // It does not where a new GPU runs the PTX of an old one.
  static bool waits_by_itself(int device_id) {
    static std::array<std::atomic<std::uint8_t>, most_gpus> architectures;
    std::atomic<std::uint8_t>& known = architectures.at(device_id);
    if (known.load(std::memory_order_relaxed) == 0) {
      cudaFuncAttributes attributes{};
      check(cudaFuncGetAttributes(&attributes, reinterpret_cast<const void*>(Kernel)),
            "loading a kernel");
      known = attributes.ptxVersion;
    }
    return known.load(std::memory_order_relaxed) >= 90;
  }
};

// launch<kernel>(stream, Grid(blocks, threads), arguments...)
template <auto Kernel>
inline constexpr Launcher<Kernel> launch;

}  // namespace cuseal::cuda
