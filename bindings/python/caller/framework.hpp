// What is known of each type of array: how to get at its memory, and on which stream it works.
#pragma once

#include "dlpack.hpp"
#include "python.hpp"

#include <cstdint>
#include <optional>

namespace cuseal::caller {

struct Framework {
  enum class Protocol : std::uint8_t {
    exchange_table,
    torch_capsule,
    attributes,
    own,
    ndarray,
    buffer,
    dlpack
  };

  // NULL if the object is no array.
  static const Framework* of(PyObject* object);

  // The CUstream that it is working on. Nothing if it has no such notion: calls then synchronise.
  [[nodiscard]] std::optional<void*> current_stream(int device_id) const;
  [[nodiscard]] bool has_current_stream() const { return current_stream_getter != Py_None; }
  [[nodiscard]] bool can_allocate_on(cuseal_device device) const {
    return device.device_type == CUSEAL_CPU ? allocates_on_host : has_current_stream();
  }

  Protocol protocol;
  const dlpack::ExchangeTable* table;
  bool is_immutable;
  bool is_torch;
  bool is_torchs_own;  // A Tensor or a Parameter, and no subclass that may answer in Python.
  bool allocates_on_host;
  Object current_stream_getter;  // Or None.
  Object in_python;              // From frameworks.py.
  bool is_tracer = false;        // Of JAX, with no memory.
};

}  // namespace cuseal::caller
