// Operators, which Python finds under torch.ops.
#pragma once

#include <ATen/ATen.h>
#include <cuseal/torch/definition.hpp>

namespace c10 {

// A dispatch key or a tag is its name, which is all that PyTorch is told.
#define CUSEAL_TORCH_NAMED(name) static constexpr const char* name = #name;

struct DispatchKey {
  CUSEAL_TORCH_NAMED(CPU)
  CUSEAL_TORCH_NAMED(CUDA)
  CUSEAL_TORCH_NAMED(Meta)
  CUSEAL_TORCH_NAMED(CompositeExplicitAutograd)
  CUSEAL_TORCH_NAMED(CompositeImplicitAutograd)
  static constexpr const char* CatchAll = CompositeImplicitAutograd;

  DispatchKey(const char* name = CatchAll) : name(name) {}
  DispatchKey(DeviceType device) : name(device == kCUDA ? CUDA : device == kMeta ? Meta : CPU) {}

  const char* name;
};

}  // namespace c10

namespace at {

struct Tag {
  CUSEAL_TORCH_NAMED(cudagraph_unsafe)
  CUSEAL_TORCH_NAMED(data_dependent_output)
  CUSEAL_TORCH_NAMED(dynamic_output_shape)
  CUSEAL_TORCH_NAMED(flexible_layout)
  CUSEAL_TORCH_NAMED(needs_contiguous_strides)
  CUSEAL_TORCH_NAMED(needs_exact_strides)
  CUSEAL_TORCH_NAMED(needs_fixed_stride_order)
  CUSEAL_TORCH_NAMED(nondeterministic_bitwise)
  CUSEAL_TORCH_NAMED(nondeterministic_seeded)
  CUSEAL_TORCH_NAMED(pointwise)
  CUSEAL_TORCH_NAMED(pt2_compliant_tag)
};

}  // namespace at

namespace torch {

struct CppFunction {
  template <class Function>
  CppFunction(Function function) : callable(cuseal::pytorch::callable_of(std::move(function))) {}

  cuseal::pytorch::Callable callable;
  std::optional<DispatchKey> key;
};

inline CppFunction dispatch(DispatchKey key, CppFunction function) {
  function.key = key;
  return function;
}

inline const char* schema(const char* text) { return text; }

class Library {
  using Label = cuseal::pytorch::Label;
  using Tags = std::vector<const char*>;

 public:
  explicit Library(const char* space, DispatchKey key = {}) : space_(space), key_(key) {}

  Library& def(Label schema, const Tags& tags = {}) {
    define_operator(space_, schema, tags);
    return *this;
  }
  // A template, so that tags in braces are never taken for the function.
  template <class Function, std::enable_if_t<!std::is_same_v<Function, Tags>, int> = 0>
  Library& def(Label schema, Function function, const Tags& tags = {}) {
    return def(schema, tags).impl(schema, std::move(function));
  }

  Library& impl(Label name, const CppFunction& function) {
    define_kernel(space_, name, function.key.value_or(key_).name, function.callable);
    return *this;
  }
  Library& impl(Label name, DispatchKey key, const CppFunction& function) {
    return impl(name, dispatch(key, function));
  }

  // These ask only for a better message where the Python part has not been imported.
  Library& set_python_module(const char* /*name*/, const char* /*context*/ = "") { return *this; }
  Library& impl_abstract_pystub(const char* name, const char* context = "") {
    return set_python_module(name, context);
  }

 private:
  std::string space_;
  DispatchKey key_;
};

// From before TORCH_LIBRARY.
struct RegisterOperators {
  RegisterOperators() = default;
  template <class Function>
  RegisterOperators(cuseal::pytorch::Label schema, Function function) {
    op(schema, std::move(function));
  }

  template <class Function>
  RegisterOperators& op(cuseal::pytorch::Label schema, Function function) {
    Library("").def(schema, std::move(function));
    return *this;
  }
};

}  // namespace torch

#define TORCH_FN(function) (function)
#define TORCH_SELECTIVE_NAME(name) name
#define TORCH_SELECTIVE_SCHEMA(schema) schema

#define TORCH_LIBRARY(space, variable) CUSEAL_TORCH_LIBRARY(#space, CatchAll, variable, __COUNTER__)
#define TORCH_LIBRARY_FRAGMENT(space, variable) TORCH_LIBRARY(space, variable)
#define TORCH_LIBRARY_IMPL(space, key, variable) \
  CUSEAL_TORCH_LIBRARY(#space, key, variable, __COUNTER__)

#define CUSEAL_TORCH_LIBRARY(space, key, variable, id)                                        \
  static void C10_CONCATENATE(cuseal_library_, id)(::torch::Library&);                        \
  static const ::cuseal::pytorch::Registration C10_CONCATENATE(cuseal_registration_, id)([] { \
    ::torch::Library library(space, ::c10::DispatchKey::key);                                 \
    C10_CONCATENATE(cuseal_library_, id)(library);                                            \
  });                                                                                         \
  void C10_CONCATENATE(cuseal_library_, id)([[maybe_unused]] ::torch::Library & variable)
