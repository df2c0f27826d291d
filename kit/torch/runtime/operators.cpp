// The operators of TORCH_LIBRARY: their schemas, and their kernels.
#include "module.hpp"

#include <cuseal/kit/error.hpp>

#include <charconv>

namespace cuseal::pytorch {
namespace {

struct Operator {
  Label label;
  std::string schema;  // From its parenthesis on, or nothing if the kernel's types say it.
  bool is_defined = false;
  std::vector<const char*> tags;
  Kernels kernels;
};

// By names such as space::name.overload.
std::map<std::string, Operator>& operators() {
  static auto& all = *new std::map<std::string, Operator>;
  return all;
}

std::string_view trimmed(std::string_view words) {
  constexpr std::string_view blank = " \t\r\n";
  words.remove_prefix(std::min(words.find_first_not_of(blank), words.size()));
  return words.substr(0, words.find_last_not_of(blank) + 1);
}

Operator& operator_of(const std::string& space, Label label) {
  const std::string_view whole = label.text;
  const std::string name(trimmed(whole.substr(0, whole.find('('))));
  const std::string full = name.find("::") == std::string::npos ? text(space, "::", name) : name;
  return operators().try_emplace(full, Operator{label, "", false, {}, {}}).first->second;
}

std::string inferred(const Type& type) {
  if (type.kind == Kind::optional) return inferred(*type.items[0]) + "?";
  if (type.kind == Kind::list) return inferred(*type.items[0]) + "[]";
  if (type.kind == Kind::tensor) return "Tensor";
  if (type.kind == Kind::none) return "()";
  if (type.kind == Kind::tuple) {
    std::string items;
    for (const Type* item : std::span(type.items, type.item_count))
      items += text(items.empty() ? "" : ", ", inferred(*item));
    return text("(", items, ")");
  }
  if (&type == &Caster<c10::ScalarType>::type) return "ScalarType";
  if (&type == &Caster<c10::Device>::type) return "Device";
  if (&type == &Caster<c10::Scalar>::type) return "Scalar";
  if (type.kind == Kind::string) return "str";
  TORCH_CHECK(type.kind == Kind::number, "an operator cannot take or return a class or an enum");
  return type.dtype.code == CUSEAL_BOOL    ? "bool"
         : type.dtype.code == CUSEAL_FLOAT ? "float"
                                           : "int";
}

std::string inferred_schema(const Type& signature) {
  std::string parameters;
  for (std::size_t i = 1; i < signature.item_count; ++i)
    parameters += text(i == 1 ? "" : ", ", inferred(*signature.items[i]), " _", i - 1);
  return text("(", parameters, ") -> ", inferred(*signature.items[0]));
}

// Any other default is left to PyTorch.
std::optional<cuseal_value> simple_value(std::string_view word) {
  if (word == "None") return cuseal_value{};
  if (word == "True" || word == "False") return value_of(word == "True");
  std::int64_t integer = 0;
  if (!word.empty() && std::from_chars(word.begin(), word.end(), integer).ptr == word.end())
    return value_of(integer);
  double real = 0;
  if (!word.empty() && std::from_chars(word.begin(), word.end(), real).ptr == word.end())
    return value_of(real);
  return std::nullopt;
}

// Such as "Tensor(a!) out" or "int[2] size=[1, 1]".
Parameter parameter_in(std::string_view declaration) {
  const std::size_t equals = std::min(declaration.find('='), declaration.size());
  const std::string_view head = trimmed(declaration.substr(0, equals));
  return {std::string(head.substr(head.find_last_of(" \t\n)]?!") + 1)),
          equals == declaration.size() ? std::nullopt
                                       : simple_value(trimmed(declaration.substr(equals + 1)))};
}

int nesting_of(char letter) {
  if (letter == '(' || letter == '[') return 1;
  return letter == ')' || letter == ']' ? -1 : 0;
}

std::vector<Parameter> parameters_in(std::string_view schema) {
  std::vector<Parameter> parameters;
  int depth = 0;
  char quote = 0;
  for (std::size_t start = 1, place = 1; place < schema.size() && depth >= 0; ++place) {
    const char letter = schema[place];
    if (quote != 0 || letter == '"' || letter == '\'') {
      quote = quote == 0 ? letter : quote == letter ? '\0' : quote;
      continue;
    }
    depth += nesting_of(letter);
    if (depth > 0 || (depth == 0 && letter != ',')) continue;
    const std::string_view declaration = trimmed(schema.substr(start, place - start));
    if (!declaration.empty() && declaration != "*") parameters.push_back(parameter_in(declaration));
    start = place + 1;
  }
  return parameters;
}

// One function, which chooses among the kernels by the device.
void add_function(const std::string& name, const Operator& whole, const std::string& suffix,
                  Kernels kernels) {
  if (kernels.empty()) return;
  const std::string own = name.substr(name.find("::") + 2) + suffix;
  Definition& function = define("kernel", "", {own.c_str(), whole.label.file, whole.label.line},
                                kernels.begin()->second);
  function.path = name;
  function.doc = name + whole.schema;
  function.parameters = parameters_in(whole.schema);
  for (const auto& [key, kernel] : kernels) {
    const std::size_t count = kernel.signature->item_count - 1;
    TORCH_CHECK(whole.schema.empty() || count == function.parameters.size(), whole.label.file, ":",
                whole.label.line, ": the schema of ", name, " has ", function.parameters.size(),
                " parameters, but its kernel for ", key, " has ", count);
  }
  function.kernels = std::move(kernels);
}

}  // namespace

void define_operator(const std::string& space, Label schema, const std::vector<const char*>& tags) {
  Operator& defined = operator_of(space, schema);
  const char* rest = std::strchr(schema.text, '(');
  TORCH_CHECK(!defined.is_defined, schema.file, ":", schema.line,
              ": this operator is defined twice");
  defined = {schema, rest == nullptr ? "" : rest, true, tags, std::move(defined.kernels)};
}

void define_kernel(const std::string& space, Label name, const char* key, Callable callable) {
  operator_of(space, name).kernels.insert_or_assign(key, callable);
}

void finish_operators() {
  std::vector<Placement>& placements = module_so_far().placements;
  for (auto& [name, each] : operators()) {
    if (each.is_defined && each.schema.empty() && !each.kernels.empty())
      each.schema = inferred_schema(*each.kernels.begin()->second.signature);
    for (const char* tag : each.tags) placements.push_back({"tag", name, tag});
    if (each.is_defined) placements.push_back({"operator", name, each.schema});
    Kernels meta;
    meta.insert(each.kernels.extract("Meta"));
    add_function(name, each, "", each.kernels);
    add_function(name, each, "_meta", meta);
  }
}

}  // namespace cuseal::pytorch
