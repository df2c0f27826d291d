// The types that an exported function may take: each one's C type, description and checks.
#pragma once

#include <cuseal/kit/note.hpp>
#include <cuseal/kit/view.hpp>

#include <optional>
#include <type_traits>

namespace cuseal::detail {

template <class T>
constexpr note::Parameter describe_parameter(note::Role role, std::uint8_t flags) {
  if constexpr (std::is_void_v<T>) {
    return {role, flags, 0, 0};
  } else {
    constexpr cuseal_dtype dtype = dtype_of<std::remove_const_t<T>>();
    return {role, flags, dtype.code, dtype.bits};
  }
}

template <class T>
struct Parameter {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8,
                "an exported function takes views, integers, float, double and bool");
  using C = T;
  static constexpr note::Parameter description = describe_parameter<T>(note::Role::scalar, 0);

  static T take(const char* /*name*/, T value, Stream /*stream*/) { return value; }
  static const Tensor* tensor_in(T /*value*/) { return nullptr; }
};

// A handle that another function of the library has made. Bindings take it as its address.
template <class Handle>
  requires std::is_class_v<Handle>
struct Parameter<const Handle*> {
  using C = const Handle*;
  static constexpr note::Parameter description = Parameter<std::uintptr_t>::description;

  static C take(const char* name, C handle, Stream /*stream*/) { return &not_null(name, handle); }
  static const Tensor* tensor_in(C /*handle*/) { return nullptr; }
};

template <class AnyView, std::uint8_t Flags, class T = typename AnyView::Element>
struct TensorParameter {
  using C = ConstLike<cuseal_tensor, T>*;
  static constexpr note::Parameter description =
      describe_parameter<T>(std::is_const_v<T> ? note::Role::read : note::Role::written, Flags);

  static AnyView take(const char* name, C raw, Stream stream) {
    const Tensor tensor(name, raw);
    if constexpr ((Flags & note::Parameter::staged) != 0) {
      tensor.require_host_or_device_of(stream);
    } else {
      tensor.require_reachable_from(stream);
    }
    return AnyView(tensor);
  }
  static const Tensor* tensor_in(const AnyView& view) { return &view; }
};

template <class T>
struct Parameter<View<T>> : TensorParameter<View<T>, 0> {};
template <class T>
struct Parameter<StridedView<T>> : TensorParameter<StridedView<T>, note::Parameter::strided> {};
template <class T>
struct Parameter<StagedView<T>> : TensorParameter<StagedView<T>, note::Parameter::staged> {};
template <class T>
struct Parameter<StagedStridedView<T>>
    : TensorParameter<StagedStridedView<T>, note::Parameter::staged | note::Parameter::strided> {};

template <class AnyView>
struct Parameter<std::optional<AnyView>> {
  static_assert(std::is_base_of_v<Tensor, AnyView>, "only a view can be optional");
  using Required = Parameter<AnyView>;
  using C = typename Required::C;
  static constexpr note::Parameter description{
      Required::description.role, Required::description.flags | note::Parameter::optional,
      Required::description.code, Required::description.bits};

  static std::optional<AnyView> take(const char* name, C raw, Stream stream) {
    if (raw == nullptr) return std::nullopt;
    return Required::take(name, raw, stream);
  }
  static const Tensor* tensor_in(const std::optional<AnyView>& view) {
    return view ? &*view : nullptr;
  }
};

}  // namespace cuseal::detail
