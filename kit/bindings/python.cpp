// A type stub.
#include "spelling.hpp"
#include "unicode.hpp"
#include "writers.hpp"

namespace cuseal::bindings {
namespace {

// A byte that is not UTF-8 becomes a lone surrogate, as in Python's own file names.
std::string python_string(std::string_view bytes) {
  const auto spell = [](const Character& character) -> std::string {
    if (!character.is_valid) return "\\udc" + code_of(character).substr(1);
    const bool is_plain = character.code >= ' ' && character.code < 0x7f;
    return is_plain ? escaped(std::string(character.bytes)) : "\\" + code_of(character);
  };
  return text("\"", each(characters_of(bytes), spell), "\"");
}

std::string indented(const std::string& lines) {
  return replaced(replaced("\n" + lines, "\n", "\n    "), "\n    \n", "\n\n");
}

class StubWriter {
 public:
  // The stub imports under names that start with underscores, more than any of the library's has.
  explicit StubWriter(const Description& description) : description_(description) {
    const auto clashes = [&](const auto& each) { return each.name.starts_with(lead_); };
    while (std::ranges::any_of(description.functions, clashes) ||
           std::ranges::any_of(description.types, clashes)) {
      lead_ += "_";
    }
  }

  [[nodiscard]] std::string stub() const {
    const auto import = [&](const char* name) {
      return text("import ", name, " as ", lead_, name, "\n");
    };
    const auto skipped = [](const Function& function) {
      return text("\n# ", function.name, " is left out: ", function.obstacle, ".\n");
    };
    return text(
        "# ", notice, "\n", each(std::array{"builtins", "dataclasses", "enum", "typing"}, import),
        "\nfrom cuseal.typing ", import("ArrayLike"), "from cuseal.typing ", import("StreamLike"),
        std::ranges::any_of(description_.functions, &Function::is_kernel)
            ? "from cuseal.typing " + import("kernel")
            : "",
        each(description_.types, [&](const Type& type) { return class_of(type); }),
        each(description_.functions,
             [&](const Function& each) { return "\n" + function_of(each) + "\n"; }),
        each(description_.skipped, skipped));
  }

 private:
  [[nodiscard]] std::string number(cuseal_dtype dtype) const {
    return lead_ + (is_real(dtype)              ? "builtins.float"
                    : dtype.code == CUSEAL_BOOL ? "builtins.bool"
                                                : "builtins.int");
  }

  [[nodiscard]] std::string taken(const Type& type) const {
    const auto name = [](const Member& member) { return python_string(member.name); };
    switch (type.kind) {
      case Kind::tensor:
        return lead_ + "ArrayLike";
      case Kind::enumeration:
        return text(type.name, " | ", lead_, "typing.Literal[", each(type.members, name, ", "), "]",
                    type.is_plain ? text(" | ", lead_, "builtins.int") : "");
      case Kind::pointer:
        return text(lead_, "ArrayLike | ", lead_, "builtins.int",
                    is_string(type) ? text(" | ", lead_, "builtins.str") : "",
                    type.items.empty() ? "" : " | " + taken(type.item()),
                    type.has(note::flag::required) ? "" : " | None");
      case Kind::structure:
        return text(
            type.name, " | ", lead_, "typing.Mapping[", lead_, "builtins.str, ", lead_,
            "typing.Any]",
            type.is_plain ? text(" | ", lead_, "typing.Sequence[", lead_, "typing.Any]") : "");
      case Kind::fixed:
      case Kind::list:
        return text(lead_, "typing.Sequence[", taken(type.item()), "]");
      case Kind::optional:
        return taken(type.item()) + " | None";
      default:
        return returned(type);
    }
  }

  [[nodiscard]] std::string returned(const Type& type) const {
    const auto item = [&](const Type& each) { return returned(each); };
    switch (type.kind) {
      case Kind::none:
        return "None";
      case Kind::number:
        return number(type.dtype);
      case Kind::string:
        return lead_ + "builtins.str";
      case Kind::handle:
        return type.name + " | None";
      case Kind::pointer:  // An address, or in a struct also what was put there.
      case Kind::array:
        return lead_ + "typing.Any";
      case Kind::fixed:
        return text(lead_, "builtins.tuple[", item(type.item()), ", ...]");
      case Kind::tuple:
        return text(lead_, "builtins.tuple[", each(type.items, item, ", "), "]");
      case Kind::list:
        return text(lead_, "builtins.list[", item(type.item()), "]");
      case Kind::optional:
        return item(type.item()) + " | None";
      default:
        return type.name;
    }
  }

  [[nodiscard]] std::string annotated(const Member& member) const {
    return text(member.name, ": ", taken(member.type),
                member.value ? " = " + python_literal(member.type, *member.value) : "");
  }

  [[nodiscard]] std::string function_of(Function function) const {
    auto& parameters = function.parameters;
    if (function.is_kernel) {
      parameters.erase(parameters.begin(), parameters.begin() + note::launch_parameters);
      return text("@", lead_, "kernel\n", def(function, false));
    }
    std::string whole = def(function, false);
    Type results;
    results.kind = Kind::tuple;
    if (function.result.kind != Kind::none) results.items.push_back(function.result);
    const auto is_received = [](const Member& each) { return each.type.has(note::flag::received); };
    for (const Member& each : parameters) {
      if (is_received(each)) results.items.push_back(each.type);
    }
    if (std::erase_if(parameters, is_received) == 0) return whole;
    function.result = results.items.size() == 1 ? results.item() : results;
    const std::string overload = text("@", lead_, "typing.overload\n");
    return text(overload, whole, "\n", overload, def(function, false));
  }

  [[nodiscard]] std::string def(const Function& function, bool is_method) const {
    const auto parameter = [&](const Member& each) {
      const bool is_self = is_method && &each == function.parameters.data();
      return is_self ? text(each.name, ",\n/,\n") : annotated(each) + ",\n";
    };
    return text("def ", function.name, "(",
                indented(text(each(function.parameters, parameter), "*,\nstream: ", lead_,
                              "StreamLike | None = None,")),
                "\n) -> ", returned(function.result), ":",
                indented(text(R"(""")", escaped(documentation_of(function)), "\n\"\"\"")));
  }

  [[nodiscard]] std::string class_of(const Type& type) const {
    if (type.kind == Kind::enumeration) {
      const auto line = [&](const Member& member) {
        return text(member.name, " = ", digits_of(type.dtype, member.value.value_or(Value{})));
      };
      return text("\nclass ", type.name, "(", lead_,
                  "enum.IntEnum):", indented(each(type.members, line, "\n")), "\n");
    }
    if (type.kind == Kind::structure) {
      // Its fields are typed as a result has them, so that reading one needs no narrowing.
      const auto line = [&](const Member& field) {
        return text(field.name, ": ", returned(field.type), field.value ? " = ..." : "");
      };
      return text("\n@", lead_, "dataclasses.dataclass\nclass ", type.name, ":",
                  indented(each(type.members, line, "\n")), "\n");
    }
    if (type.kind == Kind::handle) {
      const std::string integer = lead_ + "builtins.int";
      return text("\n@", lead_, "typing.final\nclass ", type.name, ":",
                  indented(text("address: ", integer, "\ndef __init__(self, address: ", integer,
                                " = 0) -> None: ...")),
                  "\n");
    }
    const std::string methods = each(description_.functions, [&](const Function& function) {
      const Type* owner = function.owner();
      return owner != nullptr && owner->name == type.name ? indented(def(function, true)) : "";
    });
    return text("\n@", lead_, "typing.final\nclass ", type.name, ":",
                methods.empty() ? " ..." : methods, "\n");
  }

  const Description& description_;
  std::string lead_ = "_";
};

}  // namespace

std::string python_literal(const Type& type, const Value& value) {
  const auto item = [](const Member* field, const Type& of, const Value& each) {
    return text(field == nullptr ? "" : python_string(field->name) + ": ",
                python_literal(of, each));
  };
  switch (type.kind) {
    case Kind::string:
      return python_string(value.text);
    case Kind::structure:
      return text("{", each_item(type, value, item), "}");
    case Kind::fixed:
    case Kind::list:
      return text("[", each_item(type, value, item), "]");
    case Kind::optional:
      return value.items.empty() ? "None" : python_literal(type.item(), value.items[0]);
    default:
      if (const Member* member = member_of(type, value)) return python_string(member->name);
      if (type.dtype.code == CUSEAL_BOOL) return value.bits != 0 ? "True" : "False";
      return replaced(replaced(digits_of(type.dtype, value), "inf", "1e999"), "nan", "...");
  }
}

std::string write_python(const Description& description) { return StubWriter(description).stub(); }

}  // namespace cuseal::bindings
