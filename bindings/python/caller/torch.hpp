// What PyTorch keeps beside a tensor's memory, which neither its exchange table nor DLPack shows.
#pragma once

#include "libtorch.hpp"
#include "python.hpp"

#include <cuseal/types.h>

namespace cuseal::caller {

class Torch {
 public:
  // PyTorch must have been imported.
  static const Torch& get();

  [[nodiscard]] const Libtorch& libtorch() const { return libtorch_; }

  // DLPack with no stream: unlike __dlpack__, it makes nothing wait.
  [[nodiscard]] Object capsule_of(PyObject* tensor) const;

  // These four throw a Refusal.
  void refuse_if_requires_grad(PyObject* tensor, const cuseal_tensor& memory) const;
  void refuse_if_fake(PyObject* tensor, const cuseal_tensor& memory) const;
  static void refuse_lazy_view(PyObject* tensor, const cuseal_tensor& memory);
  void refuse_if_recorded(PyObject* tensor) const;
  // Whether a trace or forward-mode differentiation may be under way.
  [[nodiscard]] bool is_recording() const;
  // The same, of a trace alone. Having asked also lets libtorch allocate.
  bool is_tracing() const;  // NOLINT(modernize-use-nodiscard)

  // So that autograd notices if it saved what the tensor held.
  void mark_written(PyObject* tensor) const;

  // Keeps the tensor's block from reuse until the stream's work so far is done. False if the block
  // is not PyTorch's own, or the stream is not, and so may be destroyed before the tensor is.
  bool lend_to(PyObject* tensor, PyObject* stream) const;

 private:
  Torch();

  [[nodiscard]] bool is_traced_by_jit() const;
  [[nodiscard]] bool is_traced_before_dispatch() const;

  Object torch_;
  Object core_;
  Libtorch libtorch_;
  Object to_dlpack_;
  Object increment_version_;  // Its public wrapper takes twice as long.
  bool increments_several_;
  Object is_tracing_;  // Or None, since PyTorch is removing TorchScript.
  Object count_dispatch_modes_;
  Object count_function_modes_;
  Object forward_ad_;
  Object stream_type_;
};

}  // namespace cuseal::caller
