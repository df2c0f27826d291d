// A C header. Its types are those of kit/export/parameters.hpp and results.hpp.
#include "spelling.hpp"
#include "unicode.hpp"
#include "writers.hpp"

namespace cuseal::bindings {
namespace {

std::string c_comment(const std::string& doc) {
  const std::string inert =
      replaced(replaced(replaced(doc, "*/", "* /"), "/*", "/ *"), "??", "? ? ");
  return text("/* ", replaced(replaced(inert, "\n", "\n * "), "\n * \n", "\n *\n"), " */\n");
}

std::string c_function(const std::string& result, const std::string& symbol,
                       const std::string& parameters, const std::string& called = "") {
  const std::string name = declared_name(Language::c, called.empty() ? symbol : called);
  return text(result, " ", name, "(", parameters, ")",
              name == symbol ? "" : text(" __asm__(", c_string(symbol), ")"), ";\n");
}

std::string c_number(cuseal_dtype dtype, const Value& value) {
  if (dtype.code == CUSEAL_BOOL) return value.bits != 0 ? "true" : "false";
  if (dtype.code == CUSEAL_INT && value.bits == std::uint64_t{1} << 63) return "INT64_MIN";
  const std::string digits = digits_of(dtype, value);
  if (digits.ends_with("inf")) return replaced(digits, "inf", "__builtin_inf()");
  if (digits == "nan") return "__builtin_nan(\"\")";
  return digits + (dtype.code == CUSEAL_UINT                        ? "u"
                   : dtype.code == CUSEAL_FLOAT && dtype.bits == 32 ? "f"
                                                                    : "");
}

// Whether a parameter of the type is a pointer, so that NULL can stand for none.
bool is_nullable(const Type& type) {
  return type.kind != Kind::number && type.kind != Kind::enumeration &&
         type.kind != Kind::structure && type.kind != Kind::list;
}

// The same, of a result.
bool is_held_by_pointer(const Type& type) {
  return type.kind == Kind::optional
             ? is_held_by_pointer(type.item())
             : type.kind == Kind::string || type.kind == Kind::array || type.kind == Kind::object;
}

bool is_list_of_read_tensors(const Type& list) {
  const Type& item = list.item().without_optional();
  return item.kind == Kind::tensor && !item.is_written();
}

class HeaderWriter {
 public:
  explicit HeaderWriter(std::string prefix) : prefix_(std::move(prefix)) {}

  [[nodiscard]] std::string definition_of(const Type& type) const {
    const std::string name = name_of(type);
    if (type.kind == Kind::enumeration) {
      return text("\ntypedef ", c_scalar(type.dtype), " ", name, ";\n",
                  each(type.members, [&](const Member& member) {
                    return text("#define ", name_of(type, member), " (",
                                c_number(type.dtype, member.value.value_or(Value{})), ")\n");
                  }));
    }
    if (type.kind == Kind::structure) {
      const auto field = [&](const Member& each) {
        return text("  ", held(each.type, each.name), ";\n");
      };
      const std::string alignment =
          type.alignment == 0 ? "" : text("__attribute__((aligned(", type.alignment, "))) ");
      return text("\ntypedef struct ", alignment, name, " {\n", each(type.members, field), "} ",
                  name, ";\n");
    }
    if (type.kind == Kind::handle) return text("\ntypedef struct ", name, " ", name, ";\n");
    return text(
        "\ntypedef struct ", name, " ", name, ";\n",
        "\n/* Waits for the work of the calls that took it, and frees it. Accepts NULL. */\n",
        "static inline void ", name, "__release(", name, "* object) {\n",
        "  cuseal_object* head = (cuseal_object*)(void*)object;\n",
        "  if (head) head->release(head);\n}\n");
  }

  [[nodiscard]] std::string declaration_of(const Function& function) const {
    if (function.is_plain && !function.is_kernel) return plain_declaration_of(function);
    const std::string stem = declared_name(Language::c, function.symbol) + "__";
    std::string types;
    std::string defaults;
    std::string parameters = "cuseal_stream stream";
    for (const Member& parameter : function.parameters) {
      const std::string list = stem + parameter.name + "_list";
      parameters += ", " + passed(parameter.type, parameter.name, list, types);
      if (!parameter.value) continue;
      defaults += text("#define ", stem, parameter.name, "_default ",
                       argument(parameter.type, *parameter.value, list), "\n");
    }
    const bool returns = function.result.kind != Kind::none;
    if (returns) {
      types += text("typedef struct ", stem, "result {\n  cuseal_status status;\n  ",
                    held(function.result, "value"), ";\n} ", stem, "result;\n");
    }
    return text(
        "\n", types, types.empty() ? "" : "\n", c_comment(documentation_of(function)),
        c_function(returns ? stem + "result" : "cuseal_status", function.symbol, parameters),
        defaults);
  }

 private:
  [[nodiscard]] std::string plain_declaration_of(const Function& function) const {
    int count = 0;
    const auto parameter = [&](const Member* each) {
      if (each != nullptr) return held(each->type, each->name);
      return text("struct CUstream_st* ", count++ == 0 ? "stream" : "");
    };
    const std::string parameters = each(function.c_parameters(), parameter, ", ");
    std::string result = function.returns_cuda_status         ? "int /* cudaError_t */ "
                         : function.result.kind == Kind::none ? "void "
                                                              : held(function.result, "");
    result.pop_back();
    return text("\n", c_comment(documentation_of(function)),
                c_function(result, function.symbol, parameters.empty() ? "void" : parameters,
                           function.symbol.starts_with("_Z") ? function.name : ""));
  }

  [[nodiscard]] std::string prefixed(const Type& type) const {
    return type.name.starts_with(prefix_) ? type.name : prefix_ + type.name;
  }

  [[nodiscard]] std::string name_of(const Type& type) const {
    return declared_name(Language::c, prefixed(type));
  }

  [[nodiscard]] std::string target_of(const Type& pointer) const {
    const cuseal_dtype lane{pointer.dtype.code, pointer.dtype.bits, 1};
    if (!pointer.items.empty()) return name_of(pointer.item());
    if (pointer.has(note::flag::text)) return "char";
    const bool is_in_c = lane.code <= CUSEAL_FLOAT || lane.code == CUSEAL_BOOL;
    return lane.bits != 0 && is_in_c && !is_half(lane) ? c_scalar(lane) : "void";
  }

  [[nodiscard]] std::string name_of(const Type& type, const Member& member) const {
    return declared_name(Language::c, text(prefixed(type), "_", member.name));
  }

  // Declares a field, or a part of a result.
  [[nodiscard]] std::string held(const Type& type, const std::string& name) const {
    int index = 0;
    const auto item = [&](const Type& each) { return held(each, text("item", index++)) + "; "; };
    switch (type.kind) {
      case Kind::number:
        return text(c_scalar(type.dtype), " ", name);
      case Kind::string:
        return "char* " + name;
      case Kind::array:
        return "cuseal_array* " + name;
      case Kind::object:
        return text(name_of(type), "* ", name);
      case Kind::pointer:
        return text(type.is_written() ? "" : "const ", target_of(type), "* ", name);
      case Kind::handle:
        return text(type.is_written() ? "" : "const ", name_of(type),
                    type.has(note::flag::received) ? "** " : "* ", name);
      case Kind::fixed:
        return held(type.item(),
                    text(name.starts_with('*') ? "(" + name + ")" : name, "[", type.length, "]"));
      case Kind::tuple:
        return text("struct { ", each(type.items, item), "} ", name);
      case Kind::list:
        return text("struct { ", held(type.item(), "*items"), "; int64_t count; } ", name);
      case Kind::optional:
        if (is_held_by_pointer(type.item())) return held(type.item(), name);
        return text("struct { bool has_value; ", held(type.item(), "value"), "; } ", name);
      default:
        return text(name_of(type), " ", name);
    }
  }

  // Declares a parameter. A list gets a struct of the name `list`, which is added to `types`.
  std::string passed(const Type& type, const std::string& name, const std::string& list,
                     std::string& types) const {
    const char* constness = type.is_written() ? "" : "const ";
    switch (type.kind) {
      case Kind::string:
        return "const char* " + name;
      case Kind::tensor:
        return text(constness, "cuseal_tensor* ", name);
      case Kind::object:
        return text(constness, name_of(type), "* ", name);
      case Kind::fixed:
        return text("const ", replaced(held(type.item(), "*" + name), " *", "* "));
      case Kind::optional:
        return passed(type.item(), is_nullable(type.item()) ? name : "const* " + name, list, types);
      case Kind::list: {
        if (is_list_of_read_tensors(type)) return "cuseal_tensor_list " + name;
        const std::string items = passed(type.item(), "const* items", list + "_item", types);
        types +=
            text("typedef struct ", list, " {\n  ", items, ";\n  int64_t count;\n} ", list, ";\n");
        return text(list, " ", name);
      }
      default:
        return held(type, name);
    }
  }

  [[nodiscard]] std::string initializer(const Type& type, const Value& value) const {
    if (type.kind == Kind::number) return c_number(type.dtype, value);
    if (type.kind == Kind::enumeration) {
      const Member* member = member_of(type, value);
      return member == nullptr ? c_number(type.dtype, value) : name_of(type, *member);
    }
    const auto item = [&](const Member*, const Type& of, const Value& each) {
      return initializer(of, each);
    };
    return text("{", each_item(type, value, item), "}");
  }

  [[nodiscard]] std::string argument(const Type& type, const Value& value,
                                     const std::string& list) const {
    if (type.kind == Kind::string) return c_string(value.text);
    if (type.kind == Kind::list)
      return text("((", is_list_of_read_tensors(type) ? "cuseal_tensor_list" : list, "){0, 0})");
    if (type.kind == Kind::number || type.kind == Kind::enumeration)
      return text("(", initializer(type, value), ")");
    if (type.kind != Kind::optional) {
      return text("((const ", held(type, ""), ")", initializer(type, value), ")");
    }
    if (value.items.empty()) return "((void*)0)";
    const Type& item = type.item();
    std::string present = argument(item, value.items[0], list);
    if (is_nullable(item)) return present;
    const bool is_scalar = item.kind == Kind::number || item.kind == Kind::enumeration;
    return is_scalar ? text("(&(", held(item, ""), "){", present, "})") : text("(&", present, ")");
  }

  std::string prefix_;
};

std::string c_library_functions(const std::string& prefix, bool has_errors, bool has_runtime) {
  std::string runtime =
      text("\n/* Memory, streams, and the entry of each function. */\n",
           c_function("const cuseal_runtime*", prefix + runtime_function, "void"));
  if (!has_errors) return runtime;
  return text("\n/* Why this thread's latest failed call failed. Never NULL. */\n",
              c_function("const char*", prefix + "last_error", "void"),
              "\n/* The id of that failure's cause, such as \"no-driver\", or \"\". */\n",
              c_function("const char*", prefix + "last_error_cause", "void"),
              has_runtime ? runtime : "");
}

std::string declarations_in(const HeaderWriter& writer, const Description& part) {
  return text(
      each(part.types, [&](const Type& type) { return writer.definition_of(type); }),
      each(part.functions, [&](const Function& each) { return writer.declaration_of(each); }));
}

// Beside CUSEAL_EXPORT's functions, 1.0 left plain ones for a program to declare in its own way.
std::string plain_declarations(const HeaderWriter& writer, const Description& description) {
  const Description part = part_of(description, true);
  std::string declarations = declarations_in(writer, part);
  if (part.functions.empty() || part.functions.size() == description.functions.size() ||
      std::ranges::any_of(part.functions, &Function::is_kernel)) {
    return declarations;
  }
  return text("\n/* Define this unless the program declares the plain functions itself. */\n",
              "#ifdef CUSEAL_DECLARE_PLAIN\n", declarations, "\n#endif\n");
}

}  // namespace

std::string write_c(const Description& description) {
  const auto& functions = description.functions;
  const std::string prefix = functions.empty() ? "" : functions[0].prefix;
  const std::string guard = declared_name(Language::c, prefix + "BINDINGS_H");
  const HeaderWriter writer(prefix);
  const bool has_results = std::ranges::any_of(
      functions, [](auto& each) { return each.result.kind != Kind::none && !each.is_plain; });
  constexpr const char* ownership =
      "\n/* The caller owns a result's `value`, which is all zeros after a failure. free() frees a "
      "string\n * or a list's `items`, and array->release(array) an array. */\n";
  return text(
      "/* ", notice, " */\n#ifndef ", guard, "\n#define ", guard, "\n\n",
      "#include <stdbool.h>\n\n#include <cuseal/entry.h>\n\n",
      "#ifdef __cplusplus\nextern \"C\" {\n#endif\n", has_results ? ownership : "",
      std::ranges::any_of(functions, &Function::stream_positions) ? "\nstruct CUstream_st;\n" : "",
      declarations_in(writer, part_of(description, false)), plain_declarations(writer, description),
      each(description.skipped,
           [](const Function& function) {
             return "\n" + c_comment(text(printable(function.label()),
                                          " is left out: ", function.obstacle, "."));
           }),
      each_prefix(description, c_library_functions), "\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n");
}

}  // namespace cuseal::bindings
