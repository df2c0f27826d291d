// The one branch between the back ends.
#pragma once

#include "cpu/stream.hpp"

#include <cuseal/kit/error.hpp>
#include <cuseal/kit/stream.hpp>
#if CUSEAL_WITH_CUDA
#include <cuseal/kit/context.hpp>
#endif

#include <optional>
#include <type_traits>

namespace cuseal::engine {

// A build without CUDA never calls `work`, so nothing in it is linked.
template <class Work>
std::invoke_result_t<Work> with_cuda([[maybe_unused]] const Work& work) {
#if CUSEAL_WITH_CUDA
  return work();
#else
  throw Error(cause::built_without_cuda, "this build has the CPU back end alone");
#endif
}

template <class Work>
std::invoke_result_t<Work> in_context_of([[maybe_unused]] Stream stream, const Work& work) {
#if CUSEAL_WITH_CUDA
  const ContextGuard guard(stream);
#endif
  return with_cuda(work);
}

// For a call to which having no GPU is no failure, and which so leaves the last error alone.
template <class Work>
std::optional<std::invoke_result_t<Work>> if_any_gpu(const Work& work) noexcept {
  const detail::ThreadCancellationDeferred deferred;
  try {
    return with_cuda(work);
  } catch (...) {
    return std::nullopt;
  }
}

inline const cpu::Stream& cpu_stream_of(Stream stream) {
  static constinit const cpu::Stream default_stream;
  const auto* own = static_cast<const cpu::Stream*>(stream.handle());
  return own == nullptr ? default_stream : *own;
}

}  // namespace cuseal::engine
