// What PYBIND11_MODULE and TORCH_LIBRARY define. Their bodies run once while the library is built,
// to describe it, and again before its first call.
#pragma once

#include <cuseal/torch/casters.hpp>

#include <functional>

namespace cuseal::pytorch {

// A function, a lambda or a method, without its type.
struct Callable {
  const Type* signature;  // Its items are the result, and then the parameters.
  void (*invoke)(void* function, const Argument* arguments, cuseal_value& result);
  void* function;
};

template <class Returned, class... Declared>
struct Signature {
  template <class Function>
  static Callable callable(Function function) {
    const auto invoke = [](void* kept, const Argument* arguments, cuseal_value& result) {
      run(*static_cast<Function*>(kept), arguments, result, std::index_sequence_for<Declared...>());
    };
    return {&Holding<Kind::tuple, Returned, Declared...>::type, invoke,
            new Function(std::move(function))};
  }

 private:
  template <class Parameter>
  using Taken = decltype(CasterOf<Parameter>::take(Argument()));
  // An instance is copied, where all else is moved.
  template <class Parameter>
  using Passed = std::conditional_t<
      std::is_reference_v<Taken<Parameter>> && !std::is_reference_v<Parameter>, Taken<Parameter>,
      std::conditional_t<std::is_lvalue_reference_v<Parameter>, Taken<Parameter>&,
                         std::remove_reference_t<Taken<Parameter>>&&>>;

  template <class Function, std::size_t... Index>
  static void run(Function& function, [[maybe_unused]] const Argument* arguments,
                  [[maybe_unused]] cuseal_value& result,
                  std::index_sequence<Index...> /*indices*/) {
    [[maybe_unused]] std::tuple<Taken<Declared>...> taken{
        CasterOf<Declared>::take(arguments[Index])...};
    if constexpr (std::is_void_v<Returned>) {
      std::invoke(function, static_cast<Passed<Declared>>(std::get<Index>(taken))...);
    } else {
      CasterOf<Returned>::give(
          std::invoke(function, static_cast<Passed<Declared>>(std::get<Index>(taken))...), result);
    }
  }
};

template <class... Self, class Returned, class Owner, class... Declared>
Signature<Returned, Self..., Declared...> method_signature(Returned (Owner::*)(Declared...));
template <class... Self, class Returned, class Owner, class... Declared>
Signature<Returned, Self..., Declared...> method_signature(Returned (Owner::*)(Declared...) const);
template <class Returned, class... Declared>
Signature<Returned, Declared...> function_signature(Returned (*)(Declared...));

// `Self` is the class that a method is called on, which may only have inherited it.
template <class Self = void, class Function>
Callable callable_of(Function function) {
  if constexpr (std::is_member_function_pointer_v<Function>) {
    return decltype(method_signature<Self&>(function))::callable(function);
  } else if constexpr (std::is_pointer_v<Function>) {
    return decltype(function_signature(function))::callable(function);
  } else {
    return decltype(method_signature(&Function::operator()))::callable(std::move(function));
  }
}

// A name, and the line that gives it.
struct Label {
  Label(const char* text, const char* file = __builtin_FILE(), int line = __builtin_LINE())
      : text(text), file(file), line(line) {}

  const char* text;
  const char* file;
  int line;
};

struct Parameter {
  std::string name;
  std::optional<cuseal_value> usual;
};

// Who owns an instance whose reference or address is returned.
enum class Ownership : std::uint8_t { result, nobody, first_argument };

struct Definition;

// These are in runtime/module.cpp and runtime/operators.cpp. A scope is "", or a path and a dot.
Definition& define(const char* role, const std::string& scope, Label label, Callable callable);
void add_parameter(Definition& definition, Parameter parameter);
void set_doc(Definition& definition, const char* doc);
void set_ownership(Definition& definition, Ownership ownership);
void allow_threads_in(Definition& definition);
void define_class(const std::string& scope, const char* name, Class& type);
void define_member(const Class& type, const char* name, std::int64_t number);
void export_members(const std::string& scope, const Class& type);
void define_constant(const std::string& path, const Type& type, cuseal_value value);
void define_module(const std::string& path);
// Either takes a bare name, or a whole schema.
void define_operator(const std::string& space, Label schema, const std::vector<const char*>& tags);
void define_kernel(const std::string& space, Label name, const char* key, Callable callable);

// Lets other threads of the caller run, or stops that. Returns how it was before.
bool allow_threads(bool are_allowed);

// Making one adds a body to those that run.
struct Registration {
  explicit Registration(void (*body)()) noexcept;

  void (*body)();
  const Registration* next = nullptr;
};

}  // namespace cuseal::pytorch
