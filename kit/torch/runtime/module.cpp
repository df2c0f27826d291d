#include "module.hpp"

#include <cuseal/kit/export/call.hpp>

#include <charconv>

namespace cuseal::pytorch {
namespace {

// Only the constructors of the library's statics write these.
const Registration* first_registration = nullptr;
const Registration** end_of_registrations = &first_registration;

std::string python_string(std::string_view bytes) {
  std::string literal;
  for (const char byte : bytes)
    literal += byte == '\n'                  ? "\\n"
               : byte == '\r'                ? "\\r"
               : byte == '\0'                ? "\\0"
                                               "00"
               : byte == '\\' || byte == '"' ? std::string{'\\', byte}
                                             : std::string{byte};
  return text("\"", literal, "\"");
}

std::string python_real(double number) {
  if (std::isnan(number)) return "...";
  if (std::isinf(number)) return number < 0 ? "-1e999" : "1e999";
  std::array<char, 32> digits{};
  return {digits.data(),
          std::to_chars(digits.begin(), digits.end(), number, std::chars_format::scientific).ptr};
}

}  // namespace

Registration::Registration(void (*body)()) noexcept : body(body) {
  *std::exchange(end_of_registrations, &next) = this;
}

Module& module_so_far() {
  static auto& only = *new Module;
  return only;
}

const Module& whole_module() {
  static const Module& whole = []() -> Module& {
    for (const Registration* each = first_registration; each != nullptr; each = each->next)
      each->body();
    finish_operators();
    for (Definition& each : module_so_far().functions) complete_parameters(each);
    return module_so_far();
  }();
  return whole;
}

const std::string& Module::unique_name(std::string path) {
  std::ranges::replace_if(
      path, [](unsigned char letter) { return letter < 0x80 && std::isalnum(letter) == 0; }, '_');
  if (path.empty() || std::isdigit(static_cast<unsigned char>(path[0])) != 0) path.insert(0, "_");
  const auto is_taken = [&](const std::string& name) {
    return std::ranges::count(names, name) > 0 || name == "last_error" ||
           name == "last_error_cause" || name == "kit__runtime";
  };
  std::string name = path;
  for (int count = 2; is_taken(name); ++count) name = text(path, "_", count);
  return names.emplace_back(name);
}

Definition& define(const char* role, const std::string& scope, Label label, Callable callable) {
  Module& module = module_so_far();
  const std::string path = scope + label.text;
  module.functions.push_back({module.unique_name(path),
                              role,
                              path,
                              label,
                              callable,
                              {},
                              "",
                              Ownership::result,
                              false,
                              {}});
  Definition& made = module.functions.back();
  if (made.role != "function" && made.role != "constructor")
    made.parameters.push_back({"self", {}});
  return made;
}

void add_parameter(Definition& definition, Parameter parameter) {
  definition.parameters.push_back(std::move(parameter));
}
void set_doc(Definition& definition, const char* doc) { definition.doc = doc; }
void set_ownership(Definition& definition, Ownership ownership) {
  definition.ownership = ownership;
}
void allow_threads_in(Definition& definition) { definition.allows_threads = true; }

void complete_parameters(Definition& definition) {
  std::vector<Parameter>& parameters = definition.parameters;
  parameters.resize(definition.parameter_types().size());
  const bool has_self =
      !parameters.empty() && parameters[0].name == "self" && definition.kernels.empty();
  for (int place = has_self ? -1 : 0; Parameter& each : parameters) {
    if (each.name.empty()) each.name = text("arg", place);
    ++place;
  }
}

void define_class(const std::string& scope, const char* name, Class& type) {
  Module& module = module_so_far();
  type.name = module.unique_name(scope + name).c_str();
  module.placements.push_back({"type", scope + name, type.name});
  if (type.base != nullptr && type.base->name != nullptr)
    module.placements.push_back({"base", scope + name, type.base->name});
}

void define_member(const Class& type, const char* name, std::int64_t number) {
  module_so_far().members[&type].push_back({name, number});
  module_so_far().placements.push_back({"enumerator", text(type.name, ".", name), text(number)});
}

void export_members(const std::string& scope, const Class& type) {
  for (const Member& each : module_so_far().members[&type])
    module_so_far().placements.push_back({"member", scope + each.name, type.name});
}

void define_constant(const std::string& path, const Type& type, cuseal_value value) {
  module_so_far().placements.push_back({"constant", path, python_literal(type, value)});
  detail::release_result(&value);
}

void define_module(const std::string& path) {
  module_so_far().placements.push_back({"module", path, ""});
}

std::string python_literal(const Type& type, const cuseal_value& value) {
  const auto* items = static_cast<const cuseal_value*>(value.pointer);
  if (value.tag == CUSEAL_VALUE_NONE) return "None";
  if (type.kind == Kind::optional) return python_literal(*type.items[0], value);
  if (value.tag == CUSEAL_VALUE_BOOL) return value.integer != 0 ? "True" : "False";
  if (value.tag == CUSEAL_VALUE_INT) return text(value.integer);
  if (value.tag == CUSEAL_VALUE_UINT) return text(static_cast<std::uint64_t>(value.integer));
  if (value.tag == CUSEAL_VALUE_FLOAT) return python_real(value.real);
  if (value.tag == CUSEAL_VALUE_STRING)
    return python_string(
        {static_cast<const char*>(value.pointer), static_cast<std::size_t>(value.integer)});
  TORCH_CHECK(value.tag == CUSEAL_VALUE_LIST,
              "an attribute of a module cannot be a tensor or an object");
  const bool is_tuple = type.kind == Kind::tuple;
  std::string joined;
  for (std::int64_t i = 0; i < value.integer; ++i)
    joined += python_literal(*type.items[is_tuple ? i : 0], items[i]) + ",";
  return is_tuple ? text("(", joined, ")") : text("[", joined, "]");
}

}  // namespace cuseal::pytorch
