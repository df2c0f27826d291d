// Arguments and results, as they cross an entry.
#include "frame.hpp"

#include <cuseal/kit/view.hpp>

#include <charconv>
#include <mutex>
#include <set>

namespace cuseal::pytorch {
namespace {

Frame& frame() { return *Frame::running(); }

// The same object twice is one tensor. Only the latest are searched, since lists may be long.
const at::Tensor* find_argument(std::int64_t name) {
  const auto latest =
      std::span(frame().tensors)
          .last(std::min<std::size_t>(frame().tensors.size(), note::most_parameters));
  const auto found = std::ranges::find(latest, name, &Frame::TensorArgument::name);
  return name == 0 || found == latest.end() ? nullptr : &found->tensor;
}

struct Instance : cuseal_object {
  const Class* type;
  std::shared_ptr<void> owner;
};

// So that a function which returns the address of one does not make a second owner.
struct LiveInstances {
  std::mutex lock;
  std::set<std::pair<const void*, const Instance*>> by_address;
};

LiveInstances& live_instances() {
  static auto& only = *new LiveInstances;
  return only;
}

// Its address also tells this load of the library from any other.
void release_instance(cuseal_object* object) {
  const std::unique_ptr<Instance> instance(static_cast<Instance*>(object));
  const std::scoped_lock locked(live_instances().lock);
  live_instances().by_address.erase({instance->owner.get(), instance.get()});
}

// A tensor as a result, which it keeps alive.
struct Given {
  cuseal_strided_array view;
  at::Tensor tensor;
  TensorState::PerAxis sizes;
  TensorState::PerAxis strides;
};

cuseal_strided_array& view_for(at::Tensor tensor) {
  const TensorState& state = tensor.state();
  auto* given = new Given{{}, std::move(tensor), state.sizes, state.strides};
  const auto release = [](cuseal_array* array) { delete static_cast<Given*>(array->owner); };
  given->view.array = {1,
                       1,
                       given,
                       release,
                       0,
                       {state.memory->data, to_dlpack(state.memory->device),
                        static_cast<int>(state.rank), to_dlpack(state.dtype), given->sizes.data(),
                        given->strides.data(), static_cast<std::uint64_t>(state.offset)}};
  return given->view;
}

bool is_alone(const at::Tensor& tensor) {
  return tensor.use_count() == 1 && tensor.state().memory.use_count() == 1;
}

// Whether it is just what was allocated.
bool is_whole_array(const at::Tensor& tensor) {
  const Storage& storage = storage_of(tensor);
  if (storage.is_borrowed || storage.array == nullptr || tensor.state().offset != 0) return false;
  const cuseal_tensor& whole = storage.array->tensor;
  return tensor.sizes() == IntArrayRef(whole.shape, whole.ndim) &&
         to_dlpack(tensor.scalar_type()) == whole.dtype &&
         are_row_major(tensor.sizes(), tensor.strides());
}

int relation_of(const at::Tensor& tensor) {
  const TensorState& state = tensor.state();
  if (state.is_argument || (!state.is_view && is_whole_array(tensor))) return CUSEAL_RELATION_BASE;
  if (!storage_of(tensor).is_borrowed && is_alone(tensor)) return CUSEAL_RELATION_ALONE;
  return state.is_view && !state.is_detached ? CUSEAL_RELATION_VIEW : CUSEAL_RELATION_DETACHED;
}

bool host_takes_view(const at::Tensor& tensor) {
  Storage& storage = storage_of(tensor);
  if (running_host() == nullptr) return false;
  if (storage.argument != 0)
    return ask(CUSEAL_ASK_TAKES_VIEWS, storage.argument) != 0 && frame().keep(storage);
  return storage.is_hosts || ask(CUSEAL_ASK_HOLDS_ARRAYS, tensor.get_device()) != 0;
}

cuseal_value give_view(at::Tensor tensor) {
  Storage& storage = storage_of(tensor);
  storage.may_move |= storage.is_hosts;
  const TensorState& state = tensor.state();
  const int relation = relation_of(tensor);
  if (storage.lacks_gradient && !state.is_detached) warn_of_lost_gradient();
  cuseal_strided_array& view = view_for(std::move(tensor));
  view.base = storage.is_hosts || storage.argument != 0 ? storage.array.get() : nullptr;
  view.bytes = storage.bytes;
  view.identity = &state;
  view.relation = relation;
  view.requires_grad = state.requires_grad ? 1 : 0;
  return {CUSEAL_VALUE_ARRAY, 1, 0, &view};
}

// Contiguous, and shared with nothing.
cuseal_array* exclusive_array(at::Tensor tensor) {
  const bool has_allocator =
      Frame::running() != nullptr && frame().call.context.allocate != nullptr;
  if (is_alone(tensor) && is_whole_array(tensor)) return storage_of(tensor).array.release();
  if (is_alone(tensor) && tensor.is_contiguous() && !storage_of(tensor).is_borrowed &&
      !has_allocator)
    return &view_for(std::move(tensor)).array;
  return storage_of(tensor.clone(MemoryFormat::Contiguous)).array.release();
}

}  // namespace

bool take_bool(Argument argument) { return detail::take_bool({argument.name}, *argument.value); }

std::uint64_t take_integer(Argument argument, cuseal_dtype dtype) {
  return detail::take_integer({argument.name}, *argument.value, dtype);
}

double take_real(Argument argument) { return detail::take_real({argument.name}, *argument.value); }

Scalar take_scalar(Argument argument) {
  const cuseal_value& value = *argument.value;
  if (value.tag == CUSEAL_VALUE_BOOL) return value.integer != 0;
  return value.tag == CUSEAL_VALUE_INT ? Scalar(value.integer) : Scalar(take_real(argument));
}

std::string_view take_string(Argument argument) {
  return detail::take_string({argument.name}, *argument.value);
}

ScalarType take_dtype(Argument argument) {
  std::string_view name = take_string(argument);
  name.remove_prefix(name.rfind('.') + 1);
  // The default of a schema is its number.
  if (int number = 0; std::from_chars(name.begin(), name.end(), number).ec == std::errc())
    return static_cast<ScalarType>(number);
#define CUSEAL_TORCH_MATCH_NAME(T, each, number) \
  if (name == describe(to_dlpack(c10::k##each))) return c10::k##each;
  CUSEAL_TORCH_EACH_TYPE(CUSEAL_TORCH_MATCH_NAME)
  refuse(argument.name, "must be a dtype such as float32, not ", name);
}

at::Tensor take_tensor(Argument argument) {
  const cuseal_value& value = *argument.value;
  if (argument.is_none()) return {};
  if (value.tag != CUSEAL_VALUE_TENSOR) detail::refuse_kind({argument.name}, "a tensor", value);
  const std::int64_t name = frame().host == nullptr ? 0 : value.integer;
  if (const at::Tensor* same = find_argument(name)) return *same;

  const auto* raw = static_cast<const cuseal_tensor*>(value.pointer);
  const cuseal::Tensor checked(argument.name, raw);
  const IntArrayRef sizes(raw->shape, raw->ndim);
  const ScalarType dtype = from_dlpack(raw->dtype);
  if (dtype == ScalarType::Undefined)
    refuse(argument.name, "cannot have dtype ", describe(raw->dtype));
  const auto storage = std::make_shared<Storage>();
  at::Tensor tensor = tensor_over(storage, dtype, sizes, {raw->strides, sizes.size()});
  if (std::ranges::any_of(tensor.strides(), [](std::int64_t stride) { return stride < 0; }))
    refuse(argument.name, "has a negative stride, which no tensor of PyTorch has: copy it first");

  const bool is_managed =
      raw->device.device_type == CUSEAL_MANAGED && !frame().call.stream.is_cpu();
  if (raw->device.device_type == CUSEAL_CUDA || is_managed)
    storage->device = Device(
        c10::kCUDA, static_cast<c10::DeviceIndex>(is_managed ? frame().call.stream.device_id()
                                                             : raw->device.device_id));
  storage->data = static_cast<char*>(raw->data) + raw->byte_offset;
  storage->bytes = span_of(sizes, tensor.strides()) * tensor.element_size();
  storage->argument = name;
  storage->is_borrowed = true;
  tensor.state().is_argument = true;
  if (frame().tensors.empty()) frame().tensors.reserve(8);
  frame().tensors.push_back({name, tensor});
  return tensor;
}

std::size_t take_length(Argument argument, std::optional<std::size_t> wanted) {
  const detail::Name name{argument.name};
  return (wanted ? detail::take_items(name, *argument.value, *wanted)
                 : detail::take_list(name, *argument.value))
      .size();
}

std::shared_ptr<void> take_instance(Argument argument, const Class& type) {
  const cuseal_value& value = *argument.value;
  if (value.tag != CUSEAL_VALUE_OBJECT)
    detail::refuse_kind({argument.name}, text("a ", type.name), value);
  const auto& instance = static_cast<const Instance&>(
      not_null(argument.name, static_cast<cuseal_object*>(value.pointer)));
  if (instance.release != release_instance)
    refuse(argument.name, "must be a ", type.name, " of this library");
  void* address = instance.owner.get();
  for (const Class* each = instance.type; each != &type; each = each->base) {
    if (each->base == nullptr)
      refuse(argument.name, "must be a ", type.name, ", not a ", instance.type->name);
    address = each->to_base(address);
  }
  return frame().instances.emplace_back(instance.owner, address);
}

void keep_for_call(std::shared_ptr<void> temporary) {
  frame().temporaries.push_back(std::move(temporary));
}

cuseal_value give_scalar(const Scalar& number) {
  const bool is_typed =
      Frame::running() != nullptr && frame().host == nullptr;  // Then it is a double.
  if (is_typed || !number.isIntegral(true))
    return {CUSEAL_VALUE_FLOAT, 0, number.toDouble(), nullptr};
  return {number.isBoolean() ? CUSEAL_VALUE_BOOL : CUSEAL_VALUE_INT, number.toLong(), 0, nullptr};
}

cuseal_value give_string(std::string_view string) {
  cuseal_value value{};
  detail::give_string(value, string);
  return value;
}

cuseal_value give_dtype(ScalarType dtype) { return give_string(describe(to_dlpack(dtype))); }

cuseal_value give_tensor(at::Tensor tensor) {
  // Other callers have been promised an array.
  if (!tensor.defined() && (Frame::running() == nullptr || frame().host != nullptr)) return {};
  if (!tensor.defined()) tensor = at::empty(0);
  detail::stay_loaded();
  if (host_takes_view(tensor)) return give_view(std::move(tensor));
  return {CUSEAL_VALUE_ARRAY, 0, 0, exclusive_array(std::move(tensor))};
}

cuseal_value* give_list(std::size_t length, cuseal_value& list) {
  list = {CUSEAL_VALUE_LIST, static_cast<std::int64_t>(length), 0,
          detail::allocate_zeroed(length, sizeof list)};
  return static_cast<cuseal_value*>(list.pointer);
}

cuseal_value give_instance(std::shared_ptr<void> instance, const Class& type) {
  const Stream stream = Frame::running() == nullptr ? Stream::on_cpu() : frame().call.stream;
  detail::stay_loaded();
  auto* made = new Instance{{release_instance, stream.device()}, &type, std::move(instance)};
  const std::scoped_lock locked(live_instances().lock);
  live_instances().by_address.emplace(made->owner.get(), made);
  return {CUSEAL_VALUE_OBJECT, 0, 0, static_cast<cuseal_object*>(made)};
}

std::shared_ptr<void> owner_of(const void* instance) {
  if (Frame::running() == nullptr) return nullptr;
  const auto& taken = frame().instances;
  const auto same = std::ranges::find(taken, instance, &std::shared_ptr<void>::get);
  if (same != taken.end()) return *same;
  const std::scoped_lock locked(live_instances().lock);
  const auto live = live_instances().by_address.lower_bound({instance, nullptr});
  if (live != live_instances().by_address.end() && live->first == instance)
    return live->second->owner;
  if (frame().ownership == Ownership::result) return nullptr;
  const bool has_owner = frame().ownership == Ownership::first_argument && !taken.empty();
  return {has_owner ? taken[0] : nullptr, const_cast<void*>(instance)};
}

}  // namespace cuseal::pytorch
