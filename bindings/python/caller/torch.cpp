#include "torch.hpp"

#include "errors.hpp"

namespace cuseal::caller {
namespace {

bool is_integral(cuseal_dtype dtype) {
  return dtype.code <= CUSEAL_UINT || dtype.code == CUSEAL_BOOL;
}

bool has_adjacent_elements(const cuseal_tensor& tensor) {
  for (int axis = 0; axis < tensor.ndim && tensor.strides != nullptr; ++axis) {
    if (tensor.strides[axis] == 1 && tensor.shape[axis] > 1) return true;
  }
  return false;
}

// A view of a tensor with no storage has its offset for an address. Real ones are seldom as low.
bool is_only_an_offset(const Libtorch& libtorch, PyObject* tensor, const cuseal_tensor& memory) {
  static constinit Interned storage_offset("storage_offset");
  const std::uint64_t address = reinterpret_cast<std::uintptr_t>(memory.data) + memory.byte_offset;
  if (address == 0 || address >= std::uint64_t{1} << 40) return false;
  const std::optional<std::int64_t> known = libtorch.storage_offset(tensor);
  const std::uint64_t offset = known ? *known : to_integer(call_method(tensor, storage_offset));
  return address == offset * memory.dtype.bits / 8 && to_integer(call_method(tensor, "numel")) > 0;
}

// As _increment_version does from PyTorch 2.5 on.
bool takes_a_tuple(PyObject* function) {
  try {
    call(function, tuple());
    return true;
  } catch (const Raised&) {
    return false;
  }
}

bool answers_yes(PyObject* function) { return is_true(owned(PyObject_CallNoArgs(function))); }

}  // namespace

Torch::Torch()
    : torch_(import("torch")),
      core_(attribute(torch_, "_C")),
      libtorch_(core_),
      to_dlpack_(attribute(import("torch.utils.dlpack"), "to_dlpack")),
      increment_version_(attribute(core_, "_increment_version")),
      increments_several_(takes_a_tuple(increment_version_)),
      is_tracing_(attribute_or_none(core_, "_is_tracing")),
      count_dispatch_modes_(attribute(core_, "_len_torch_dispatch_stack")),
      count_function_modes_(attribute(core_, "_len_torch_function_stack")),
      forward_ad_(import("torch.autograd.forward_ad")),
      stream_type_(attribute(attribute(torch_, "cuda"), "Stream")) {}

const Torch& Torch::get() {
  static constinit Once<Torch> only;
  return only.get([] { return Torch(); });
}

Object Torch::capsule_of(PyObject* tensor) const { return call(to_dlpack_, tensor); }

void Torch::refuse_if_fake(PyObject* tensor, const cuseal_tensor& memory) const {
  if (is_only_an_offset(libtorch_, tensor, memory)) {
    throw Refusal{"has no memory, as under torch.func or FakeTensorMode"};
  }
}

void Torch::refuse_if_requires_grad(PyObject* tensor, const cuseal_tensor& memory) const {
  static constinit Interned requires_grad("requires_grad");
  if (is_integral(memory.dtype)) return;
  if (libtorch_.requires_grad(tensor).value_or(true) &&
      attribute(tensor, requires_grad) == Py_True &&
      is_true(call_method(torch_, "is_grad_enabled"))) {
    throw Refusal{
        "requires gradients, which this call would lose: pass its .detach(), call under "
        "torch.no_grad(), or make an operator with cuseal.torch_op(function, backward=...)"};
  }
}

void Torch::refuse_lazy_view(PyObject* tensor, const cuseal_tensor& memory) {
  static constinit Interned is_conj("is_conj");
  static constinit Interned is_neg("is_neg");
  if (is_integral(memory.dtype)) return;
  if (memory.dtype.code == CUSEAL_COMPLEX && is_true(call_method(tensor, is_conj))) {
    throw Refusal{"is a conjugated view: pass its .resolve_conj()"};
  }
  // Asking is slow. A negated view is the .imag of a conjugated one, so it skips every other
  // number.
  if (!has_adjacent_elements(memory) && is_true(call_method(tensor, is_neg))) {
    throw Refusal{"is a negated view: pass its .resolve_neg()"};
  }
}

bool Torch::is_recording() const {
  static constinit Interned level("_current_level");
  return is_tracing() || to_integer(attribute(forward_ad_, level)) >= 0;
}

bool Torch::is_tracing() const {
  if (libtorch_.is_known_to_be_plain()) return false;
  if (is_traced_by_jit() || answers_yes(count_dispatch_modes_) || is_traced_before_dispatch())
    return true;
  libtorch_.remember_as_plain();
  return false;
}

bool Torch::is_traced_by_jit() const { return is_tracing_ != Py_None && answers_yes(is_tracing_); }

// Such a trace has a stack of its own, which is slow to ask, and also a mode for functions.
bool Torch::is_traced_before_dispatch() const {
  if (!answers_yes(count_function_modes_)) return false;
  const Object count =
      attribute_or_none(attribute(torch_, "_ops"), "_len_torch_dispatch_stack_pre_dispatch");
  return count != Py_None && answers_yes(count);
}

void Torch::refuse_if_recorded(PyObject* tensor) const {
  const auto refuse = [](const std::string& complaint) {
    throw Refusal{complaint + ", which would lose this call: make it from a " +
                  "torch.library.custom_op or a torch.autograd.Function"};
  };
  // A trace keeps an autograd.Function whole. In its forward(), forward mode is off.
  const bool is_in_function = !is_true(call_method(core_, "_is_fwd_grad_enabled")) &&
                              !is_true(call_method(torch_, "is_inference_mode_enabled"));
  if (is_traced_by_jit() && !is_in_function) refuse("is traced by torch.jit.trace");
  if (attribute(call_method(forward_ad_, "unpack_dual", tensor), "tangent") != Py_None) {
    refuse("is differentiated in forward mode");
  }
  if (is_traced_before_dispatch()) refuse("is traced by make_fx");
  const Object modes =
      call_method(import("torch.utils._python_dispatch"), "_get_current_dispatch_mode_stack");
  for (Py_ssize_t i = 0; i < checked(PySequence_Size(modes)); ++i) {
    if (has(item(modes, i), "tracer")) refuse("is traced by make_fx");
  }
}

void Torch::mark_written(PyObject* tensor) const {
  if (libtorch_.bump_version(tensor)) return;
  call(increment_version_, increments_several_ ? tuple(tensor) : Object(tensor));
}

bool Torch::lend_to(PyObject* tensor, PyObject* stream) const {
  if (type_of(stream) != stream_type_) return false;
  // The id of a stream that PyTorch only wraps is its address, which is even.
  const std::int64_t id = to_integer(attribute(stream, "stream_id"));
  if (id != 0 && id % 2 == 0) return false;
  if (!is_true(call_method(call_method(tensor, "untyped_storage"), "resizable"))) return false;
  call_method(tensor, "record_stream", stream);
  return true;
}

}  // namespace cuseal::caller
