// The running call, and what an extension asks of its caller.
#include "frame.hpp"

#include <ATen/Context.h>

#include <cstdio>
#include <ranges>

namespace cuseal::pytorch {
namespace {

thread_local Frame* running_frame = nullptr;
thread_local int no_grad_guards = 0;

std::int64_t subject_of(cuseal_device device) {
  return device.device_type == CUSEAL_CUDA ? device.device_id : -1;
}

void* callers_stream(int device_id) {
  if (running_frame == nullptr) return nullptr;
  const Stream stream = running_frame->call.stream;
  if (!stream.is_cpu() && stream.device_id() == device_id) return stream.handle();
  const std::int64_t handle = ask(CUSEAL_ASK_CURRENT_STREAM, device_id);
  return reinterpret_cast<void*>(handle);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

Frame::Frame(detail::Call& call, Ownership ownership)
    : call(call),
      host(call.context.host),
      ownership(ownership),
      outer_(std::exchange(running_frame, this)) {}

// The extension may have stored an argument, or a view of one.
Frame::~Frame() {
  temporaries.clear();
  for (const auto& [name, tensor] : tensors) {
    if (tensor.use_count() > 1 || tensor.state().memory.use_count() > 1)
      keep(static_cast<Storage&>(*tensor.state().memory));
  }
  running_frame = outer_;
}

Frame* Frame::running() { return running_frame; }

bool Frame::keep(Storage& storage) const {
  if (storage.array == nullptr && storage.argument != 0 && host != nullptr)
    storage.array.reset(host->keep(host, storage.argument));
  return storage.may_move = storage.array != nullptr;
}

void Frame::keep_all() const {
  for (const TensorArgument& each : tensors) keep(storage_of(each.tensor));
}

cuseal_host* running_host() { return running_frame == nullptr ? nullptr : running_frame->host; }

std::int64_t ask(int question, std::int64_t subject) {
  cuseal_host* host = running_host();
  return host == nullptr ? 0 : host->ask(host, question, subject);
}

void check_host(cuseal_status status) {
  if (status != CUSEAL_OK) throw Error(status, "the caller's framework has refused");
}

bool allow_threads(bool are_allowed) {
  cuseal_host* host = running_host();
  return host != nullptr && host->allow_threads(host, are_allowed ? 1 : 0) != 0;
}

Stream current_stream(Device device) {
  if (!device.is_cuda()) return Stream::on_cpu();
  if (running_frame != nullptr) {
    for (const Stream stream : std::views::reverse(running_frame->streams)) {
      if (stream.device_id() == device.index()) return stream;
    }
  }
  return Stream({CUSEAL_CUDA, device.index(), callers_stream(device.index())});
}

void set_current_stream(Stream stream) {
  TORCH_CHECK(running_frame != nullptr, "only the thread of a call can set the current stream");
  std::erase_if(running_frame->streams,
                [&](Stream each) { return each.device_id() == stream.device_id(); });
  if (stream.handle() != callers_stream(stream.device_id()))
    running_frame->streams.push_back(stream);
}

OwnedArray allocate_from_host(const cuseal_tensor& like) {
  const std::int64_t device = subject_of(like.device);
  if (ask(CUSEAL_ASK_HOLDS_ARRAYS, device) == 0 ||
      std::ranges::count(running_frame->streams, device, &Stream::device_id) > 0)
    return nullptr;
  const cuseal_context& context = running_frame->call.context;
  cuseal_array* array = nullptr;
  check_host(context.allocate(context.allocator, &like, &array));
  return OwnedArray(array);
}

void warn_of_lost_gradient() {
  TORCH_WARN(
      "this extension has used a method of a tensor that requires gradients, such as clone() or "
      "add(), and cuseal does not record those: call it from a torch.autograd.Function");
}

}  // namespace cuseal::pytorch

namespace c10 {

void detail::warn(const std::string& message) {
  if (cuseal_host* host = cuseal::pytorch::running_host())
    return host->report(host, "UserWarning", message.c_str());
  (void)std::fprintf(stderr, "Warning: %s\n", message.c_str());
}

ScalarType get_default_dtype_as_scalartype() {
  const std::int64_t known = cuseal::pytorch::ask(CUSEAL_ASK_DEFAULT_DTYPE);
  return known == 0 ? kFloat
                    : cuseal::pytorch::from_dlpack({static_cast<std::uint8_t>(known >> 8),
                                                    static_cast<std::uint8_t>(known), 1});
}

bool GradMode::is_enabled() {
  return cuseal::pytorch::no_grad_guards == 0 &&
         cuseal::pytorch::ask(CUSEAL_ASK_RECORDS_GRADIENTS) != 0;
}

NoGradGuard::NoGradGuard() { ++cuseal::pytorch::no_grad_guards; }
NoGradGuard::~NoGradGuard() { --cuseal::pytorch::no_grad_guards; }

}  // namespace c10

bool at::Context::deterministicAlgorithms() {
  return cuseal::pytorch::ask(CUSEAL_ASK_DETERMINISM) != 0;
}

void at::Context::alertNotDeterministic(std::string_view what) {
  const std::int64_t level = cuseal::pytorch::ask(CUSEAL_ASK_DETERMINISM);
  const std::string complaint =
      str(what, " does not have a deterministic implementation, but one was asked for");
  TORCH_CHECK(level < 2, complaint);
  if (level == 1) TORCH_WARN(complaint);
}
