#include "borrowed.hpp"

#include "dtype.hpp"
#include "stream.hpp"
#include "torch.hpp"

#include <algorithm>
#include <bit>
#include <string_view>

namespace cuseal::caller {

using Protocol = Framework::Protocol;

namespace {

void require_rank_in_range(int rank) {
  if (rank < 0 || rank > CUSEAL_MAX_RANK) {
    throw Refusal{"must have at most 8 dimensions, not " + std::to_string(rank)};
  }
}

[[noreturn]] void refuse_swapped() {
  throw Refusal{"is byte-swapped: convert it to the native byte order first"};
}

cuseal_dtype dtype_of_buffer(const Py_buffer& buffer) {
  std::string_view format = buffer.format == nullptr ? "B" : buffer.format;
  if (format.find_first_of(">!") == 0 && buffer.itemsize > 1) refuse_swapped();
  format.remove_prefix(std::min(format.find_first_not_of("@=<>!"), format.size()));
  if (const auto dtype = dtype_of_format(format, buffer.itemsize)) return *dtype;
  throw Refusal{"must hold plain numbers, not items of format '" + std::string(format) + "'"};
}

// NumPy's built-in dtypes that have been seen.
constinit Registry<cuseal_dtype, PyObject*> known_dtypes;

// The reference is kept for good, so that no other object can get the address.
void remember_if_builtin(PyObject* object, cuseal_dtype dtype) {
  if (is_true(attribute(object, "isbuiltin"))) known_dtypes.add(Object(object).release(), dtype);
}

cuseal_dtype dtype_of_object(PyObject* object) {
  if (const cuseal_dtype* known = known_dtypes.find(object)) return *known;
  if (!is_true(attribute(object, "isnative"))) refuse_swapped();
  const std::string name = to_string(attribute(object, "name"));
  const auto dtype = dtype_named(name);
  if (!dtype) throw Refusal{"must hold plain numbers, not " + name};
  remember_if_builtin(object, *dtype);
  return *dtype;
}

[[noreturn]] void refuse_read_only() { throw Refusal{"is written, but the array is read-only"}; }

}  // namespace

Borrowed::Borrowed(PyObject* object, Use use, bool may_be_flat)
    : object_(object),
      framework_(Framework::of(object)),
      use_(use),
      is_written_(use == Use::written || use == Use::unchecked),
      may_be_flat_(may_be_flat) {
  if (framework_ == nullptr) refuse_type("an array", object);
  if (framework_->is_tracer)
    throw Refusal{"is traced by JAX, which cannot see this call: use cuseal.jax_op(function)"};
  if (is_written_ && framework_->is_immutable)
    throw Refusal{"is written, but the array is immutable"};

  if (framework_->is_torchs_own && Torch::get().libtorch().describe(object, tensor_)) {
    keep_extents();
  } else {
    take_by_protocol();
  }
  if (!framework_->is_torch || use == Use::fresh) return;
  Torch::get().refuse_if_fake(object, tensor_);
  if (use != Use::unchecked) Torch::get().refuse_if_requires_grad(object, tensor_);
  Torch::refuse_lazy_view(object, tensor_);
}

void Borrowed::take_by_protocol() {
  switch (framework_->protocol) {
    case Protocol::exchange_table:
      take_from_table();
      break;
    case Protocol::torch_capsule:
      capsule_ = Torch::get().capsule_of(object_);
      open_capsule();
      break;
    case Protocol::attributes:
      take_attributes();
      break;
    case Protocol::own:
      tensor_ = own()->tensor();
      break;
    case Protocol::ndarray:
      take_ndarray();
      break;
    case Protocol::buffer:
      take_buffer();
      break;
    case Protocol::dlpack:
      const Object device = call_method(object_, "__dlpack_device__");
      tensor_.device = {static_cast<int>(to_integer(item(device, 0))),
                        static_cast<int>(to_integer(item(device, 1)))};
  }
}

void Borrowed::prepare_for(cuseal_stream stream, const Framework* owner_of_stream) {
  if (framework_->protocol == Protocol::dlpack) {
    if (!is_on_gpu() || stream.device_type != CUSEAL_CUDA) return ask_for_capsule(Py_None);
    // DLPack spells the default stream 1.
    const auto handle = reinterpret_cast<std::uintptr_t>(stream.handle);
    return ask_for_capsule(integer(std::max<std::int64_t>(handle, 1)));
  }
  if (own() != nullptr) return own()->finish_queued();
  if (framework_ == owner_of_stream || !is_on_gpu()) return;
  if (const auto current = stream_to_order_with(stream)) order(*current, stream);
}

void Borrowed::prepare_for_queue() {
  if (own()->is_pinned()) tensor_.device.device_type = CUSEAL_PINNED;
}

void Borrowed::mark_queued_on(const std::shared_ptr<Stream>& queue) const {
  if (own() != nullptr && (!own()->is_on_host() || own()->is_pinned()))
    own()->mark_queued_on(queue);
}

void Borrowed::look() {
  if (framework_->protocol != Protocol::dlpack) return;
  // In DLPack -1 asks for no wait. JAX would take it for a stream, and with None waits on the host.
  const bool takes_no_wait = is_on_gpu() && !framework_->is_immutable;
  ask_for_capsule(takes_no_wait ? integer(-1) : Object(Py_None));
}

void Borrowed::hand_back(cuseal_stream stream) const {
  if (const auto current = stream_to_order_with(stream)) order(stream, *current);
}

void Borrowed::lend_to(cuseal_stream stream, PyObject* given) const {
  // PyTorch can put off the reuse, which leaves the two streams to run side by side.
  if (is_on_gpu() && framework_->is_torch && Torch::get().lend_to(object_, given)) return;
  hand_back(stream);
}

void Borrowed::mark_written() const {
  if (use_ == Use::written && framework_->is_torch) Torch::get().mark_written(object_);
}

// The framework's current stream, unless that is this one, or lies outside this one's capture.
std::optional<cuseal_stream> Borrowed::stream_to_order_with(cuseal_stream stream) const {
  if (!is_on_gpu()) return std::nullopt;
  const int device_id = tensor_.device.device_id;
  const auto handle = framework_->current_stream(device_id);
  if (!handle) return std::nullopt;
  const cuseal_stream current{CUSEAL_CUDA, device_id, *handle};
  if (is_same(current, stream) || (is_capturing(stream) && !is_capturing(current)))
    return std::nullopt;
  return current;
}

void Borrowed::take_from_table() {
  if (framework_->table->borrow(object_, &tensor_) != 0) throw Raised();
  keep_extents();
}

// By the fields of NumPy's C interface, since its buffer takes as long as the rest of the call.
void Borrowed::take_ndarray() {
  struct Fields {
    PyObject head;
    void* data;
    int rank;
    std::int64_t* shape;
    std::int64_t* strides;
    PyObject* base;
    PyObject* dtype;
    unsigned flags;
  };
  constexpr unsigned writeable = 0x400;
  constexpr unsigned warns_on_write = 1U << 31;
  const auto& array = *reinterpret_cast<const Fields*>(object_);
  const cuseal_dtype* dtype = known_dtypes.find(array.dtype);
  if (dtype == nullptr) {
    take_buffer();
    remember_if_builtin(array.dtype, tensor_.dtype);
    return;
  }
  if (is_written_ && (array.flags & (writeable | warns_on_write)) != writeable) refuse_read_only();
  tensor_ = {array.data, {CUSEAL_CPU, 0}, array.rank, *dtype, array.shape, array.strides, 0};
  keep_extents();
  count_strides_in_elements();
}

void Borrowed::take_buffer() {
  // NumPy has no format for the types of ml_dtypes, such as bfloat16, but gives their memory.
  const bool has_format = PyObject_GetBuffer(object_, &buffer_, PyBUF_RECORDS_RO) == 0;
  if (!has_format) {
    Raised raised;
    if (!has(object_, "dtype") || PyObject_GetBuffer(object_, &buffer_, PyBUF_STRIDED_RO) != 0) {
      raised.restore();
      throw Raised();
    }
  }
  if (is_written_ && buffer_.readonly != 0) refuse_read_only();
  require_rank_in_range(buffer_.ndim);
  const cuseal_dtype dtype =
      has_format ? dtype_of_buffer(buffer_) : dtype_of_object(attribute(object_, "dtype"));
  tensor_ = {buffer_.buf, {CUSEAL_CPU, 0}, buffer_.ndim, dtype, buffer_.shape, buffer_.strides, 0};
  keep_extents();
  count_strides_in_elements();
}

// CuPy's __dlpack__ takes five times as long, and garbles a negative stride.
void Borrowed::take_attributes() {
  static constinit std::array getters{Getter("data"),  Getter("ptr"),           Getter("device_id"),
                                      Getter("dtype"), Getter("_c_contiguous"), Getter("size"),
                                      Getter("shape"), Getter("strides")};
  auto& [data, ptr, device_id, dtype, contiguous, size, shape, strides] = getters;
  const Object memory = data(object_);
  tensor_ = {to_address(ptr(memory)),
             {CUSEAL_CUDA, static_cast<int>(to_integer(device_id(memory)))},
             1,
             dtype_of_object(dtype(object_)),
             shape_.data(),
             nullptr,
             0};
  // Each tuple costs as much as the rest together.
  const bool is_contiguous = contiguous(object_) == Py_True;
  if (is_contiguous && may_be_flat_) {
    shape_[0] = to_integer(size(object_));
    return;
  }
  const auto copy = [&](Getter& get, auto& numbers) {
    const Object items = get(object_);
    require_rank_in_range(tensor_.ndim = static_cast<int>(checked(PyTuple_Size(items))));
    for (int axis = 0; axis < tensor_.ndim; ++axis)
      numbers[axis] = to_integer(PyTuple_GetItem(items, axis));
  };
  copy(shape, shape_);
  if (is_contiguous) return;
  copy(strides, strides_);
  tensor_.strides = strides_.data();
  count_strides_in_elements();
}

void Borrowed::count_strides_in_elements() {
  // Every size of element is a power of two.
  const int shift = std::countr_zero(tensor_.dtype.bits / 8U);
  for (int axis = 0; axis < tensor_.ndim && tensor_.strides != nullptr; ++axis) {
    if ((strides_[axis] & ((1 << shift) - 1)) != 0 && shape_[axis] > 1) {
      throw Refusal{"has a stride that is not a whole number of elements: copy it first"};
    }
    strides_[axis] >>= shift;
  }
}

void Borrowed::ask_for_capsule(PyObject* consumer) {
  const Object ask = attribute(object_, "__dlpack__");
  const auto with = [&](PyObject* keywords) {
    return owned(PyObject_Call(ask, tuple(), owned(keywords)));
  };
  try {
    capsule_ = with(Py_BuildValue("{sOs(ii)}", "stream", consumer, "max_version", 1, 1));
  } catch (const Raised& raised) {
    if (!raised.is(PyExc_TypeError)) throw;
    capsule_ = with(Py_BuildValue("{sO}", "stream", consumer));
  }
  open_capsule();
}

// The capsule keeps its name, so its own destructor releases the array.
void Borrowed::open_capsule() {
  if (const auto* legacy = dlpack::inside<dlpack::Legacy>(capsule_)) {
    tensor_ = legacy->tensor;
  } else if (const auto* managed = dlpack::inside<cuseal_array>(capsule_)) {
    if (managed->major != 1) throw Refusal{"is in a later version of DLPack than 1"};
    if (is_written_ && (managed->flags & (dlpack::read_only | dlpack::is_copied)) != 0) {
      refuse_read_only();
    }
    tensor_ = managed->tensor;
  } else {
    throw Refusal{"gave no DLPack capsule from its __dlpack__", true};
  }
  keep_extents();
}

void Borrowed::keep_extents() {
  require_rank_in_range(tensor_.ndim);
  for (int axis = 0; axis < tensor_.ndim; ++axis) {
    shape_[axis] = tensor_.shape[axis];
    if (tensor_.strides != nullptr) strides_[axis] = tensor_.strides[axis];
  }
  tensor_.shape = shape_.data();
  if (tensor_.strides != nullptr) tensor_.strides = strides_.data();
}

}  // namespace cuseal::caller
