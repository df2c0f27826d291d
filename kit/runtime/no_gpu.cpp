// In place of gpu.cpp, for a library that is built without CUDA.
#include "runtime.hpp"

#include <cuseal/kit/export/plain_function.hpp>

namespace cuseal::detail::gpu_side {
namespace {

[[noreturn]] void refuse_gpu() {
  throw Error(cause::built_without_cuda, "this build has the CPU back end alone");
}

}  // namespace

// NOLINTBEGIN(readability-convert-member-functions-to-static)
void Context::enter(Stream) { refuse_gpu(); }
void Context::watch_launches() {}
void Context::check_launches() const {}
void Context::forget_failures() const {}
// NOLINTEND(readability-convert-member-functions-to-static)
void* allocate(Stream, std::size_t, const char*) { refuse_gpu(); }
void release(Stream, void*) { refuse_gpu(); }
void* allocate_pinned(Stream, std::size_t) { refuse_gpu(); }
void release_pinned(Stream, void*) { refuse_gpu(); }
void zero(Stream, void*, std::size_t) { refuse_gpu(); }
void copy(Stream, const void*, void*, std::size_t) { refuse_gpu(); }
void trim(int) {}
cuseal_stream create_stream(int) { refuse_gpu(); }
void destroy_stream(Stream) { refuse_gpu(); }
int device_of(void*) { refuse_gpu(); }
bool is_default(Stream) { refuse_gpu(); }
bool is_captured(Stream) { refuse_gpu(); }
void synchronize(Stream) { refuse_gpu(); }
void synchronize_context(Stream) { refuse_gpu(); }
void follow(Stream, Stream) { refuse_gpu(); }
void launch(Stream, const void*, const Launch&, void**) { refuse_gpu(); }
void note_launch() noexcept {}
bool can_reach(const void*) { return false; }
void require_driver() {}
void throw_status(int) { refuse_gpu(); }
void wait_for(Stream, const Mark&) {}
void advance(Stream, Mark&) {}
void finish(const Mark&, void (*work)(void* closure), void* closure) noexcept { work(closure); }

}  // namespace cuseal::detail::gpu_side
