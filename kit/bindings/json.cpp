// The description itself, for other generators. docs/entry.md has the schema.
#include "spelling.hpp"
#include "unicode.hpp"
#include "writers.hpp"

namespace cuseal::bindings {
namespace {

std::string json_string(std::string_view bytes) {
  const auto spell = [](const Character& character) -> std::string {
    if (!character.is_valid) return "\\udc" + code_of(character).substr(1);
    const std::string itself(character.bytes);
    const bool is_plain =
        character.code > 0xffff || (character.code >= ' ' && printable(itself) == itself);
    return is_plain ? escaped(itself) : "\\" + code_of(character);
  };
  return text("\"", each(characters_of(bytes), spell), "\"");
}

const char* json_bool(bool value) { return value ? "true" : "false"; }

std::string json_value(const Type& type, const Value& value) {
  const auto item = [](const Member* field, const Type& of, const Value& each) {
    return text(field == nullptr ? "" : json_string(field->name) + ": ", json_value(of, each));
  };
  if (type.kind == Kind::string) return json_string(value.text);
  if (type.kind == Kind::structure) return text("{", each_item(type, value, item), "}");
  if (type.kind == Kind::fixed || type.kind == Kind::list)
    return text("[", each_item(type, value, item), "]");
  if (type.kind == Kind::optional)
    return value.items.empty() ? "null" : json_value(type.item(), value.items[0]);
  if (type.dtype.code == CUSEAL_BOOL) return json_bool(value.bits != 0);
  const std::string digits = digits_of(type.dtype, value);
  return digits.find('n') == std::string::npos ? digits : json_string(digits);
}

// The pairs that every mention of a type has.
std::string json_outline(const Type& type) {
  constexpr std::array kinds{"none",   "number",   "string",  "tensor",      "array",
                             "object", "enum",     "struct",  "fixed_array", "tuple",
                             "list",   "optional", "pointer", "handle"};
  return text(R"("kind": ")", kinds.at(static_cast<int>(type.kind)), "\"",
              type.name.empty() ? "" : ", \"name\": " + json_string(type.name));
}

std::string json_type(const Type& type) {
  std::string pairs = json_outline(type);
  const bool has_elements =
      type.kind == Kind::tensor || type.kind == Kind::array || type.kind == Kind::pointer;
  if (has_elements || type.kind == Kind::number) {
    pairs += ", \"dtype\": " + (type.dtype.bits == 0 ? "null" : json_string(element_name(type)));
  }
  if (has_elements) pairs += text(", \"lanes\": ", type.dtype.lanes);
  const bool is_address = type.kind == Kind::pointer || type.kind == Kind::handle;
  if (type.kind == Kind::tensor || type.kind == Kind::object || is_address) {
    pairs += text(", \"written\": ", json_bool(type.is_written()));
  }
  if (is_address) pairs += text(", \"required\": ", json_bool(type.has(note::flag::required)));
  if (type.kind == Kind::pointer)
    pairs += text(", \"text\": ", json_bool(type.has(note::flag::text)));
  if (type.kind == Kind::handle)
    pairs += text(", \"out_parameter\": ", json_bool(type.has(note::flag::received)));
  if (type.kind == Kind::tensor) {
    pairs += text(", \"strided\": ", json_bool(type.has(note::flag::strided)),
                  ", \"staged\": ", json_bool(type.has(note::flag::staged)));
  }
  if (type.kind == Kind::fixed) pairs += text(", \"length\": ", type.length);
  if (type.kind == Kind::tuple) {
    pairs += text(", \"items\": [", each(type.items, json_type, ", "), "]");
  } else if (!type.items.empty()) {
    pairs += ", \"item\": " + json_type(type.item());
  }
  return text("{", pairs, "}");
}

std::string json_member(const Member& member) {
  return text("{\"name\": ", json_string(member.name), ", \"type\": ", json_type(member.type),
              member.value ? ", \"default\": " + json_value(member.type, *member.value) : "", "}");
}

// An item on each line.
template <class Items, class Spell>
std::string json_list(const Items& items, const Spell& spell) {
  if (items.empty()) return "[]";
  return text("[", replaced("\n" + each(items, spell, ",\n"), "\n", "\n  "), "\n]");
}

std::string json_definition(const Type& type) {
  const auto enumerator = [&](const Member& member) {
    return text("{\"name\": ", json_string(member.name),
                ", \"value\": ", digits_of(type.dtype, member.value.value_or(Value{})), "}");
  };
  std::string pairs = json_outline(type);
  if (type.alignment != 0) pairs += text(", \"alignment\": ", type.alignment);
  if (type.kind == Kind::structure)
    pairs += ", \"fields\": " + json_list(type.members, json_member);
  if (type.kind == Kind::enumeration) {
    pairs += text(", \"dtype\": ", json_string(element_name(type)),
                  ", \"members\": ", json_list(type.members, enumerator));
  }
  return text("{", pairs, "}");
}

std::string json_plain(const Function& function) {
  if (!function.is_plain) return "null";
  std::string places;
  for (int place = 0; const Member* parameter : function.c_parameters()) {
    if (parameter == nullptr) places += text(places.empty() ? "" : ", ", place);
    ++place;
  }
  return text("{\"source_name\": ", json_string(function.source_name),
              ", \"kernel\": ", json_bool(function.is_kernel),
              ", \"returns_cuda_status\": ", json_bool(function.returns_cuda_status),
              ", \"stream_positions\": [", places, "]}");
}

std::string json_function(const Function& function) {
  const std::string names = text("{\"name\": ", json_string(function.name),
                                 ", \"symbol\": ", json_string(function.symbol));
  if (!function.obstacle.empty())
    return text(names, ", \"reason\": ", json_string(function.obstacle), "}");
  return text(names, ", \"prefix\": ", json_string(function.prefix), ", \"runtime\": ",
              function.has_entry ? json_string(function.prefix + runtime_function) : "null",
              ",\n \"doc\": ", json_string(printable(function.doc)),
              ",\n \"plain\": ", json_plain(function),
              ",\n \"takes_stream\": ", json_bool(function.takes_stream),
              ", \"result\": ", json_type(function.result),
              ", \"parameters\": ", json_list(function.parameters, json_member), "}");
}

std::string json_placement(const Placement& placement) {
  return text("{\"role\": ", json_string(placement.role),
              ", \"path\": ", json_string(placement.path),
              ", \"value\": ", json_string(placement.value), "}");
}

}  // namespace

std::string write_json(const Description& description) {
  return text("{\"format\": 1,\n\"types\": ", json_list(description.types, json_definition),
              ",\n\"functions\": ", json_list(description.functions, json_function),
              ",\n\"skipped\": ", json_list(description.skipped, json_function),
              ",\n\"shared\": ", json_list(description.shared, json_string),
              description.placements.empty()
                  ? ""
                  : ",\n\"module\": " + json_list(description.placements, json_placement),
              "}\n");
}

}  // namespace cuseal::bindings
