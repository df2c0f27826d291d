#include "describe.hpp"

#include "glue.hpp"

#include <spelling.hpp>
#include <unicode.hpp>

#include <algorithm>

namespace cuseal::plain {
namespace {

constexpr std::size_t most_warnings = 10;

Request request_in(std::span<char* const> arguments) {
  Request request;
  for (const std::string_view argument : arguments) {
    const std::string_view key = argument.substr(0, argument.find('='));
    const std::string value(argument.substr(argument.find('=') + 1));
    if (key == "prefix") request.prefix = value;
    if (key == "symbol") request.symbols.push_back(value);
    if (key == "kernel") request.kernels.push_back(value);
    if (key == "shared") request.shared.push_back(value);
    if (key == "every-kernel") request.wants_every_kernel = true;
  }
  return request;
}

template <class... Words>
void report(Outcome& outcome, const Words&... words) {
  outcome.report += bindings::printable(text(words...)) + "\n";
}

void report_exports(Outcome& outcome, const std::vector<Export>& exports) {
  std::size_t skipped = 0;
  for (const auto& [definition, function] : exports) {
    if (function.is_kernel) report(outcome, "kernel ", definition->symbol->name);
    if (function.obstacle.empty()) {
      if (function.is_kernel) report(outcome, "export ", function.symbol);
      if (definition->symbol->is_local) report(outcome, "local ", definition->symbol->name);
    } else if (++skipped <= most_warnings) {
      report(outcome, "warning ", function.source_name,
             function.is_kernel ? " is left out: " : " is exported, but has no bindings: ",
             function.obstacle, ".");
    }
  }
  if (skipped > most_warnings) {
    report(outcome, "warning ", skipped - most_warnings,
           " more have no bindings. `cuseal bindings --lang json` lists them.");
  }
}

bool launches_kernels(const ObjectFile& object) {
  return std::ranges::any_of(object.symbols(), [](const Symbol& symbol) {
    return symbol.section == 0 && symbol.name == launch_function;
  });
}

}  // namespace

Outcome describe(const char* object_path, std::span<char* const> arguments) {
  const ObjectFile object(object_path);
  const Inventory inventory(object);
  const Request request = request_in(arguments);
  const std::vector<Export> exports = choose_exports(inventory, request);

  Outcome outcome;
  report_exports(outcome, exports);
  const bool has_bindings = std::ranges::any_of(
      exports, [](const Export& each) { return each.description.obstacle.empty(); });
  if (has_bindings) report(outcome, "export ", request.prefix, bindings::runtime_function);
  if (exports.empty() && !inventory.has_described()) {
    if (request.wants_every_kernel)
      throw std::invalid_argument("there is nothing to export. " + findings(inventory));
    report(outcome, "warning the exports are all variables, so the library describes no function.");
  }
  if (!exports.empty() || !request.shared.empty()) outcome.glue = write_glue(exports, request);
  if ((has_bindings || inventory.has_described()) && launches_kernels(object)) {
    outcome.glue += write_launch_wrapper();
    report(outcome, "wrap ", launch_function);
  }
  return outcome;
}

std::string findings(const char* object_path) {
  const ObjectFile object(object_path);
  return findings(Inventory(object));
}

}  // namespace cuseal::plain
