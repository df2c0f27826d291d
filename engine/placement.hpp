// Puts the tensors of one call where its back end can reach them.
#pragma once

#include <cuseal/kit/stream.hpp>
#include <cuseal/kit/view.hpp>

#include <array>
#include <cstddef>
#include <optional>

namespace cuseal::engine {

// On a CUDA stream, whose context must be current, a host tensor gets a stand-in on the device.
class Placement {
 public:
  explicit Placement(Stream stream);
  ~Placement();
  Placement(const Placement&) = delete;
  Placement& operator=(const Placement&) = delete;

  template <class T>
  T* operator()(const View<T>& view) {
    return static_cast<T*>(
        place(view, const_cast<std::remove_const_t<T>*>(view.data()), !std::is_const_v<T>));
  }

  template <class AnyView>
  typename AnyView::Element* operator()(const std::optional<AnyView>& view) {
    return view ? (*this)(*view) : nullptr;
  }

  // Brings the outputs back, and blocks if any tensor was in pageable memory.
  void finish();

 private:
  struct StandIn {
    void* on_device;
    void* output;  // NULL for an input.
    std::size_t bytes;
  };

  void* place(const Tensor& tensor, void* data, bool is_output);

  Stream stream_;
  std::array<StandIn, 8> stand_ins_{};
  std::size_t count_ = 0;
  bool blocks_ = false;
};

}  // namespace cuseal::engine
