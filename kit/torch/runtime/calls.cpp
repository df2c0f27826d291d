// One call of an extension's function.
#include "frame.hpp"
#include "module.hpp"

namespace cuseal::pytorch {
namespace {

const Callable& kernel_for(const Definition& definition, Stream stream) {
  if (definition.kernels.empty()) return definition.callable;
  const char* device = stream.is_cpu() ? "CPU" : "CUDA";
  for (const char* key :
       {device, "CompositeExplicitAutograd", "CompositeImplicitAutograd", "Meta"}) {
    if (const auto found = definition.kernels.find(key); found != definition.kernels.end())
      return found->second;
  }
  throw c10::NotImplementedError(text("Could not run '", definition.path,
                                      "' with arguments from the '", device, "' backend."));
}

// A default that no description can hold is described as None, and put in here.
cuseal_value with_default(const Parameter& parameter, const Type& type, const cuseal_value& given) {
  if (given.tag != CUSEAL_VALUE_NONE || !parameter.usual || type.kind == Kind::optional)
    return given;
  if (parameter.usual->tag != CUSEAL_VALUE_ARRAY) return *parameter.usual;
  return {CUSEAL_VALUE_TENSOR, 0, 0, &static_cast<cuseal_array*>(parameter.usual->pointer)->tensor};
}

class ThreadsAllowed {
 public:
  explicit ThreadsAllowed(bool is_wanted) : is_wanted_(is_wanted) {
    if (is_wanted_) allow_threads(true);
  }
  ThreadsAllowed(const ThreadsAllowed&) = delete;
  ThreadsAllowed& operator=(const ThreadsAllowed&) = delete;
  ~ThreadsAllowed() {
    if (is_wanted_) allow_threads(false);
  }

 private:
  bool is_wanted_;
};

template <class... Kinds>
bool is_any(const std::exception& error) {
  return (... || (dynamic_cast<const Kinds*>(&error) != nullptr));
}

// As pybind11 and PyTorch translate them.
const char* python_kind_of(const std::exception& error) {
  if (is_any<c10::IndexError, std::out_of_range>(error)) return "IndexError";
  if (is_any<c10::ValueError, std::invalid_argument, std::domain_error, std::length_error,
             std::range_error>(error))
    return "ValueError";
  if (is_any<c10::TypeError>(error)) return "TypeError";
  if (is_any<c10::NotImplementedError>(error)) return "NotImplementedError";
  return is_any<std::overflow_error>(error) ? "OverflowError" : "RuntimeError";
}

[[noreturn]] void fail_with(cuseal_host* host, const char* kind, const char* message) {
  if (host != nullptr) host->report(host, kind, message);
  throw Error(std::string_view(kind) == "NotImplementedError" ? CUSEAL_UNSUPPORTED
                                                              : CUSEAL_INVALID_ARGUMENT,
              message);
}

}  // namespace

const Definition* find_definition(const char* name) {
  const auto& functions = whole_module().functions;
  const auto found = std::ranges::find(functions, name, &Definition::name);
  TORCH_CHECK(found != functions.end(),
              "the module defined this function while it was built, and now does not");
  return &*found;
}

// Nothing is put in order with the default stream, since PyTorch's build would not do that either.
void run_definition(const Definition* definition, detail::Call& call, const cuseal_value* given,
                    cuseal_value& result) {
  std::array<cuseal_value, note::most_parameters> values;
  std::array<Argument, note::most_parameters> arguments;
  for (std::size_t i = 0; const Parameter& parameter : definition->parameters) {
    values[i] = with_default(parameter, *definition->parameter_types()[i], given[i]);
    arguments[i] = {&values[i], parameter.name.c_str()};
    ++i;
  }
  detail::enter(call, true);
  const Frame frame(call, definition->ownership);
  try {
    // PyTorch gives up the GIL for any operator. One on a GPU would spend longer on that than with
    // it.
    const bool is_long_operator = !definition->kernels.empty() && call.stream.is_cpu();
    const ThreadsAllowed allowed(definition->allows_threads || is_long_operator);
    const Callable& callable = kernel_for(*definition, call.stream);
    callable.invoke(callable.function, arguments.data(), result);
  } catch (const Error&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    fail_with(frame.host, python_kind_of(error), error.what());
  } catch (...) {
    fail_with(frame.host, "RuntimeError", "Caught an unknown exception!");
  }
}

}  // namespace cuseal::pytorch
