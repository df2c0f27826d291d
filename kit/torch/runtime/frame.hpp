// What one call of an extension's function keeps while it runs.
#pragma once

#include "tensors.hpp"

#include <cuseal/torch/definition.hpp>

#include <runtime.hpp>

namespace cuseal::pytorch {

class Frame {
 public:
  struct TensorArgument {
    std::int64_t name;  // The host's, or 0.
    at::Tensor tensor;
  };

  Frame(detail::Call& call, Ownership ownership);
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;
  ~Frame();

  // The innermost on this thread, or NULL.
  static Frame* running();
  // Has the host keep an argument's memory alive. False if it does not.
  bool keep(Storage& storage) const;
  void keep_all() const;

  detail::Call& call;
  cuseal_host* const host;
  const Ownership ownership;
  std::vector<TensorArgument> tensors;
  std::vector<std::shared_ptr<void>> instances;
  std::vector<std::shared_ptr<void>> temporaries;
  std::vector<Stream> streams;  // That the extension has made current. The last counts.

 private:
  Frame* outer_;
};

}  // namespace cuseal::pytorch
