#include "exports.hpp"

#include "types.hpp"

#include <spelling.hpp>

#include <fnmatch.h>

#include <ranges>

namespace cuseal::plain {

using bindings::Function;
using bindings::Member;

namespace {

std::string without_spaces(std::string_view spelling) {
  return bindings::replaced(std::string(spelling), " ", "");
}

// With or without its template arguments, from any `::` on.
bool matches(const std::string& pattern, const Definition& kernel) {
  if (kernel.is_a_librarys() && pattern.find("::") == std::string::npos) return false;
  const std::string name = without_spaces(kernel.name);
  const std::size_t stem_end = name.find('<');
  for (std::size_t start = 0;; start += 2) {
    for (const std::string& part : {name.substr(start), name.substr(0, stem_end).substr(start)}) {
      if (fnmatch(without_spaces(pattern).c_str(), part.c_str(), 0) == 0) return true;
    }
    start = name.find("::", start);
    if (start >= stem_end) return false;
  }
}

std::vector<const Entry*> parameters_of(const Entry* function) {
  std::vector<const Entry*> found;
  const auto add_from = [&](const Entry& parent, const auto& self) -> void {
    for (const Entry* each : parent.children) {
      if (each->tag == Tag::parameter) found.push_back(each);
      if (each->tag == Tag::parameter_pack) self(*each, self);
    }
  };
  if (function != nullptr) add_from(*function, add_from);
  return found;
}

const Entry* result_of(const Entry& function) {
  return function.type == nullptr && function.declaration != nullptr ? function.declaration->type
                                                                     : function.type;
}

std::vector<Member> launch_parameters() {
  bindings::Type number;
  number.kind = bindings::Kind::number;
  number.dtype = {CUSEAL_UINT, 32, 1};
  bindings::Type extents;
  extents.kind = bindings::Kind::fixed;
  extents.length = 3;
  extents.items = {number};
  return {{"grid", "grid", extents, {}},
          {"block", "block", extents, {}},
          {"shared_bytes", "shared_bytes", number, {}}};
}

void describe_signature(const Definition& definition, TypeTranslator& types, Function& function) {
  if (definition.is_constructor_or_destructor())
    throw Obstacle{
        "it is a constructor or a destructor: export functions that call new and delete"};
  if (definition.entry == nullptr) {
    throw Obstacle{"its object has no debug information: give its source, or compile it with -g"};
  }
  if (definition.is_ambiguous && definition.is_kernel && !definition.name.ends_with('>'))
    throw Obstacle{"several files have a static kernel of this name"};
  if (definition.is_device_function()) throw Obstacle{"it is a __device__ function"};
  if (std::ranges::count(definition.entry->children, Tag::ellipsis, &Entry::tag) > 0)
    throw Obstacle{"it takes a variable number of arguments"};
  const auto parameters = parameters_of(definition.entry);
  const auto named = parameters_of(definition.named);
  if (definition.is_kernel) function.parameters = launch_parameters();
  if (function.parameters.size() + parameters.size() > note::most_parameters)
    throw Obstacle{"it has more than 64 parameters, or 61 as a kernel"};

  std::string subject;
  try {
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      if (!definition.is_kernel && Bare(parameters[i]->type).is_stream()) {
        function.stream_positions |= std::uint64_t{1} << i;
        continue;
      }
      std::string name = i < named.size() ? identifier_of(named[i]->name) : "";
      if (name.empty()) name = text("arg", i);
      subject = text("`", name, "` ");
      function.parameters.push_back(
          {name, name, types.parameter(parameters[i]->type, definition.is_kernel), {}});
    }
    subject = "its result ";
    function.returns_cuda_status = Bare(result_of(*definition.entry)).is_cuda_status();
    if (!function.returns_cuda_status) function.result = types.result(result_of(*definition.entry));
  } catch (const Obstacle& obstacle) {
    throw Obstacle{subject + obstacle.reason};
  }
  // A functor with no state need not be passed.
  for (Member& each : function.parameters | std::views::reverse) {
    if (each.type.members.size() != 1 || each.type.kind != bindings::Kind::structure ||
        !each.type.members[0].value)
      break;
    each.value = {0, "", {{}}};
  }
  function.takes_stream = definition.is_kernel || function.stream_positions != 0;
}

// Each gets the shortest that is its own: its name, that with its namespaces, or its signature.
void give_names(std::vector<Export>& exports) {
  const auto spelling = [](const Export& each, int detail) {
    const std::string& name = each.description.source_name;
    if (detail == 0) return std::string(without_namespaces(name));
    const std::string& signature = each.definition->signature;
    return detail == 1 ? name : signature.substr(signature.find(each.definition->name));
  };
  std::set<std::string> taken;
  for (int detail = 0; detail < 3; ++detail) {
    std::map<std::string, int> counts;
    for (const Export& each : exports) ++counts[identifier_of(spelling(each, detail))];
    for (Export& each : exports) {
      std::string name = identifier_of(spelling(each, detail));
      const bool is_c = each.definition->signature == name;
      if (!each.description.name.empty() || (detail < 2 && counts[name] > 1 && !is_c)) continue;
      while (!taken.insert(name).second) name += "_";
      each.description.name = name;
      if (detail == 2) each.description.source_name = spelling(each, detail);
    }
  }
}

std::string some_of(const std::set<std::string>& names) {
  constexpr std::size_t most = 12;
  std::vector<std::string> shown(names.begin(), names.end());
  shown.resize(std::min(shown.size(), most));
  return text(bindings::each(
                  shown, [](const std::string& name) { return name; }, ", "),
              names.size() > most ? text(" and ", names.size() - most, " more") : "");
}

// They have only their definitions and their names in the source.
std::vector<Export> requested(const Inventory& inventory, const Request& request) {
  std::vector<Export> exports;
  std::set<const Definition*> chosen;
  const auto choose = [&](const Definition& definition, const std::string& name) {
    if (inventory.is_described(definition) || !chosen.insert(&definition).second) return;
    exports.push_back({&definition, {}});
    exports.back().description.source_name = name;
  };
  const auto choose_kernels = [&](const std::string& pattern) {
    bool has_matched = false;
    for (const auto& [symbol, each] : inventory.all()) {
      if (!each.is_kernel || !matches(pattern, each)) continue;
      choose(each, each.name);
      has_matched = true;
    }
    return has_matched;
  };

  std::vector<std::string> patterns;
  for (std::size_t i = 0; i < request.kernels.size(); ++i) {
    const Definition* instance = inventory.pointed_to_by(text("cuseal_instance_", i));
    const bool is_instance = instance != nullptr && instance->is_kernel;
    is_instance ? choose(*instance, request.kernels[i]) : patterns.push_back(request.kernels[i]);
  }
  for (const std::string& pattern : patterns) {
    if (!choose_kernels(pattern))
      throw std::invalid_argument(text("`", pattern, "` matches no kernel. ", findings(inventory)));
  }
  if (request.wants_every_kernel) choose_kernels("*");
  for (const std::string& symbol : request.symbols) {
    const auto found = inventory.all().find(symbol);
    if (found == inventory.all().end()) continue;
    const Definition& each = found->second;
    const bool is_unasked = each.is_device_function()
                                ? request.wants_every_kernel
                                : each.symbol->is_hidden && each.is_a_librarys();
    if (!is_unasked) choose(each, each.name);
  }
  return exports;
}

}  // namespace

std::vector<Export> choose_exports(const Inventory& inventory, const Request& request) {
  std::vector<Export> exports = requested(inventory, request);
  give_names(exports);
  TypeTranslator types(inventory.described_types());
  for (const auto& [definition, description] : exports) {
    if (definition->entry != nullptr && !definition->is_kernel)
      types.notice_handles(result_of(*definition->entry), parameters_of(definition->entry));
  }
  for (auto& [definition, function] : exports) {
    function.prefix = request.prefix;
    function.is_plain = function.has_entry = true;
    function.is_kernel = definition->is_kernel;
    function.symbol = function.is_kernel ? text(request.prefix, function.name, "__launch")
                                         : std::string(definition->symbol->name);
    function.doc =
        text(function.is_kernel ? "The kernel " : "The function ", function.source_name, ".");
    try {
      describe_signature(*definition, types, function);
    } catch (const Obstacle& obstacle) {
      function.obstacle = obstacle.reason;
    }
  }
  return exports;
}

std::string findings(const Inventory& inventory) {
  std::set<std::string> in_c;
  std::set<std::string> kernels;
  std::set<std::string> in_cxx;
  for (const auto& [symbol, each] : inventory.all()) {
    const bool is_users = !each.is_a_librarys() && !each.is_device_function() &&
                          !each.name.starts_with("__") && !inventory.is_described(each);
    if (is_users && (each.is_kernel || !each.symbol->is_local))
      (each.is_kernel ? kernels : symbol.starts_with("_Z") ? in_cxx : in_c).insert(each.name);
  }
  const auto line = [](const char* what, const std::set<std::string>& names, const char* how) {
    return names.empty() ? "" : text("\n  ", what, ", for ", how, ": ", some_of(names));
  };
  const std::string lines =
      text(line("extern \"C\" functions", in_c, "--export"), line("kernels", kernels, "--kernel"),
           line("C++ functions", in_cxx, "--export-cxx"));
  return text(lines.empty() ? "The sources define no function that is not static, and no kernel."
                            : "The sources define" + lines,
              "\nA template kernel is named with its arguments, as in --kernel 'scale<float>'.");
}

}  // namespace cuseal::plain
