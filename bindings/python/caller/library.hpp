// A library that is loaded, and each of its functions.
#pragma once

#include "module.hpp"

#include <cuseal/entry.h>

#include <description.hpp>

#include <memory>

namespace cuseal::caller {

struct Library {
  Object module;
  // Only libcuseal's own functions know the streams by which Ctrl-C cancels a call.
  bool is_libcuseal;

  [[nodiscard]] Object class_of(const bindings::Type& type) const {
    return owned(PyMapping_GetItemString(classes, type.name.c_str()));
  }

  std::vector<bindings::Type> types;
  Object classes = owned(PyDict_New());
};

struct Callee {
  std::shared_ptr<const Library> library;
  bindings::Function description;
  cuseal_entry entry = nullptr;
  void* typed_function = nullptr;  // Of a library that 1.0 sealed, which has no entries.
  void (*release_result)(cuseal_value* result) = nullptr;
  const char* (*last_error)() = nullptr;
  const char* (*last_error_cause)() = nullptr;
};

}  // namespace cuseal::caller
