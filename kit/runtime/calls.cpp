// One call, from its entry or its typed C function to its status.
#include "runtime.hpp"

#include <cstring>
#include <exception>

namespace cuseal::detail {
namespace {

// Only the constructors of the library's statics write this, before any call.
const Export* latest_export = nullptr;
thread_local const Call* running_call = nullptr;

// A written tensor may be the very tensor that another argument reads, and overlaps no other.
void require_no_partial_overlap(const std::vector<Call::TensorUse>& uses) {
  for (auto written = uses.rbegin(); written != uses.rend(); ++written) {
    if (!written->is_written) continue;
    for (const Call::TensorUse& other : uses) {
      if (&other == &*written) continue;
      if (other.is_written || !other.tensor.is_same_memory_as(written->tensor)) {
        written->tensor.require_apart_from(other.tensor);
      }
    }
  }
}

// A function that takes no stream launches its kernels on the default one.
void order_default_stream(Call& call) {
  if (gpu_side::is_captured(call.stream)) {
    throw Error(CUSEAL_UNSUPPORTED, "it takes no stream, so a graph cannot capture it");
  }
  gpu_side::follow(call.stream.default_of_its_device(), call.stream);
  call.uses_default_stream = true;
}

void leave(Call& call) {
  if (call.uses_default_stream) gpu_side::follow(call.stream, call.stream.default_of_its_device());
  call.objects.end(call.stream);
}

cuseal_context known_part_of(const cuseal_context& given) {
  constexpr std::size_t least = offsetof(cuseal_context, host);
  if (given.size < least) refuse("context", "must have its size set to at least ", least);
  return {sizeof given, given.stream, given.allocate, given.allocator,
          given.size < least + sizeof(void*) ? nullptr : given.host};
}

// With no GPU, Thrust throws that it is out of memory, or that a device's number is wrong.
[[noreturn]] void rethrow_with_true_cause(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const Error&) {
    throw;
  } catch (const std::exception& error) {
    if (std::strstr(error.what(), "cudaError") != nullptr) gpu_side::require_driver();
    throw;
  }
}

// `work` runs the Body. Whatever it has given is released if the call fails.
template <class Work>
void run(Call& call, cuseal_value& result, const Work& work) {
  std::exception_ptr failure;
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (...) {
      if (!failure) failure = std::current_exception();
    }
  };
  attempt(work);
  // A function that has failed may have queued part of its work.
  if (call.has_entered) {
    if (call.checks_launches) attempt([&] { call.context_guard.check_launches(); });
    attempt([&] { leave(call); });
  }
  if (!failure) return;
  release_result(&result);
  rethrow_with_true_cause(failure);
}

}  // namespace

Export::Export(const char* symbol, cuseal_entry entry) noexcept
    : symbol(symbol), entry(entry), next(latest_export) {
  latest_export = this;
}

cuseal_entry find_entry(const char* symbol) {
  for (const Export* each = latest_export; each != nullptr && symbol != nullptr;
       each = each->next) {
    if (std::strcmp(each->symbol, symbol) == 0) return each->entry;
  }
  return nullptr;
}

Call::Call(const cuseal_context& context)
    : context(context), stream(context.stream), outer_(running_call) {
  running_call = this;
}

Call::~Call() { running_call = outer_; }

const Call* Call::running() { return running_call; }

bool Call::is_on(cuseal_stream other) const {
  return other.device_type == context.stream.device_type &&
         other.device_id == context.stream.device_id && other.handle == context.stream.handle;
}

Stream enter(Call& call, bool takes_stream) {
  require_no_partial_overlap(call.tensors);
  const bool is_on_gpu = !call.stream.is_cpu();
  is_on_gpu ? call.context_guard.enter(call.stream) : gpu_side::Context::watch_launches();
  call.has_entered = true;
  call.objects.begin(call.stream);
  if (is_on_gpu && !takes_stream && !gpu_side::is_default(call.stream)) order_default_stream(call);
  return call.stream;
}

bool has_entered(const Call& call) { return call.has_entered; }

cuseal_status run_entry(const char* symbol, Body* body, std::size_t parameter_count,
                        const cuseal_context* context, const cuseal_value* arguments,
                        std::int32_t count, cuseal_value* result, const void* closure) noexcept {
  return guarded(symbol, [&] {
    not_null("result", result) = {};
    const cuseal_context known = known_part_of(not_null("context", context));
    if (static_cast<std::size_t>(count) != parameter_count) {
      refuse("count", "must be ", parameter_count, ", not ", count);
    }
    if (count > 0) not_null("arguments", arguments);
    Call call(known);
    call.closure = closure;
    run(call, *result, [&] { body(call, arguments, *result); });
  });
}

cuseal_status run_typed(const char* symbol, cuseal_stream stream,
                        void (*convert)(const void* closure, Call& call, cuseal_value& result),
                        const void* closure) noexcept {
  return guarded(symbol, [&] {
    Call call({sizeof(cuseal_context), stream, nullptr, nullptr, nullptr});
    cuseal_value result{};
    run(call, result, [&] { convert(closure, call, result); });
    release_all_but_handles(result);
    call.callers_blocks.disown();
  });
}

}  // namespace cuseal::detail
