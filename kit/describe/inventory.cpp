#include "inventory.hpp"

#include <spelling.hpp>

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace cuseal::plain {
namespace {

// nvcc names a kernel's stub so, with the kernel's mangled name after it.
constexpr std::string_view stub_lead = "__device_stub_";

std::string demangled(std::string_view symbol) {
  std::string mangled(symbol);
  if (!symbol.starts_with("_Z")) return mangled;
  int status = 0;
  const std::unique_ptr<char, void (*)(void*)> spelled(
      abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, &status), std::free);
  return spelled ? bindings::replaced(spelled.get(), "(anonymous namespace)::", "") : mangled;
}

// The last place of one of the letters that is in no brackets.
std::size_t last_outside_brackets(std::string_view spelling, std::string_view letters) {
  int depth = 0;
  for (std::size_t i = spelling.size(); i-- > 0;) {
    const char letter = spelling[i];
    if (letter == ')' || letter == '>') ++depth;
    if (letter == '(' || letter == '<') --depth;
    if (depth == 0 && letters.find(letter) != std::string_view::npos) return i;
  }
  return std::string_view::npos;
}

// "void ns::scale<float>(float*)" is "ns::scale<float>".
std::string name_in(std::string_view signature) {
  const std::string_view head = signature.substr(0, last_outside_brackets(signature, "("));
  return bindings::replaced(std::string(head.substr(last_outside_brackets(head, " ") + 1)),
                            "[abi:cxx11]", "");
}

std::string_view stem_of(std::string_view name) { return name.substr(0, name.find('<')); }

std::vector<std::string_view> parameter_names(const Entry& function) {
  std::vector<std::string_view> names;
  for (const Entry* each : function.children) {
    if (each->tag == Tag::parameter) names.push_back(each->name);
  }
  return names;
}

bool is_definition(const Entry& entry) {
  return entry.tag == Tag::function && !entry.is_declaration && !entry.is_instance;
}

const Entry& declaration_of(const Entry& entry) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): entries last as long as the file.
  return entry.declaration == nullptr ? entry : *entry.declaration;
}

using Templates = std::multimap<std::string_view, const Entry*>;

// Only a template keeps its parameters' names. NULL unless its overloads agree on them.
const Entry* template_naming(const Definition& kernel, const Templates& templates) {
  const std::size_t count = parameter_names(*kernel.entry).size();
  const Entry* found = nullptr;
  for (auto [next, end] = templates.equal_range(stem_of(without_namespaces(kernel.name)));
       next != end; ++next) {
    const auto names = parameter_names(*next->second);
    if (names.size() != count) continue;
    if (found != nullptr && names != parameter_names(*found)) return nullptr;
    found = next->second;
  }
  return found;
}

}  // namespace

std::string_view without_namespaces(std::string_view name) {
  return name.substr(last_outside_brackets(name, ":") + 1);
}

// What nvcc leaves of one on the host has a variable of this name, and calls exit.
bool Definition::is_device_function() const {
  const auto has_mark = [](const Entry& scope, const auto& self) -> bool {
    return std::ranges::any_of(scope.children, [&](const Entry* each) {
      return each->name == "___" || self(*each, self);
    });
  };
  return entry != nullptr && !is_kernel && has_mark(*entry, has_mark);
}

bool Definition::is_constructor_or_destructor() const {
  const std::string_view own = without_namespaces(name);
  if (own.size() == name.size()) return false;
  const std::string_view owner =
      without_namespaces(std::string_view(name).substr(0, name.size() - own.size() - 2));
  // A function may also have the name of its namespace, but lacks the ABI's mark.
  const bool has_mark = symbol->name.find("C1") != std::string_view::npos ||
                        symbol->name.find("C2") != std::string_view::npos;
  return own.starts_with('~') || (stem_of(own) == stem_of(owner) && has_mark);
}

bool Definition::is_a_librarys() const {
  if (!is_kernel && symbol->is_inline && symbol->is_hidden) return true;  // As NVTX's headers have.
  constexpr std::string_view namespaces = " __gnu_cxx cub cuda cuseal std thrust ";
  return name.find("::") != std::string::npos &&
         namespaces.find(text(" ", name.substr(0, name.find("::")), " ")) != std::string_view::npos;
}

Inventory::Inventory(const ObjectFile& object)
    : object_(object),
      entries_(read_dwarf(object)),
      exported_(bindings::parse_notes(object.section(".note.cuseal").bytes)) {
  for (const Symbol& symbol : object.symbols()) {
    // A dot marks a part or a clone that the compiler has made.
    if (!symbol.is_function || symbol.section == 0 ||
        symbol.name.find('.') != std::string_view::npos)
      continue;
    const std::string signature = demangled(symbol.name);
    const auto [place, is_new] =
        definitions_.try_emplace(symbol.name, Definition{&symbol, name_in(signature), signature});
    if (is_new) continue;
    // A static function may have the symbol of another file's.
    place->second.is_ambiguous = true;
    if (!symbol.is_local) place->second.symbol = &symbol;
  }
  for (const auto* functions : {&exported_.functions, &exported_.skipped}) {
    for (const bindings::Function& each : *functions) {
      described_.insert({each.symbol, each.prefix + "last_error", each.prefix + "last_error_cause",
                         each.prefix + bindings::runtime_function});
    }
  }
  attach_entries();
  mark_kernels();
}

void Inventory::attach_entries() {
  for (const Entry& entry : entries_) {
    if (!is_definition(entry)) continue;
    const Entry& declared = declaration_of(entry);
    const std::string_view linkage_name =
        entry.linkage_name.empty() ? declared.linkage_name : entry.linkage_name;
    const auto found = definitions_.find(linkage_name.empty() ? declared.name : linkage_name);
    if (declared.is_external && found != definitions_.end() && found->second.entry == nullptr)
      found->second.entry = found->second.named = &entry;
  }
}

void Inventory::mark_kernels() {
  std::map<std::string_view, const Entry*> stubs;
  Templates templates;
  for (const auto& [symbol, definition] : definitions_) {
    if (definition.name.starts_with(stub_lead)) stubs.emplace(definition.name, nullptr);
  }
  for (const Entry& entry : entries_) {
    if (!is_definition(entry)) continue;
    const std::string_view name = declaration_of(entry).name;
    if (name.starts_with(stub_lead)) stubs[name] = &entry;
    if (name.ends_with('>')) templates.emplace(stem_of(name), &entry);
  }

  std::map<std::string_view, Definition*> by_signature;
  for (auto& [symbol, definition] : definitions_) by_signature[definition.signature] = &definition;
  for (const auto& [stub_name, stub] : stubs) {
    const std::string signature = demangled(stub_name.substr(stub_lead.size()));
    auto found = by_signature.find(signature);
    if (found == by_signature.end()) found = by_signature.find(name_in(signature));  // extern "C".
    if (found == by_signature.end()) continue;
    Definition& kernel = *found->second;
    kernel.is_kernel = true;
    kernel.entry = stub;
    const bool is_template = stub != nullptr && kernel.name.ends_with('>');
    kernel.named = is_template ? template_naming(kernel, templates) : nullptr;
  }
}

const Definition* Inventory::pointed_to_by(std::string_view variable) const {
  const auto pointer = std::ranges::find(object_.symbols(), variable, &Symbol::name);
  if (pointer == object_.symbols().end()) return nullptr;
  const Address target = object_.section(pointer->section).relocations.at(pointer->offset);
  for (const Symbol& symbol : object_.symbols()) {
    if (symbol.section == target.section && symbol.offset == target.offset &&
        definitions_.contains(symbol.name))
      return &definitions_.at(symbol.name);
  }
  return nullptr;
}

}  // namespace cuseal::plain
