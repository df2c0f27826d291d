#include "allocator.hpp"

#include "array.hpp"
#include "borrowed.hpp"
#include "lent.hpp"
#include "torch.hpp"

#include <cuseal/kit/dtype.hpp>

#include <algorithm>

namespace cuseal::caller {
namespace {

// The framework's function from a shape to an array of this dtype, on this device.
PyObject* maker_of(const Framework& framework, const cuseal_tensor& like) {
  const int gpu = like.device.device_type == CUSEAL_CPU ? -1 : like.device.device_id;
  static constinit Registry<Object, const Framework*, int, int, int> makers;
  if (const Object* known = makers.find(&framework, like.dtype.code, like.dtype.bits, gpu))
    return *known;
  const Object maker = call_method(framework.in_python, "maker", string(describe(like.dtype)),
                                   gpu < 0 ? Object(Py_None) : integer(gpu));
  return makers.add(&framework, like.dtype.code, like.dtype.bits, gpu, maker);
}

}  // namespace

Allocator::~Allocator() {
  if (has_borrowed_stream_ && home_.use_count() > 1) home_->make_own();
}

cuseal_status Allocator::allocate_for(void* self, const cuseal_tensor* like,
                                      cuseal_array** array) noexcept {
  auto& allocator = *static_cast<Allocator*>(self);
  try {
    *array = allocator.allocate(*like);
    return *array == nullptr ? CUSEAL_OUT_OF_MEMORY : CUSEAL_OK;
  } catch (const Failure& failure) {
    allocator.own_failure_ = failure;
    return failure.status;
  } catch (...) {
    return CUSEAL_OUT_OF_MEMORY;
  }
}

// NULL if the framework has raised.
cuseal_array* Allocator::allocate(const cuseal_tensor& like) {
  if (is_frameworks(like.device)) {
    if (framework_->is_torch && (given_ == nullptr || like.device.device_type == CUSEAL_CPU)) {
      const auto [handle, data] = Torch::get().libtorch().empty(like);
      if (handle != nullptr) return Lent::lend(framework_, like, data, {}, handle);
    }
    const WithGil locked;
    try {
      return from_framework(like);
    } catch (const Raised& raised) {
      raised_ = raised;
      return nullptr;
    }
  }
  const bool is_on_host = like.device.device_type == CUSEAL_CPU;
  if (!is_on_host && home_ == nullptr) {
    home_ = Stream::borrow(stream_);
    has_borrowed_stream_ = true;
  }
  const Array array(is_on_host ? Stream::borrow(default_cpu_stream) : home_,
                    {like.shape, like.shape + like.ndim}, like.dtype);
  return array.exported(dlpack::versioned(0));
}

cuseal_array* Allocator::from_framework(const cuseal_tensor& like) {
  PyObject* maker = maker_of(*framework_, like);
  const Object shape =
      tuple_of(like.ndim, [&](std::size_t axis) { return integer(like.shape[axis]); });
  const int gpu = like.device.device_id;
  const bool may_differ = like.device.device_type == CUSEAL_CUDA && given_ != nullptr;
  void* current = may_differ ? framework_->current_stream(gpu).value_or(nullptr) : stream_.handle;
  Object object = current == stream_.handle || keeps_to_current_
                      ? call(maker, shape)
                      : call_method(framework_->in_python, "made_on", given_,
                                    address(stream_.handle), integer(gpu), maker, shape);
  if (current != stream_.handle && keeps_to_current_) {
    order({CUSEAL_CUDA, gpu, current}, stream_);
    kept_.push_back(object);
  }
  const cuseal_tensor made = Borrowed(object, Borrowed::Use::fresh).tensor();
  return Lent::lend(framework_, like, static_cast<char*>(made.data) + made.byte_offset,
                    std::move(object), nullptr);
}

void Allocator::rethrow_failure(const std::string& function) {
  if (own_failure_)
    throw Failure(own_failure_->status, function + ": " + own_failure_->what(),
                  own_failure_->cause);
  if (!raised_) return;
  if (!raised_->is(PyExc_Exception)) throw Raised(*raised_);
  const Object error = call_method(sibling("errors"), "as_error", raised_->value());
  PyException_SetCause(error, Object(raised_->value()).release());
  PyErr_SetObject(type_of(error), error);
  throw Raised();
}

Object Allocator::to_python(const cuseal_array& array) {
  const Lent* lent = Lent::behind(array);
  if (lent != nullptr && framework_ != nullptr &&
      lent->framework->in_python == framework_->in_python)
    return lent->to_python();
  const Array* own = Array::behind(array);
  if (own == nullptr || is_frameworks(array.tensor.device)) return copied(array.tensor);
  if (!own->is_on_host() && home_ != nullptr && home_->use() == Stream::Use::queue)
    own->mark_queued_on(home_);
  const Object result = own->to_python();
  return framework_ == nullptr ? result : call_method(framework_->in_python, "adopt", result);
}

// For an array that was made on another stream or thread, or for another caller.
Object Allocator::copied(const cuseal_tensor& source) {
  const cuseal_device device = source.device;
  const bool is_elsewhere =
      device.device_type == CUSEAL_CUDA &&
      (stream_.device_type != CUSEAL_CUDA || stream_.device_id != device.device_id);
  if (is_elsewhere) {
    return Allocator(framework_, {CUSEAL_CUDA, device.device_id, nullptr}, nullptr, integer(0))
        .copied(source);
  }
  const std::unique_ptr<cuseal_array, void (*)(cuseal_array*)> copy(
      allocate(source), [](cuseal_array* each) { each->release(each); });
  if (copy == nullptr) rethrow_failure("");
  {
    const WithoutGil unlocked;
    check(runtime().copy(stream_, &source, &copy->tensor));
    if (!is_capturing(stream_)) check(runtime().stream_synchronize(stream_));
  }
  return to_python(*copy);
}

}  // namespace cuseal::caller
