// A Rust module. The crate cuseal-abi has the marshalling, in its module `entry`.
#include "rust_spelling.hpp"
#include "writers.hpp"

namespace cuseal::bindings {
namespace rust {
namespace {

constexpr std::size_t longest_tuple = 16;  // In cuseal-abi's entry/results.rs.

// Names stay as C++ has them, and a program need not use all that a library offers.
constexpr const char* allowed =
    "#[allow(dead_code, missing_docs, nonstandard_style, clippy::all)]\n";

bool has_part(const Type& type, bool (*is_wanted)(const Type&)) {
  bool has = is_wanted(type);
  for (const Type& item : type.items) has = has || has_part(item, is_wanted);
  return has;
}

bool has_parameter(const Function& function, bool (*is_wanted)(const Type&)) {
  return std::ranges::any_of(function.parameters,
                             [&](const Member& each) { return has_part(each.type, is_wanted); });
}

bool is_memory(const Type& type) {
  return type.kind == Kind::tensor || type.kind == Kind::array || type.kind == Kind::pointer;
}

// The library's C functions.

bool is_tensor(const Member& parameter) {
  return parameter.type.without_optional().kind == Kind::tensor;
}

// Whether its C function takes scalars and tensors and returns a status, as all of 1.0's do.
bool is_declared(const Function& function) {
  return !function.is_plain && function.result.kind == Kind::none &&
         std::ranges::all_of(function.parameters, [](const Member& parameter) {
           return parameter.type.kind == Kind::number || is_tensor(parameter);
         });
}

std::string declaration(const std::string& symbol, const std::string& signature) {
  const std::string name = declared_name(Language::rust, symbol);
  return text(name == symbol ? "" : text("        #[link_name = ", string_literal(symbol), "]\n"),
              "        pub fn ", name, signature, ";\n");
}

std::string raw_parameter(const Member& parameter) {
  const Type& type = parameter.type.without_optional();
  const char* tensor = type.is_written() ? "*mut cuseal_tensor" : "*const cuseal_tensor";
  return text(", ", parameter.name, ": ", is_tensor(parameter) ? tensor : scalar(type.dtype));
}

std::string raw_module(const Description& description) {
  const auto of_function = [](const Function& function) -> std::string {
    if (!is_declared(function)) return "";
    return declaration(function.symbol,
                       text("(stream: cuseal_stream", each(function.parameters, raw_parameter),
                            ") -> cuseal_status"));
  };
  const auto of_prefix = [&](const std::string& prefix, bool has_errors, bool has_runtime) {
    constexpr const char* message = "() -> *const ::std::ffi::c_char";
    return text(
        has_errors ? declaration(prefix + "last_error", message) : "",
        has_errors ? declaration(prefix + "last_error_cause", message) : "",
        has_runtime ? declaration(prefix + runtime_function, "() -> *const cuseal_runtime") : "");
  };
  return text("\n/// The library's C functions that take only scalars and tensors.\n", allowed,
              "#[allow(unused_imports)]\npub mod raw {\n    use ::cuseal_abi::raw::*;\n\n",
              "    extern \"C\" {\n", each(description.functions, of_function),
              each_prefix(description, of_prefix), "    }\n}\n");
}

std::string raw_path(const std::string& symbol) {
  return "raw::" + declared_name(Language::rust, symbol);
}

// Under the C function's name, which neither the library nor a program that includes the module
// can have given to anything else.
std::string runtime_wrapper(const Description& description) {
  const auto found = std::ranges::find(description.functions, true, &Function::has_entry);
  if (found == description.functions.end()) return "";
  return text("\n/// The library's own streams and memory.\n", allowed, "pub fn ", runtime_function,
              "() -> ::cuseal_abi::Runtime {\n",
              "    // SAFETY: it is the table of a library that the program links.\n",
              "    unsafe { ::cuseal_abi::Runtime::from_raw(",
              raw_path(found->prefix + runtime_function), "()) }\n}\n");
}

// Functions.

// One that takes no stream gets one if it has memory, which must be on the stream's device.
bool has_stream(const Function& function) {
  return function.takes_stream || has_parameter(function, is_memory) ||
         (!function.is_plain && has_part(function.result, is_memory));
}

std::string documentation(const Function& function) {
  // As a text block, so that rustdoc takes no part of it for a test, a link or HTML.
  const std::string doc = documentation_of(function);
  std::string fence = "```";
  while (doc.find(fence) != std::string::npos) fence += "`";
  const std::string block = escaped(text(fence, "text\n", doc, "\n", fence));

  const auto may_keep_arrays = [](const Type& type) {
    return type.kind == Kind::array || (type.kind == Kind::object && type.is_written());
  };
  const bool leaves_arrays = has_stream(function) && (has_part(function.result, may_keep_arrays) ||
                                                      has_parameter(function, may_keep_arrays));
  return text("#[doc = \"", replaced(block, "\n", "\\n"), "\"]\n///\n/// # Safety\n",
              function.is_plain ? "/// No length is checked. The code must keep within its memory, "
                                  "which must last until the\n/// stream has run it.\n"
              : has_parameter(function, is_memory)
                  ? "/// The kernel must keep within its views, whose memory must last until the "
                    "stream has run it.\n"
                  : "/// The function's own code must be sound for these arguments.\n",
              leaves_arrays ? "/// The stream must outlive the arrays that this makes, and the "
                              "objects that hold them,\n"
                              "/// since they are freed in its order.\n"
                            : "");
}

// A method has `self` in place of its first parameter.
std::string signature(const Function& function, bool is_method) {
  std::string parameters;
  if (is_method) parameters = function.owner()->is_written() ? "    &mut self,\n" : "    &self,\n";
  if (has_stream(function)) {
    parameters += "    stream: impl ::core::convert::Into<::cuseal_abi::raw::cuseal_stream>,\n";
  }
  for (std::size_t i = is_method ? 1 : 0; i < function.parameters.size(); ++i) {
    const Member& parameter = function.parameters[i];
    parameters +=
        text("    ", parameter.name, ": ", type_of(parameter.type, Use::parameter), ",\n");
  }
  return text("pub unsafe fn ", function.name, parameters.empty() ? "(" : "(\n", parameters,
              ") -> ::cuseal_abi::Result<",
              is_string(function.result) ? "::core::option::Option<::std::string::String>"
                                         : type_of(function.result, Use::owned),
              ">");
}

std::string raw_argument(const Member& parameter) {
  const std::string& name = parameter.name;
  if (!is_tensor(parameter)) return ", " + name;
  if (parameter.type.kind != Kind::optional) {
    return text(parameter.type.is_written() ? ", &mut " : ", &", name, ".as_raw()");
  }
  return text(", ::cuseal_abi::nullable(&mut ", name, ".as_ref().map(|view| view.as_raw()))");
}

// This allocates nothing, and suits a library that has no entries.
std::string direct_call(const Function& function) {
  constexpr const char* next = ",\n            ";
  return text("        ::cuseal_abi::Error::check(\n            ", raw_path(function.symbol),
              "(stream.into()", each(function.parameters, raw_argument), ")", next,
              raw_path(function.prefix + "last_error"), next,
              raw_path(function.prefix + "last_error_cause"), ",\n        )\n");
}

// The static has a block of its own, where it hides no parameter.
std::string entry_call(const Function& function) {
  const auto borrowed = [](const Member& parameter) { return "&" + parameter.name; };
  return text(
      "        ::cuseal_abi::entry::Entry::", has_stream(function) ? "call" : "call_without_stream",
      "(\n            {\n                static ENTRY: ::cuseal_abi::entry::Entry =\n",
      "                    ::cuseal_abi::entry::Entry::new(",
      raw_path(function.prefix + runtime_function), ", ", string_literal(function.symbol),
      ");\n                &ENTRY\n            },\n",
      has_stream(function) ? "            stream.into(),\n" : "", "            &[",
      each(function.parameters, borrowed, ", "), "],\n        )\n");
}

// A module named as the function, with a constant for each default.
std::string defaults(const Function& function) {
  std::string constants;
  for (const Member& parameter : function.parameters) {
    if (!parameter.value || !has_literal(parameter.type, *parameter.value)) continue;
    const std::string value = literal(parameter.type, *parameter.value, Use::constant);
    std::string name = parameter.name;
    for (char& letter : name) {
      if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
    }
    while (constants.find(text("\n    pub const ", name, ":")) != std::string::npos) name += "_";
    constants += text("\n    pub const ", name, ": ", type_of(parameter.type, Use::constant), " = ",
                      value, ";");
  }
  if (constants.empty()) return "";
  return text("\n/// The defaults of the function of this name.\n", allowed, "pub mod ",
              item_name(function.name), " {", constants, "\n}\n");
}

std::string wrapper(const Function& function) {
  const bool is_direct = is_declared(function) && has_stream(function);
  return text(
      "\n", documentation(function), allowed, signature(function, false), " {\n",
      "    // SAFETY: the arguments outlive the call, and the caller guarantees the rest.\n",
      "    unsafe {\n", is_direct ? direct_call(function) : entry_call(function), "    }\n}\n",
      defaults(function));
}

std::string method(const Function& function) {
  std::string arguments = has_stream(function) ? "stream, self" : "self";
  for (std::size_t i = 1; i < function.parameters.size(); ++i)
    arguments += ", " + function.parameters[i].name;
  const std::string lines = text(documentation(function), signature(function, true), " {\n",
                                 "    // SAFETY: the caller guarantees the same.\n",
                                 "    unsafe { self::", function.name, "(", arguments, ") }\n}");
  return text("    ", replaced(lines, "\n", "\n    "), "\n");
}

// Types.

std::string enum_definition(const Type& type) {
  const std::string name = item_name(type.name);
  std::string variants;
  std::string listed;
  std::string aliases;  // Two variants cannot have one number.
  for (const Member& member : type.members) {
    const Value number = member.value.value_or(Value{});
    if (const Member* first = member_of(type, number); first != &member) {
      aliases += text("    pub const ", member.name, ": Self = Self::", first->name, ";\n");
    } else {
      variants += text("    ", member.name, " = ", digits_of(type.dtype, number), ",\n");
      listed += text(listed.empty() ? "" : ", ", member.name);
    }
  }
  return text("\n/// An enum of the library.\n", allowed,
              "#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]\n#[repr(", scalar(type.dtype),
              ")]\npub enum ", name, " {\n", variants, "}\n", "::cuseal_abi::marshal_enum!(", name,
              ": ", scalar(type.dtype), " { ", listed, " });\n",
              aliases.empty() ? "" : text("\n", allowed, "impl ", name, " {\n", aliases, "}\n"));
}

std::string struct_default(const Type& type) {
  Value usual;
  for (const Member& field : type.members) {
    if (!field.value) return "";
    usual.items.push_back(*field.value);
  }
  if (!has_literal(type, usual)) return "";
  return text("\n", allowed, "impl ::core::default::Default for ", item_name(type.name),
              " {\n    fn default() -> Self {\n        ", literal(type, usual, Use::owned),
              "\n    }\n}\n");
}

std::string struct_definition(const Type& type) {
  const std::string name = item_name(type.name);
  const auto field = [](const Member& each) {
    return text("    pub ", each.name, ": ", type_of(each.type, Use::owned), ",\n");
  };
  const auto field_name = [](const Member& each) { return each.name; };
  return text("\n/// A struct of the library.\n", allowed,
              "#[derive(Clone, Copy, Debug, PartialEq)]\n#[repr(C",
              type.alignment == 0 ? "" : text(", align(", type.alignment, ")"), ")]\npub struct ",
              name, " {\n", each(type.members, field), "}\n::cuseal_abi::marshal_struct!(", name,
              " { ", each(type.members, field_name, ", "), " });\n", struct_default(type));
}

std::string class_definition(const Type& type, const std::vector<Function>& functions) {
  const std::string name = item_name(type.name);
  std::string methods;
  for (const Function& function : functions) {
    const Type* owner = function.owner();
    if (owner == nullptr || owner->name != type.name) continue;
    methods += text(methods.empty() ? "" : "\n", method(function));
  }
  return text(
      "\n/// A class of the library. Dropping an instance waits for its work, and frees it.\n",
      allowed, "#[derive(Debug)]\npub struct ", name, " {\n    object: ::cuseal_abi::Object,\n}\n",
      "::cuseal_abi::marshal_class!(", name, ");\n",
      methods.empty() ? "" : text("\n", allowed, "impl ", name, " {\n", methods, "}\n"));
}

std::string handle_definition(const Type& type) {
  return text("\n/// What a handle of the library points to.\n", allowed, "#[repr(C)]\npub struct ",
              item_name(type.name), " {\n    opaque: [u8; 0],\n}\n");
}

// The module.

Description without_long_tuples(Description description) {
  const auto is_long = [](const Type& type) { return type.items.size() > longest_tuple; };
  for (Function& function : description.functions) {
    if (!has_part(function.result, is_long)) continue;
    function.obstacle = text("Rust takes tuples of at most ", longest_tuple, " items");
    description.skipped.push_back(function);
  }
  std::erase_if(description.functions, [](const Function& each) { return !each.obstacle.empty(); });
  return description;
}

std::string items_in(const Description& part) {
  const auto definition = [&](const Type& type) {
    if (type.kind == Kind::object) return class_definition(type, part.functions);
    if (type.kind == Kind::handle) return handle_definition(type);
    return type.kind == Kind::enumeration ? enum_definition(type) : struct_definition(type);
  };
  return text(each(part.types, definition), each(part.functions, wrapper));
}

// A program's own declarations of these functions hide what a glob imports, and so do not clash.
std::string plain_module(const Description& part) {
  if (part.functions.empty()) return "";
  return text("\n#[allow(unused_imports)]\npub use self::cuseal_plain::*;\n\n",
              "mod cuseal_plain {\n    #[allow(unused_imports)]\n    use super::*;\n",
              replaced(replaced(items_in(part), "\n", "\n    "), "\n    \n", "\n\n"), "\n}\n");
}

std::string whole_module(const Description& description) {
  const auto omission = [](const Function& function) {
    return text("// ", printable(function.label()), " is left out: ", function.obstacle, ".\n");
  };
  return text("// ", notice, "\n", each(description.skipped, omission), raw_module(description),
              runtime_wrapper(description), items_in(part_of(description, false)),
              plain_module(part_of(description, true)));
}

}  // namespace
}  // namespace rust

std::string write_rust(const Description& description) {
  return rust::whole_module(rust::without_long_tuples(description));
}

}  // namespace cuseal::bindings
