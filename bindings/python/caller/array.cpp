#include "array.hpp"

#include "dlpack.hpp"
#include "dtype.hpp"

#include <cuseal/kit/dtype.hpp>

#include <algorithm>
#include <string>

namespace cuseal::caller {

Array::Memory::~Memory() {
  const cuseal_runtime& library = known_runtime();
  const cuseal_stream home = stream->raw();  // First, since another thread may be swapping it.
  // A library still takes the stream that was swapped for the one that orders this memory.
  if (is_pinned || is_shared || (stream->was_swapped() && !is_pythons)) {
    (is_pinned ? library.pinned_retire : library.buffer_retire)(home, data, bytes);
    return;
  }
  for (const auto& queue : queues) {
    if (queue.stream != stream) library.stream_wait_stream(home, queue.stream->raw());
  }
  library.buffer_release(home, data);
}

Array::Array(const std::shared_ptr<Stream>& stream, Shape shape, cuseal_dtype dtype, bool is_pinned)
    : dtype_(dtype) {
  const cuseal_runtime& library = runtime();
  memory_ = std::make_shared<Memory>(stream, is_pinned);
  lay_out(std::move(shape));
  memory_->bytes = size() * (dtype_.bits / 8);
  check((is_pinned ? library.pinned_allocate : library.buffer_allocate)(
      stream->raw(), memory_->bytes, &memory_->data));
}

void Array::lay_out(Shape shape) {
  shape_ = std::move(shape);
  strides_.resize(shape_.size());
  std::int64_t span = dtype_.bits / 8;
  for (std::size_t axis = shape_.size(); axis-- > 0;) {
    strides_[axis] = span / (dtype_.bits / 8);
    if (__builtin_mul_overflow(span, shape_[axis], &span)) {
      throw Failure(CUSEAL_OUT_OF_MEMORY, "the size in bytes overflows 64 bits");
    }
  }
}

std::int64_t Array::size() const { return shape_.empty() ? 1 : shape_[0] * strides_[0]; }

cuseal_tensor Array::tensor() const {
  return {static_cast<char*>(memory_->data) + offset_ * (dtype_.bits / 8),
          is_on_host() ? cuseal_device{CUSEAL_CPU, 0} : memory_->stream->device(),
          static_cast<int>(shape_.size()),
          dtype_,
          const_cast<std::int64_t*>(shape_.data()),
          const_cast<std::int64_t*>(strides_.data()),
          0};
}

Array Array::view(std::int64_t offset, Shape shape) const {
  Array result = *this;
  result.offset_ += offset;
  result.lay_out(std::move(shape));
  return result;
}

Array Array::copied(bool to_host) const {
  finish_queued();
  const WithoutGil unlocked;
  const cuseal_stream stream = memory_->stream->raw();
  Array copy(to_host || is_on_host() ? Stream::borrow(default_cpu_stream) : memory_->stream, shape_,
             dtype_);
  const cuseal_tensor from = tensor();
  cuseal_tensor to = copy.tensor();
  if (memory_->is_shared) check(runtime().stream_synchronize_all(stream));
  check(runtime().copy(stream, &from, &to));
  check(runtime().stream_synchronize(stream));
  return copy;
}

Object Array::to_python() const {
  static constinit Once<Object> array_type;
  PyObject* type = array_type.get([] { return attribute(sibling("array"), "Array"); });
  memory_->is_pythons = true;
  return ArrayBox::make(type, *this);
}

void Array::mark_queued_on(const std::shared_ptr<Stream>& stream) const {
  const std::scoped_lock lock(memory_->queues_mutex);
  std::erase_if(memory_->queues, [&](const Memory::Queued& each) {
    return each.stream == stream || each.stream->has_finished(each.ticket);
  });
  memory_->queues.push_back({stream, stream->ticket()});
}

std::shared_ptr<Stream> Array::unfinished_queue() const {
  const std::scoped_lock lock(memory_->queues_mutex);
  for (auto& queues = memory_->queues; !queues.empty(); queues.pop_back()) {
    const auto& [stream, ticket] = queues.back();
    if (!stream->has_finished(ticket)) return stream;
  }
  return nullptr;
}

void Array::finish_queued() const {
  // Another thread may change the list during a wait.
  while (const std::shared_ptr<Stream> queue = unfinished_queue()) queue->synchronize();
}

const Array* Array::behind(const cuseal_array& managed) {
  using Ours = Export<cuseal_array>;
  return managed.release == Ours::release ? &static_cast<const Ours*>(managed.owner)->array
                                          : nullptr;
}

namespace {

Array::Shape to_shape(PyObject* extents) {
  Array::Shape shape(checked(PySequence_Size(extents)));
  for (Py_ssize_t axis = 0; axis < std::ssize(shape); ++axis)
    shape[axis] = to_integer(item(extents, axis));
  return shape;
}

Object array_shape(PyObject* self) {
  const cuseal_tensor tensor = ArrayBox::of(self).tensor();
  return tuple_of(tensor.ndim, [&](std::size_t axis) { return integer(tensor.shape[axis]); });
}

Object array_dtype(PyObject* self) { return string(describe(ArrayBox::of(self).tensor().dtype)); }
Object array_size(PyObject* self) { return integer(ArrayBox::of(self).size()); }
Object array_item_bytes(PyObject* self) {
  return integer(ArrayBox::of(self).tensor().dtype.bits / 8);
}

Object array_gpu(PyObject* self) {
  const Array& array = ArrayBox::of(self);
  return array.is_on_host() ? Object(Py_None) : integer(array.tensor().device.device_id);
}

Object array_view(PyObject* self, PyObject* offset, PyObject* shape) {
  return ArrayBox::of(self).view(to_integer(offset), to_shape(shape)).to_python();
}

Object array_copied(PyObject* self, PyObject* to_host) {
  return ArrayBox::of(self).copied(is_true(to_host)).to_python();
}

// A consumer takes ownership by renaming the capsule.
template <class Managed>
Object capsule_of(const Array& array, Managed managed) {
  static constexpr const char* name = dlpack::capsule_name<Managed>;
  Managed* exported = array.exported(managed);
  PyObject* capsule = PyCapsule_New(exported, name, [](PyObject* self) {
    if (PyCapsule_IsValid(self, name) == 0) return;
    auto* unused = static_cast<Managed*>(PyCapsule_GetPointer(self, name));
    unused->release(unused);
  });
  if (capsule == nullptr) exported->release(exported);
  return owned(capsule);
}

// Its work is finished first, so the consumer's stream has nothing to wait for.
Object array_capsule(PyObject* self, PyObject* is_versioned, PyObject* is_copy) {
  const Array& array = ArrayBox::of(self);
  array.finish_queued();
  array.mark_shared();
  if (!is_true(is_versioned)) return capsule_of(array, dlpack::Legacy{});
  return capsule_of(array, dlpack::versioned(is_true(is_copy) ? dlpack::is_copied : 0));
}

void fill_buffer(PyObject* self, Py_buffer& buffer, int flags) {
  const Array& array = ArrayBox::of(self);
  const cuseal_tensor tensor = array.tensor();
  if (!array.is_on_host()) throw Misuse(PyExc_BufferError, "the array is on a GPU: call .numpy()");
  const std::string_view format = format_of(tensor.dtype);
  if (format.empty()) throw Misuse(PyExc_BufferError, "NumPy has no " + describe(tensor.dtype));
  if ((flags & PyBUF_F_CONTIGUOUS) == PyBUF_F_CONTIGUOUS && tensor.ndim > 1) {
    throw Misuse(PyExc_BufferError, "the array is in row-major order");
  }
  array.finish_queued();
  const int item_bytes = tensor.dtype.bits / 8;
  auto* strides = new Array::Shape(tensor.strides, tensor.strides + tensor.ndim);
  for (std::int64_t& stride : *strides) stride *= item_bytes;
  static std::max_align_t nothing;  // The protocol wants an address even for no bytes.
  const bool has_shape = (flags & PyBUF_ND) != 0;
  buffer = {.buf = tensor.data == nullptr ? &nothing : tensor.data,
            .obj = Object(self).release(),
            .len = array.size() * item_bytes,
            .itemsize = item_bytes,
            .readonly = 0,
            .ndim = has_shape ? tensor.ndim : 1,
            .format = (flags & PyBUF_FORMAT) != 0 ? const_cast<char*>(format.data()) : nullptr,
            .shape = has_shape ? tensor.shape : nullptr,
            .strides = (flags & PyBUF_STRIDES) == PyBUF_STRIDES ? strides->data() : nullptr,
            .suboffsets = nullptr,
            .internal = strides};
}

int get_buffer(PyObject* self, Py_buffer* buffer, int flags) try {
  buffer->obj = nullptr;
  fill_buffer(self, *buffer, flags);
  return 0;
} catch (...) {
  raise_current();
  return -1;
}

void release_buffer(PyObject* /*self*/, Py_buffer* buffer) {
  delete static_cast<Array::Shape*>(buffer->internal);
}

Object empty(PyObject* /*module*/, PyObject* stream, PyObject* extents, PyObject* name,
             PyObject* pinned) {
  const auto dtype = dtype_named(to_string(name));
  if (!dtype)
    throw Failure(CUSEAL_INVALID_ARGUMENT,
                  "`dtype` must be one of plain numbers, not " + to_string(name));
  const Array::Shape shape = to_shape(extents);
  const bool is_pinned = is_true(pinned);
  return [&] {
    const WithoutGil unlocked;
    Array array(StreamBox::of(stream), shape, *dtype, is_pinned);
    check(
        runtime().stream_synchronize(StreamBox::of(stream)->raw()));  // Any stream may use it next.
    return array;
  }()
             .to_python();
}

}  // namespace

void add_arrays(PyObject* module) {
  static std::array methods{method<array_view>("_view"), method<array_copied>("_copied"),
                            method<array_capsule>("_capsule"), PyMethodDef{}};
  static std::array properties{
      property<array_shape>("_shape"), property<array_dtype>("_dtype"),
      property<array_size>("_size"),   property<array_item_bytes>("_item_bytes"),
      property<array_gpu>("_gpu"),     PyGetSetDef{}};
  ArrayBox::add_to(module, "cuseal.Memory",
                   {{Py_tp_methods, methods.data()},
                    {Py_tp_getset, properties.data()},
                    {Py_bf_getbuffer, reinterpret_cast<void*>(get_buffer)},
                    {Py_bf_releasebuffer, reinterpret_cast<void*>(release_buffer)}});
  static std::array functions{method<empty>("empty"), PyMethodDef{}};
  checked(PyModule_AddFunctions(module, functions.data()));
}

}  // namespace cuseal::caller
