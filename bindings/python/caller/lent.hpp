// A framework's array, while a library has it.
#pragma once

#include "framework.hpp"

#include <cuseal/entry.h>

#include <array>

namespace cuseal::caller {

struct Lent {
  cuseal_array array;
  const Framework* framework;
  PyObject* object;  // Or NULL, and then:
  void* torch_handle;
  std::array<std::int64_t, CUSEAL_MAX_RANK> shape;
  std::int64_t rows;  // Before any truncation.

  // The array owns what it is given.
  static cuseal_array* lend(const Framework* framework, const cuseal_tensor& like, void* data,
                            Object object, void* torch_handle);
  // NULL unless `lend` made it.
  static const Lent* behind(const cuseal_array& array);

  [[nodiscard]] Object to_python() const;
};

}  // namespace cuseal::caller
