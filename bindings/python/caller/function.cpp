#include "function.hpp"

#include "call.hpp"
#include "xla.hpp"

#include <cuseal/kit/error.hpp>
#include <unicode.hpp>
#include <writers.hpp>

#include <algorithm>
#include <array>

namespace cuseal::caller {
namespace {

// What a built-in function is bound to. Those have the fastest calls of the limited API.
struct Function {
  Callee callee;
  std::string doc;
  PyMethodDef definition{};
};

using FunctionBox = Box<std::unique_ptr<Function>>;

Object bind_and_call(const Callee& callee, PyObject* const* values, std::size_t positional,
                     PyObject* keywords) {
  const bindings::Function& description = callee.description;
  const auto& parameters = description.parameters;
  const auto refuse = [&](const std::string& complaint) {
    throw Misuse(PyExc_TypeError, description.name + "() " + complaint);
  };
  if (!description.obstacle.empty()) {
    throw Failure(CUSEAL_UNSUPPORTED,
                  description.name + " cannot be called: " + description.obstacle);
  }
  if (positional > parameters.size()) {
    const std::size_t hidden = description.is_kernel ? note::launch_parameters : 0;
    refuse(text("takes ", parameters.size() - hidden, " positional arguments, but ",
                positional - hidden, " were given"));
  }
  if (keywords == nullptr && positional == parameters.size())
    return call_function(callee, {values, positional}, nullptr);

  std::array<PyObject*, note::most_parameters + 1> bound;  // The stream follows the others.
  std::fill(std::copy_n(values, positional, bound.begin()), &bound[parameters.size()] + 1, nullptr);
  for (Py_ssize_t i = 0; keywords != nullptr && i < PyTuple_Size(keywords); ++i) {
    const char* utf8 = PyUnicode_AsUTF8AndSize(PyTuple_GetItem(keywords, i), nullptr);
    if (utf8 == nullptr) throw Raised();
    const std::string_view name = utf8;
    const auto found = std::ranges::find_if(parameters, [&](const bindings::Member& each) {
      return each.name == name || (description.is_extension && each.source_name == name);
    });
    if (found == parameters.end() && name != "stream") refuse(text("has no argument `", name, "`"));
    PyObject*& slot = bound[found - parameters.begin()];
    if (slot != nullptr) refuse(text("got two values for `", name, "`"));
    slot = values[positional + i];
  }
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (bound[i] == nullptr && !parameters[i].value)
      refuse("is missing the argument `" + parameters[i].name + "`");
  }
  return call_function(callee, {bound.data(), parameters.size()}, bound[parameters.size()]);
}

PyObject* enter(PyObject* self, PyObject* const* values, Py_ssize_t positional,
                PyObject* keywords) {
  return for_python(
      [&] { return bind_and_call(FunctionBox::of(self)->callee, values, positional, keywords); });
}

// A built-in is pickled as an attribute of what it is bound to, so that stands for the module.
Object reduce_to_module(PyObject* self) {
  return call_method(FunctionBox::of(self)->callee.library->module, "__reduce__");
}

// These three serve the operators, which take functions from any copy of this extension.
Object description_in_json(PyObject* self) {
  const Callee& callee = FunctionBox::of(self)->callee;
  bindings::Description alone{{}, {}, callee.library->types, {}, {}};
  (callee.description.obstacle.empty() ? alone.functions : alone.skipped)
      .push_back(callee.description);
  return string(write_json(alone));
}

Object attributes_for_xla(PyObject* self, PyObject* arguments, PyObject* buffers) {
  Py_INCREF(self);  // An executable may call it at any time.
  return xla_attributes(FunctionBox::of(self)->callee, arguments, buffers);
}

Object handlers_for_xla(PyObject* /*self*/) {
  return tuple(attribute(sibling("errors"), "PACKAGE"), xla_handlers());
}

std::string signature_of(const bindings::Function& description) {
  if (!description.obstacle.empty()) return "(*arguments, **keywords)";
  std::string signature = "(";
  for (const auto& [name, source_name, type, value] : description.parameters) {
    signature += text(name, value ? "=" + python_literal(type, *value) : "", ", ");
  }
  return signature + "*, stream=None)";
}

}  // namespace

Object make_function(Callee callee) {
  const Object module_name = attribute(callee.library->module, "__name__");
  auto function = std::make_unique<Function>(Function{std::move(callee), "", {}});
  const bindings::Function& description = function->callee.description;
  const std::string signature = signature_of(description);
  // CPython reads a signature from a docstring that starts like this.
  function->doc =
      text(description.name, signature, "\n--\n\n", bindings::documentation_of(description));
  PyMethodDef& definition = function->definition;
  definition = {description.name.c_str(),
                reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(enter)),
                METH_FASTCALL | METH_KEYWORDS, function->doc.c_str()};
  const Object self = FunctionBox::make(FunctionBox::type, std::move(function));
  Object builtin = owned(PyCFunction_NewEx(&definition, self, module_name));

  // But it reads that as ASCII.
  if (std::ranges::all_of(signature, [](unsigned char byte) { return byte < 0x80; }))
    return builtin;
  return call_method(sibling("classes"), "Signed", builtin, string(signature));
}

void add_functions(PyObject* module) {
  static std::array methods{method<reduce_to_module>("__reduce__"),
                            method<description_in_json>("description"),
                            method<attributes_for_xla>("xla_attributes"),
                            method<handlers_for_xla>("xla_handlers"), PyMethodDef{}};
  FunctionBox::add_to(module, "cuseal.Library", {{Py_tp_methods, methods.data()}});
}

}  // namespace cuseal::caller
