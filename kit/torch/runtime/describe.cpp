// The `main` of the program that the recipe first links an extension into. It runs the bodies of
// the module, and writes the source of their notes, entries and C functions.
#include "module.hpp"

#include <cuseal/kit/error.hpp>

#include <cxxabi.h>
#include <elf.h>

#include <bit>
#include <fstream>
#include <iostream>

namespace cuseal::pytorch {
namespace {

// As note.hpp has them.
class NoteWriter {
 public:
  void byte(unsigned value) { bytes_ += static_cast<char>(value); }
  void string(const std::string& value) {
    bytes_.append(value.c_str(), std::strlen(value.c_str()) + 1);
  }
  template <class Struct>
  void whole(const Struct& value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }

  void type(const Type& written, bool is_result) {
    Kind kind = written.kind;
    if (kind == Kind::tensor && is_result) kind = Kind::array;
    if (kind == Kind::tuple && !is_result) kind = Kind::list;
    whole(kind);
    if (written.named != nullptr) string(written.named->name);
    if (kind == Kind::number || kind == Kind::enumeration || written.kind == Kind::tensor) {
      for (const unsigned part : {unsigned{written.dtype.code}, unsigned{written.dtype.bits}, 1U})
        byte(part);
    }
    if (kind == Kind::number || kind == Kind::string || kind == Kind::tensor ||
        kind == Kind::object)
      byte(written.flags);
    if (kind == Kind::enumeration) members(module_so_far().members[written.named]);
    if (kind == Kind::tuple) whole(std::uint64_t{written.item_count});
    for (const Type* item : std::span(written.items, kind == Kind::list ? 1 : written.item_count))
      type(*item, is_result);
  }

  void value(const Type& of, const cuseal_value& written) {
    if (of.kind == Kind::optional) {
      byte(written.tag == CUSEAL_VALUE_NONE ? 0 : 1);
      if (written.tag != CUSEAL_VALUE_NONE) value(*of.items[0], written);
    } else if (of.kind == Kind::string) {
      whole(written.integer);
      bytes_.append(static_cast<const char*>(written.pointer), written.integer);
    } else if (of.kind != Kind::list) {
      const bool is_real = written.tag == CUSEAL_VALUE_FLOAT;
      const double real = is_real ? written.real : static_cast<double>(written.integer);
      of.dtype.code == CUSEAL_FLOAT ? whole(real) : whole(written.integer);
    }
  }

  [[nodiscard]] std::string note(std::string_view owner) const {
    NoteWriter all;
    all.whole(Elf64_Nhdr{static_cast<Elf64_Word>(owner.size() + 1),
                         static_cast<Elf64_Word>(bytes_.size()), CUSEAL_ABI_MAJOR});
    for (const std::string& part : {std::string(owner) + '\0', bytes_})
      all.bytes_.append(part).append(-part.size() % 4, '\0');
    return all.bytes_;
  }

 private:
  void members(const std::vector<Member>& all) {
    whole(std::uint64_t{all.size()});
    for (const Member& each : all) {
      string(each.name);
      whole(each.number);
    }
  }

  std::string bytes_;
};

bool has_literal(const Type& type, const cuseal_value& value) {
  if (type.kind == Kind::optional)
    return value.tag == CUSEAL_VALUE_NONE || has_literal(*type.items[0], value);
  if (type.kind == Kind::list) return value.tag == CUSEAL_VALUE_LIST && value.integer == 0;
  if (type.kind == Kind::string) return value.tag == CUSEAL_VALUE_STRING;
  const int last_tag = type.dtype.code == CUSEAL_FLOAT ? CUSEAL_VALUE_FLOAT : CUSEAL_VALUE_UINT;
  return (type.kind == Kind::number || type.kind == Kind::enumeration) && type.flags == 0 &&
         value.tag != CUSEAL_VALUE_NONE && value.tag <= last_tag;
}

// Then it is described as an optional, for which calls.cpp puts the default in.
bool is_made_optional(const Parameter& parameter, const Type& type) {
  return parameter.usual && type.kind != Kind::optional && !has_literal(type, *parameter.usual);
}

std::string spelled(const Class& type) {
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(type.pointer_type->name(), nullptr, nullptr, nullptr), std::free);
  return {name.get(), std::strlen(name.get()) - 1};
}

// A class or an enum in it that nothing binds, or NULL.
const Class* unbound_in(const Type& type) {
  if (type.named != nullptr && type.named->name == nullptr) return type.named;
  for (const Type* item : std::span(type.items, type.item_count)) {
    if (const Class* found = unbound_in(*item)) return found;
  }
  return nullptr;
}

// pybind11 defines a function that takes a type of the extension's own which it cannot pass.
std::string obstacle_of(const Definition& function) {
  const std::string place =
      text(function.label.file, ":", function.label.line, ": `", function.path, "` ");
  TORCH_CHECK(function.parameters.size() <= note::most_parameters, place,
              "has more than 64 parameters");
  const Class* unbound = unbound_in(*function.callable.signature);
  if (unbound == nullptr) return "";
  const std::string type = spelled(*unbound);
  for (const char* space : {"std::", "c10::", "at::", "caffe2::"}) {
    TORCH_CHECK(!type.starts_with(space), place, "takes or returns ", type,
                ", which cuseal cannot pass");
  }
  std::cerr << "cuseal: warning: " << place << "cannot be called, since nothing binds " << type
            << ".\n";
  return text("no py::class_ or py::enum_ binds ", type);
}

std::string note_of(const std::string& prefix, const Definition& function,
                    const std::string& obstacle) {
  NoteWriter writer;
  writer.whole(note::Header{CUSEAL_ABI_MINOR, 1});
  writer.whole(note::Record{note::Role::extension, 0, 0, 0});
  for (const std::string& each :
       {prefix, function.name, function.doc, std::string("extension"), obstacle})
    writer.string(each);
  if (!obstacle.empty()) return writer.note(note::owner.data());
  writer.byte(1);
  writer.byte(function.parameters.size());
  for (std::size_t i = 0; const Parameter& parameter : function.parameters) {
    const Type& type = *function.parameter_types()[i++];
    const bool is_optional = is_made_optional(parameter, type);
    const bool is_literal = parameter.usual && has_literal(type, *parameter.usual);
    writer.string(parameter.name);
    if (is_optional) writer.whole(Kind::optional);
    writer.type(type, false);
    writer.byte(is_optional || is_literal ? 1 : 0);
    if (is_optional) writer.byte(0);
    if (is_literal) writer.value(type, *parameter.usual);
  }
  writer.type(*function.callable.signature->items[0], true);
  return writer.note(note::owner.data());
}

std::string note_of(const Placement& placement) {
  NoteWriter writer;
  for (const std::string& each : {placement.role, placement.path, placement.value})
    writer.string(each);
  return writer.note(note::module_owner);
}

// The type of the kit's that C passes in the same way.
std::string kit_type(const Type& type, bool is_result) {
  const auto item = [&](std::size_t index) { return kit_type(*type.items[index], is_result); };
  const int code = type.dtype.code;
  switch (type.kind) {
    case Kind::none:
      return "void";
    case Kind::string:
      return "std::string";
    case Kind::tensor:
      return is_result ? "Array<void>" : "StridedView<void>";
    case Kind::object:
      return is_result ? "AnyInstance" : "AnyInstance&";
    case Kind::optional:
      return type.items[0]->kind == Kind::object && !is_result
                 ? "AnyInstance*"
                 : text("std::optional<", item(0), ">");
    case Kind::list:
    case Kind::tuple:
      break;
    default:
      if (code == CUSEAL_BOOL) return "bool";
      if (code == CUSEAL_FLOAT) return type.dtype.bits == 32 ? "float" : "double";
      return text(code == CUSEAL_INT ? "int" : "uint", type.dtype.bits, "_t");
  }
  if (type.kind == Kind::list || !is_result)
    return text("std::vector<", item(0) == "AnyInstance&" ? "AnyInstance*" : item(0), ">");
  std::string items;
  for (std::size_t i = 0; i < type.item_count; ++i) items += text(i == 0 ? "" : ", ", item(i));
  return text("std::tuple<", items, ">");
}

std::string glue_of(const std::string& symbol, const Definition& function, int id) {
  std::string types = kit_type(*function.callable.signature->items[0], true);
  std::string parameters;
  std::string arguments;
  for (int i = 0; const Parameter& parameter : function.parameters) {
    const Type* type = function.parameter_types()[i];
    types += ", " + kit_type(is_made_optional(parameter, *type)
                                 ? Type{Kind::optional, {}, 0, nullptr, &type, 1}
                                 : *type,
                             false);
    parameters += text(", G", id, "::C<", i, "> a", i);
    arguments += text(", a", i++);
  }
  return text("static constexpr char s", id, "[] = \"", symbol, "\";\nusing G", id, " = Glue<s", id,
              ", ", types, ">;\n", "static const detail::Export e", id, "(s", id, ", G", id,
              "::entry);\n", "extern \"C\" G", id, "::CResult ", symbol, "(cuseal_stream stream",
              parameters, ") {\n  return G", id, "::typed(stream", arguments, ");\n}\n");
}

// pybind11 first tries each overload without converting. So here the strictest comes first.
int looseness_of(std::span<const Type* const> types) {
  int count = 0;
  for (const Type* type : types) {
    count += looseness_of({type->items, type->item_count});
    if (type->kind == Kind::number && type->dtype.code > CUSEAL_UINT) ++count;
  }
  return count;
}

std::vector<Placement> placements_in(const Module& module) {
  std::vector<Placement> placements = module.placements;
  std::multimap<int, const Definition*> functions;
  for (const Definition& each : module.functions)
    functions.emplace(looseness_of(each.parameter_types()), &each);
  for (const auto& [looseness, each] : functions) {
    if (each->kernels.empty()) placements.push_back({each->role, each->path, each->name});
    for (const auto& [key, kernel] : each->kernels)
      placements.push_back({each->role, text(each->path, " ", key), each->name});
  }
  return placements;
}

// Prints each symbol to export.
std::string whole_glue(const std::string& prefix) {
  const Module& module = whole_module();
  TORCH_CHECK(!module.functions.empty() || !module.placements.empty(),
              "these sources define nothing: none has a PYBIND11_MODULE with a function, or a "
              "TORCH_LIBRARY");
  std::string code;
  std::string notes;
  for (int id = 0; const Definition& function : module.functions) {
    const std::string obstacle = obstacle_of(function);
    notes += note_of(prefix, function, obstacle);
    if (!obstacle.empty()) continue;
    code += glue_of(prefix + function.name, function, id++);
    std::cout << "export " << prefix << function.name << '\n';
  }
  for (const char* name : {"last_error", "last_error_cause", "kit__runtime"})
    std::cout << "export " << prefix << name << '\n';
  for (const Placement& each : placements_in(module)) notes += note_of(each);
  std::string bytes;
  for (const unsigned char byte : notes) bytes += text(byte, ",");
  return text("#define CUSEAL_PREFIX ", prefix,
              "\n#include <cuseal/torch/glue.hpp>\nnamespace cuseal::pytorch::glue {\n", code,
              "__attribute__((used, aligned(4), section(\".note.cuseal\")))\nstatic const unsigned "
              "char notes[]{",
              bytes, "};\n}\n");
}

}  // namespace
}  // namespace cuseal::pytorch

// The linker's name for what stands in for any `main` that the sources have.
// Its arguments are the prefix and the file to write.
extern "C" int __wrap_main(int /*count*/,
                           char** arguments) try {  // NOLINT(bugprone-reserved-identifier)
  std::ofstream glue(arguments[2]);
  glue.exceptions(std::ios::failbit | std::ios::badbit);
  glue << cuseal::pytorch::whole_glue(arguments[1]) << std::flush;
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
