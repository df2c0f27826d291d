#include "stream.hpp"

#include "framework.hpp"

#include <array>
#include <chrono>
#include <future>

namespace cuseal::caller {
namespace {

constexpr std::uintptr_t last_default_stream = 2;

void* handle_of(PyObject* given) {
  Object handle = given;
  if (has(given, "__cuda_stream__")) {
    handle = item(call_method(given, "__cuda_stream__"), 1);
  } else if (!PyLong_Check(given)) {
    handle = attribute_or_none(given, has(given, "cuda_stream") ? "cuda_stream" : "ptr");
  }
  if (!PyLong_CheckExact(handle.get())) refuse_type("a CUDA stream or its handle", given);
  // Anything but a default stream is a pointer, which the driver follows.
  const std::int64_t number = to_integer(handle);
  if (number < 0 || (number > static_cast<std::int64_t>(last_default_stream) && number < 1 << 16)) {
    throw Refusal{"is not the handle of a CUDA stream"};
  }
  return to_address(handle);
}

// Of a stream of PyTorch or CuPy. CuPy's default streams say -1.
std::optional<int> gpu_named_by(PyObject* given) {
  const Object named =
      attribute_or_none(given, has(given, "device_index") ? "device_index" : "device_id");
  if (!PyLong_Check(named.get()) || to_integer(named) < 0) return std::nullopt;
  return to_integer(named);
}

Object boxed(std::shared_ptr<Stream> stream) {
  return StreamBox::make(StreamBox::type, std::move(stream));
}

// Of a class that derives from ours, it is a queue.
Object new_stream(PyObject* /*module*/, PyObject* type, PyObject* gpu, PyObject* threads) {
  const Stream::Use use = type == StreamBox::type ? Stream::Use::one_call : Stream::Use::queue;
  const std::optional<int> device_id = to_optional_integer(gpu);
  if (!device_id) return StreamBox::make(type, Stream::on_cpu(to_integer(threads), use));
  return StreamBox::make(type, [&] {
    const WithoutGil unlocked;
    return Stream::on_gpu(*device_id, use);
  }());
}

Object borrowed_stream(PyObject* /*module*/, PyObject* function, PyObject* given, PyObject* gpu) {
  if (StreamBox::is(given)) return boxed(StreamBox::of(given));
  return boxed(Stream::borrow(for_argument(to_string(function), "stream", [&] {
    return foreign_stream(given, to_optional_integer(gpu));
  })));
}

Object current_stream_for(PyObject* /*module*/, PyObject* array, PyObject* gpu) {
  const int device_id = to_integer(gpu);
  const Framework* framework = Framework::of(array);
  const auto handle = framework == nullptr ? std::nullopt : framework->current_stream(device_id);
  return handle ? boxed(Stream::borrow({CUSEAL_CUDA, device_id, *handle})) : Object(Py_None);
}

cuseal_stream raw_of(PyObject* stream) {
  if (!StreamBox::is(stream)) throw Misuse(PyExc_TypeError, "that is not a stream of cuseal's");
  return StreamBox::of(stream)->raw();
}

Object stream_as_tuple(PyObject* self) {
  const auto [type, id, handle] = raw_of(self);
  return tuple(integer(type), integer(id), address(handle));
}

Object stream_gpu(PyObject* self) {
  return raw_of(self).device_type == CUSEAL_CPU ? Object(Py_None) : integer(raw_of(self).device_id);
}

Object stream_is_capturing(PyObject* self) {
  return boolean(raw_of(self).device_type == CUSEAL_CUDA && is_capturing(raw_of(self)));
}

Object stream_wait_stream(PyObject* self, PyObject* other) {
  const auto [first, second] = std::pair(raw_of(other), raw_of(self));
  {
    const WithoutGil unlocked;
    order(first, second);
  }
  return Py_None;
}

Object stream_synchronize(PyObject* self) {
  StreamBox::of(self)->synchronize();
  return Py_None;
}

}  // namespace

std::shared_ptr<Stream> Stream::on_cpu(int threads, Use use) {
  cuseal_stream raw{};
  check(runtime().stream_create_cpu(threads, &raw));
  return std::make_shared<Stream>(raw, use);
}

std::shared_ptr<Stream> Stream::on_gpu(int device_id, Use use) {
  cuseal_stream raw{};
  check(runtime().stream_create_cuda(device_id, &raw));
  return std::make_shared<Stream>(raw, use);
}

std::shared_ptr<Stream> Stream::borrow(cuseal_stream raw) {
  return std::make_shared<Stream>(raw, Use::borrowed);
}

Stream::~Stream() {
  if (use_ != Use::borrowed) known_runtime().stream_release(raw());
}

void Stream::make_own() noexcept {
  cuseal_stream own{CUSEAL_CUDA, device_.device_id, nullptr};
  if (known_runtime().stream_create_cuda(device_.device_id, &own) == CUSEAL_OK)
    use_ = Use::one_call;
  was_swapped_ = true;  // First, so that whoever sees the new handle knows it.
  handle_ = own.handle;
}

void Stream::synchronize() {
  const std::uint64_t latest = tickets_;
  {
    const WithoutGil unlocked;
    check(runtime().stream_synchronize(raw()));
  }
  std::uint64_t known = finished_;
  while (known < latest && !finished_.compare_exchange_weak(known, latest)) {
  }
}

void Stream::run_interruptibly(const std::function<void()>& call) const {
  // Python runs its signal handlers on the main thread alone, so the work goes to another.
  std::future<void> work = std::async(std::launch::async, [&] {
    call();
    check(runtime().stream_synchronize(raw()));
  });
  const auto ends_within = [&](auto time) {
    const WithoutGil unlocked;
    return work.wait_for(time) == std::future_status::ready;
  };
  while (!ends_within(std::chrono::milliseconds(50))) {
    if (PyErr_CheckSignals() != 0) {
      runtime().stream_cancel(raw());
      ends_within(std::chrono::hours(1));
      throw Raised();
    }
  }
  work.get();
}

cuseal_stream foreign_stream(PyObject* given, std::optional<int> gpu) {
  void* handle = handle_of(given);
  if (!gpu && reinterpret_cast<std::uintptr_t>(handle) <= last_default_stream)
    gpu = gpu_named_by(given);
  if (gpu) return {CUSEAL_CUDA, *gpu, handle};
  cuseal_stream found{};
  check(runtime().stream_from_handle(handle, &found));
  return found;
}

bool is_same(cuseal_stream first, cuseal_stream second) {
  return first.handle == second.handle && first.device_id == second.device_id &&
         first.device_type == second.device_type;
}

bool is_capturing(cuseal_stream stream) {
  // The legacy default stream cannot capture, and asking it during another's capture is an error.
  if (reinterpret_cast<std::uintptr_t>(stream.handle) < last_default_stream) return false;
  std::int32_t capturing = 0;
  check(runtime().stream_is_capturing(stream, &capturing));
  return capturing != 0;
}

void order(cuseal_stream first, cuseal_stream second) {
  if (!is_same(first, second)) check(runtime().stream_wait_stream(second, first));
}

void add_streams(PyObject* module) {
  static std::array methods{method<stream_wait_stream>("_wait_for"),
                            method<stream_synchronize>("synchronize"), PyMethodDef{}};
  static std::array properties{property<stream_as_tuple>("_raw"), property<stream_gpu>("_gpu"),
                               property<stream_is_capturing>("is_capturing"), PyGetSetDef{}};
  StreamBox::add_to(module, "cuseal.Stream",
                    {{Py_tp_methods, methods.data()}, {Py_tp_getset, properties.data()}});
  static std::array functions{method<new_stream>("new_stream"),
                              method<borrowed_stream>("borrowed_stream"),
                              method<current_stream_for>("current_stream_for"), PyMethodDef{}};
  checked(PyModule_AddFunctions(module, functions.data()));
}

}  // namespace cuseal::caller
