#include "writers.hpp"

#include "spelling.hpp"
#include "unicode.hpp"

namespace cuseal::bindings {
namespace {

std::string describe_tensor(const Member& parameter) {
  const Type& outer = parameter.type.without_optional();
  const Type& type = outer.kind == Kind::list ? outer.item() : outer;
  if (type.kind == Kind::pointer && type.dtype.bits != 0) {
    return text("\n", parameter.name, type.is_written() ? ": may be written, " : ": read, ",
                element_name(type),
                type.dtype.lanes > 1 ? text(" in vectors of ", type.dtype.lanes) : "", ".");
  }
  if (type.kind != Kind::tensor) return "";
  return text("\n", parameter.name, outer.kind == Kind::list ? ": each " : ": ",
              type.is_written() ? "written, " : "read, ",
              type.dtype.bits == 0 ? "any dtype" : element_name(type),
              type.dtype.lanes > 1 ? text(" with a last axis of ", type.dtype.lanes) : "",
              type.has(note::flag::strided) ? ", any strides" : ", contiguous",
              parameter.type.kind == Kind::optional ? ", optional." : ".");
}

}  // namespace

std::string write_bindings(std::string_view language, const Description& description) {
  if (language == "c") return write_c(renamed_for(Language::c, description));
  if (language == "rust") return write_rust(renamed_for(Language::rust, description));
  if (language == "pyi") return write_python(renamed_for(Language::python, description));
  if (language == "json") return write_json(description);
  throw std::invalid_argument("the language must be c, rust, pyi or json");
}

std::string documentation_of(const Function& function) {
  const std::string doc = printable(function.doc);
  const std::string tensors = each(function.parameters, describe_tensor);
  return tensors.empty() ? doc : text(doc, "\n", tensors);
}

}  // namespace cuseal::bindings
