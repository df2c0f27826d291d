// The part of pybind11 that defines a module. It has no Python object, and so needs no Python.
#pragma once

#include <cuseal/torch/definition.hpp>

namespace pybind11 {

namespace detail = cuseal::pytorch;

using size_t = std::size_t;
using ssize_t = std::ptrdiff_t;

constexpr std::nullopt_t none() { return std::nullopt; }

struct value_error : c10::ValueError {
  using ValueError::ValueError;
};
struct index_error : c10::IndexError {
  using IndexError::IndexError;
};
struct type_error : c10::TypeError {
  using TypeError::TypeError;
};

template <bool AreAllowed>
class ThreadsGuard {
 public:
  ThreadsGuard() : were_allowed_(detail::allow_threads(AreAllowed)) {}
  ThreadsGuard(const ThreadsGuard&) = delete;
  ThreadsGuard& operator=(const ThreadsGuard&) = delete;
  ~ThreadsGuard() { detail::allow_threads(were_allowed_); }

 private:
  bool were_allowed_;
};
using gil_scoped_release = ThreadsGuard<true>;
using gil_scoped_acquire = ThreadsGuard<false>;

// What may follow a function in `def`.

struct arg : detail::Parameter {
  explicit arg(const char* name = "") : Parameter{name, {}} {}

  template <class T>
  arg& operator=(const T& value) {
    usual = detail::value_of(value);
    return *this;
  }
  arg& noconvert(bool /*is_strict*/ = true) { return *this; }
  arg& none(bool /*is_allowed*/ = true) { return *this; }
};

struct arg_v : arg {
  template <class T>
  arg_v(const char* name, const T& value, const char* /*shown*/ = nullptr) : arg(name) {
    arg::operator=(value);
  }
};

inline namespace literals {
inline arg operator""_a(const char* name, std::size_t /*length*/) { return arg(name); }
}  // namespace literals

enum class return_value_policy : std::uint8_t {
  automatic,
  automatic_reference,
  take_ownership,
  copy,
  move,
  reference,
  reference_internal
};

template <class Guard>
struct call_guard {
  static_assert(std::is_same_v<Guard, gil_scoped_release>, "cuseal supplies no other call_guard");
};

// These only narrow how Python may call, or what it may do with a type.
struct Remark {};
using kw_only = Remark;
using pos_only = Remark;
using is_operator = Remark;
using arithmetic = Remark;
using module_local = Remark;
using is_final = Remark;
using dynamic_attr = Remark;

inline void annotate(detail::Definition& function, const arg& parameter) {
  add_parameter(function, parameter);
}
inline void annotate(detail::Definition& function, const char* doc) { set_doc(function, doc); }
inline void annotate(detail::Definition& function, call_guard<gil_scoped_release> /*guard*/) {
  allow_threads_in(function);
}
inline void annotate(detail::Definition& /*function*/, Remark /*remark*/) {}
inline void annotate(detail::Definition& function, return_value_policy policy) {
  using Policy = return_value_policy;
  using detail::Ownership;
  const bool is_borrowed = policy == Policy::reference || policy == Policy::automatic_reference;
  set_ownership(function, policy == Policy::reference_internal ? Ownership::first_argument
                          : is_borrowed                        ? Ownership::nobody
                                                               : Ownership::result);
}

inline constexpr std::true_type const_;

template <class... Declared>
struct OverloadCast {
  template <class Returned>
  constexpr auto operator()(Returned (*function)(Declared...)) const {
    return function;
  }
  template <class Returned, class Owner>
  constexpr auto operator()(Returned (Owner::*method)(Declared...)) const {
    return method;
  }
  template <class Returned, class Owner>
  constexpr auto operator()(Returned (Owner::*method)(Declared...) const,
                            std::true_type /*is_const*/) const {
    return method;
  }
};
template <class... Declared>
inline constexpr OverloadCast<Declared...> overload_cast;

// A module, a class or an enum.
class Scope {
 public:
  struct Attribute {
    template <class T>
    Attribute& operator=(const T& value) {
      define_constant(path, detail::Caster<T>::type, detail::value_of(value));
      return *this;
    }

    std::string path;
  };

  explicit Scope(std::string prefix = "") : prefix_(std::move(prefix)) {}

  [[nodiscard]] const std::string& prefix() const { return prefix_; }
  [[nodiscard]] Attribute attr(const char* name) const { return {prefix_ + name}; }
  [[nodiscard]] Attribute doc() const { return attr("__doc__"); }

 protected:
  template <class... Extras>
  void add(const char* role, detail::Label name, detail::Callable callable,
           const Extras&... extras) {
    [[maybe_unused]] detail::Definition& function = define(role, prefix_, name, callable);
    (annotate(function, extras), ...);
  }

 private:
  std::string prefix_;
};

class module_ : public Scope {
 public:
  using Scope::Scope;

  template <class Function, class... Extras>
  module_& def(detail::Label name, Function function, const Extras&... extras) {
    add("function", name, detail::callable_of(std::move(function)), extras...);
    return *this;
  }

  module_ def_submodule(const char* name, const char* text = nullptr) {
    detail::define_module(prefix() + name);
    module_ inner(prefix() + name + ".");
    if (text != nullptr) inner.doc() = text;
    return inner;
  }
};
using module = module_;

template <class... Declared>
struct Constructor {};
template <class Function>
struct Factory {
  Function make;
};

template <class... Declared>
Constructor<Declared...> init() {
  return {};
}
template <class Function>
Factory<Function> init(Function make) {
  return {std::move(make)};
}

// `Options` are a holder, which makes no difference, and at most one base.
template <class T, class... Options>
class class_ : public Scope {
  static_assert((0 + ... + std::is_base_of_v<Options, T>) <= 1, "cuseal binds one base of a class");

 public:
  template <class... Extras>
  class_(const Scope& scope, const char* name, const Extras&... extras)
      : Scope(scope.prefix() + name + ".") {
    (derive_from<Options>(), ...);
    (take_extra(extras), ...);
    define_class(scope.prefix(), name, detail::class_of<T>);
  }

  template <class Function, class... Extras>
  class_& def(detail::Label name, Function function, const Extras&... extras) {
    return with("method", name, std::move(function), extras...);
  }
  template <class... Declared, class... Extras>
  class_& def(Constructor<Declared...> /*constructor*/, const Extras&... extras) {
    const auto make = [](Declared... arguments) {
      if constexpr (std::is_constructible_v<T, Declared...>) {
        return std::make_unique<T>(std::forward<Declared>(arguments)...);
      } else {
        return std::unique_ptr<T>(new T{std::forward<Declared>(arguments)...});
      }
    };
    return def(init(make), extras...);
  }
  template <class Function, class... Extras>
  class_& def(Factory<Function> factory, const Extras&... extras) {
    return with("constructor", "new", std::move(factory.make), extras...);
  }
  template <class Function, class... Extras>
  class_& def_static(detail::Label name, Function function, const Extras&... extras) {
    return with("function", name, std::move(function), extras...);
  }

  template <class Get, class... Extras>
  class_& def_property_readonly(detail::Label name, Get get, const Extras&... extras) {
    return with("getter", name, std::move(get), return_value_policy::reference_internal, extras...);
  }
  template <class Get, class Set, class... Extras>
  class_& def_property(detail::Label name, Get get, Set set, const Extras&... extras) {
    return def_property_readonly(name, std::move(get), extras...)
        .with("setter", name, std::move(set));
  }
  template <class Field, class Owner, class... Extras>
  class_& def_readonly(detail::Label name, Field Owner::* field, const Extras&... extras) {
    return def_property_readonly(
        name, [field](const T& self) -> const Field& { return self.*field; }, extras...);
  }
  template <class Field>
  class_& def_readonly_static(const char* name, const Field* field) {
    attr(name) = *field;
    return *this;
  }
  template <class Field, class Owner, class... Extras>
  class_& def_readwrite(detail::Label name, Field Owner::* field, const Extras&... extras) {
    return def_readonly(name, field, extras...)
        .with("setter", name, [field](T& self, const Field& value) { self.*field = value; });
  }

 private:
  template <class Function, class... Extras>
  class_& with(const char* role, detail::Label name, Function function, const Extras&... extras) {
    add(role, name, detail::callable_of<T>(std::move(function)), extras...);
    return *this;
  }

  template <class Base>
  static void derive_from() {
    if constexpr (std::is_base_of_v<Base, T>) {
      detail::class_of<T>.base = &detail::class_of<Base>;
      detail::class_of<T>.to_base = [](void* instance) -> void* {
        return static_cast<Base*>(static_cast<T*>(instance));
      };
    }
  }

  template <class Base, class... Others>
  void take_extra(const class_<Base, Others...>& /*base*/) {
    derive_from<Base>();
  }
  void take_extra(const char* text) { doc() = text; }
  void take_extra(Remark /*remark*/) {}
};

template <class T>
class enum_ {
 public:
  template <class... Extras>
  enum_(const Scope& scope, const char* name, const Extras&... /*extras*/)
      : scope_(scope.prefix()) {
    define_class(scope_, name, detail::class_of<T>);
  }

  enum_& value(const char* name, T member, const char* /*doc*/ = nullptr) {
    define_member(detail::class_of<T>, name, static_cast<std::int64_t>(member));
    return *this;
  }
  enum_& export_values() {
    export_members(scope_, detail::class_of<T>);
    return *this;
  }

 private:
  std::string scope_;
};

}  // namespace pybind11

// A sealed library is one module, whatever its name.
#define PYBIND11_MODULE(name, variable, ...)                                   \
  static void cuseal_module_body(::pybind11::module_&);                        \
  static const ::cuseal::pytorch::Registration cuseal_module_registration([] { \
    ::pybind11::module_ whole;                                                 \
    cuseal_module_body(whole);                                                 \
  });                                                                          \
  void cuseal_module_body([[maybe_unused]] ::pybind11::module_& variable)
