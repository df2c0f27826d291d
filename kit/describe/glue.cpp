// It includes no header of the user's, so it compiles in an instant. Its structs only have the
// layout of theirs, and its declarations name their symbols.
#include "glue.hpp"

#include "notes.hpp"

#include <layout.hpp>
#include <spelling.hpp>

namespace cuseal::plain {

using bindings::c_string;
using bindings::each;
using bindings::Function;
using bindings::Kind;
using bindings::Member;
using bindings::Type;

namespace {

class GlueWriter {
 public:
  void add(const Export& exported) {
    const Function& function = exported.description;
    const std::size_t first = function.is_kernel ? note::launch_parameters : 0;
    Type arguments;
    arguments.kind = Kind::structure;
    arguments.members.assign(function.parameters.begin() + static_cast<int>(first),
                             function.parameters.end());
    const std::string id = text(count_++);
    const std::string packed = type_of(arguments);
    const std::string layouts = text("&", layout_of(arguments), ", &", layout_of(function.result));
    const std::string label =
        text(" __asm__(", c_string(exported.definition->symbol->name), ");\n");
    if (function.is_kernel) {
      code_ += text("extern const char f", id, "[]", label);
    } else {
      add_invoker(function, packed, id, label);
    }
    code_ += text("static const PlainFunction d", id, "{", c_string(function.symbol), ", ",
                  c_string(function.source_name), ", ", layouts, ", ",
                  function.is_kernel ? "f" + id + ", nullptr" : "nullptr, invoke" + id, ", ",
                  function.takes_stream, ", ", function.returns_cuda_status, "};\n",
                  "static const Export e", id, "(d", id, ".symbol, plain_entry<d", id, ">);\n");
    if (function.is_kernel) add_launcher(function, arguments, id);
  }

  [[nodiscard]] const std::string& code() const { return code_; }

 private:
  void add_invoker(const Function& function, const std::string& packed, const std::string& id,
                   const std::string& label) {
    std::vector<std::string> types;
    std::vector<std::string> values;
    std::size_t field = 0;
    for (const Member* parameter : function.c_parameters()) {
      types.push_back(parameter == nullptr ? "void*" : type_of(parameter->type));
      values.push_back(parameter == nullptr ? "stream"
                                            : text("((", packed, "*)arguments)->m", field++));
    }
    const std::string result = function.returns_cuda_status ? "int" : type_of(function.result);
    const auto itself = [](const std::string& word) { return word; };
    code_ += text(result, " f", id, "(", each(types, itself, ", "), ")", label,
                  "static void invoke", id, "(void* arguments, void* result, void* stream) {\n  ",
                  result == "void" ? "" : text("*(", result, "*)result = "), "f", id, "(",
                  each(values, itself, ", "), ");\n}\n");
  }

  // The typed C function of a kernel.
  void add_launcher(const Function& function, const Type& arguments, const std::string& id) {
    std::string parameters;
    std::string values;
    for (std::size_t i = 0; i < arguments.members.size(); ++i) {
      parameters += text(", ", type_of(arguments.members[i].type), " m", i);
      values += text("m", i, ", ");
    }
    const std::string packed = type_of(arguments);
    const std::string head =
        text("cuseal_status launch", id,
             "(cuseal_stream stream, const uint32_t* grid, const uint32_t* block, "
             "uint32_t shared_bytes",
             parameters, ")");
    code_ += text(head, " __asm__(", c_string(function.symbol), ");\n", head, " {\n  ", packed,
                  " arguments{", values, "};\n  return launch_typed(d", id,
                  ", stream, grid, block, shared_bytes, &arguments);\n}\n");
  }

  std::string type_of(const Type& type) {
    if (type.kind == Kind::none) return "void";
    if (type.kind == Kind::pointer || type.kind == Kind::handle) return "void*";
    if (type.kind == Kind::fixed)
      return defined("t", "using @ = ", type_of(type.item()), "[", type.length, "]");
    if (type.kind != Kind::structure) return bindings::c_scalar(type.dtype);
    int index = 0;
    const auto field = [&](const Member& member) {
      return text(type_of(member.type), " m", index++, "; ");
    };
    return defined("t", "struct alignas(", alignment_of(type), ") @ { ", each(type.members, field),
                   "}");
  }

  std::string layout_of(const Type& type) {
    const std::vector<std::uint64_t> offsets = offsets_of(type);
    std::string parts;
    for (std::size_t i = 0; i < offsets.size(); ++i) {
      const Member& member = type.members[i];
      parts +=
          text("{", c_string(member.name), ", ", offsets[i], ", &", layout_of(member.type), "}, ");
    }
    if (!type.items.empty()) parts = text("{nullptr, 0, &", layout_of(type.item()), "}");
    const std::string list =
        parts.empty() ? "nullptr" : defined("p", "static const Part @[]{", parts, "}");
    const auto [code, bits, lanes] = type.dtype;
    return defined("l", "static const Layout @{", static_cast<int>(type.kind), ", ", type.flags,
                   ", {", code, ", ", bits, ", ", lanes, "}, ", size_of(type), ", ",
                   alignment_of(type), ", ",
                   type.kind == Kind::fixed ? type.length : offsets.size(), ", ", list, "}");
  }

  // Adds a definition unless it is there, and returns the name that stands for its @.
  template <class... Parts>
  std::string defined(const char* stem, const Parts&... parts) {
    const auto [place, is_new] = names_.try_emplace(text(parts...), text(stem, names_.size()));
    auto [definition, name] = std::pair<std::string, std::string>(*place);
    if (is_new) code_ += definition.replace(definition.find('@'), 1, name) + ";\n";
    return name;
  }

  std::string code_;
  std::map<std::string, std::string> names_;
  int count_ = 0;
};

}  // namespace

std::string write_glue(const std::vector<Export>& exports, const Request& request) {
  GlueWriter writer;
  std::string notes = each(request.shared, note_of_shared);
  for (const Export& exported : exports) {
    notes += note_of(exported.description);
    if (exported.description.obstacle.empty()) writer.add(exported);
  }
  // Weak, since CUSEAL_EXPORT defines it too, and so may another sealed archive of a program.
  const std::string runtime = text("__attribute__((weak)) const cuseal_runtime* table() __asm__(",
                                   c_string(request.prefix + bindings::runtime_function), ");\n",
                                   "const cuseal_runtime* table() { return runtime(); }\n");
  const auto byte = [](unsigned char value) { return text(value); };
  return text("// ", bindings::notice, "\n#include <cuseal/kit/export/plain_function.hpp>\n",
              "namespace cuseal::detail::glue {\n", writer.code(),
              writer.code().empty() ? "" : runtime,
              "__attribute__((used, aligned(4), section(\".note.cuseal\")))\n",
              "static const unsigned char notes[]{", each(notes, byte, ","), "};\n}\n");
}

std::string write_launch_wrapper() {
  const char* const parameters =
      "(Dim3 grid, Dim3 block, unsigned long shared_bytes, void* stream)";
  return text("#include <cuseal/kit/export/plain_function.hpp>\n",
              "struct Dim3 { unsigned x, y, z; };\n", "extern \"C\" unsigned __real_",
              launch_function, parameters, ";\n", "extern \"C\" unsigned __wrap_", launch_function,
              parameters, " {\n", "  cuseal::detail::gpu_side::note_launch();\n",
              "  return __real_", launch_function, "(grid, block, shared_bytes, stream);\n}\n");
}

}  // namespace cuseal::plain
