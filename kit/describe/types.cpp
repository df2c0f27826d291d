#include "types.hpp"

#include <layout.hpp>
#include <spelling.hpp>

#include <algorithm>
#include <ranges>

namespace cuseal::plain {

using bindings::Kind;
using bindings::Type;
namespace flag = note::flag;

namespace {

constexpr int deepest_struct = 6;
constexpr std::uint64_t most_struct_bytes = 1 << 16;

// DW_ATE_*.
enum Encoding : std::uint8_t {
  boolean = 2,
  complex_float = 3,
  real = 4,
  signed_integer = 5,
  signed_character = 6,
};

[[noreturn]] void refuse(const Bare& type, const char* why) {
  throw Obstacle{
      text("has the type ", type.name.empty() ? "of no name" : type.name, ", which ", why)};
}

Type of_kind(Kind kind, cuseal_dtype dtype = {}, std::uint8_t flags = 0) {
  Type type;
  type.kind = kind;
  type.dtype = dtype;
  type.flags = flags;
  return type;
}

cuseal_dtype dtype_of_size(int code, std::uint64_t bytes, std::uint64_t lanes = 1) {
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(bytes * 8),
          static_cast<std::uint8_t>(lanes)};
}

std::vector<const Entry*> children_of(const Entry& entry, Tag tag) {
  std::vector<const Entry*> found = entry.children;
  std::erase_if(found, [tag](const Entry* each) {
    return each->tag != tag || (tag == Tag::member && each->is_declaration);
  });
  return found;
}

std::optional<cuseal_dtype> dtype_of_base(const Entry& type) {
  if (type.encoding == complex_float && (type.size == 8 || type.size == 16))
    return dtype_of_size(CUSEAL_COMPLEX, type.size);
  if (type.size > 8 || type.encoding == complex_float) return std::nullopt;
  if (type.encoding == boolean) return dtype_of_size(CUSEAL_BOOL, 1);
  if (type.encoding == real)
    return dtype_of_size(type.name == "__bf16" ? CUSEAL_BFLOAT : CUSEAL_FLOAT, type.size);
  const bool is_signed = type.encoding == signed_integer || type.encoding == signed_character;
  return dtype_of_size(is_signed ? CUSEAL_INT : CUSEAL_UINT, type.size);
}

// CUDA's own numbers, which are structs.
std::optional<cuseal_dtype> dtype_of_name(std::string_view name) {
  if (name == "__half" || name == "__half_raw") return dtype_of_size(CUSEAL_FLOAT, 2);
  if (name == "__nv_bfloat16") return dtype_of_size(CUSEAL_BFLOAT, 2);
  if (name == "__nv_fp8_e4m3") return dtype_of_size(CUSEAL_FLOAT8_E4M3FN, 1);
  if (name == "__nv_fp8_e5m2") return dtype_of_size(CUSEAL_FLOAT8_E5M2, 1);
  if (name == "complex<float>") return dtype_of_size(CUSEAL_COMPLEX, 8);
  if (name == "complex<double>") return dtype_of_size(CUSEAL_COMPLEX, 16);
  return std::nullopt;
}

// Such as float4, ulonglong2, double4_32a and __half2.
bool is_vector(std::string_view name) {
  constexpr std::string_view stems =
      " char uchar short ushort int uint long ulong longlong ulonglong float double __half "
      "__nv_bfloat16 ";
  if (name.ends_with("_16a") || name.ends_with("_32a")) name.remove_suffix(4);
  return name.size() > 1 && name.back() >= '1' && name.back() <= '4' &&
         stems.find(text(" ", name.substr(0, name.size() - 1), " ")) != std::string_view::npos;
}

// What an array of the type holds.
std::optional<cuseal_dtype> element_of(const Bare& type) {
  if (type.entry == nullptr) return std::nullopt;
  const Entry& entry = *type.entry;
  if (type.is(Tag::base_type)) return dtype_of_base(entry);
  if (type.is(Tag::enumeration)) {
    return entry.type == nullptr ? dtype_of_size(CUSEAL_INT, entry.size)
                                 : element_of(Bare(entry.type));
  }
  if (type.is(Tag::array)) return element_of(Bare(entry.type));
  if (!type.is_record()) return std::nullopt;
  const auto fields = children_of(entry, Tag::member);
  if (!is_vector(type.name) || fields.empty()) return dtype_of_name(type.name);
  auto dtype = element_of(Bare(fields[0]->type));
  if (dtype) dtype->lanes = fields.size();
  return dtype;
}

// With its own copying a type travels behind a hidden pointer. With a destructor or a virtual
// function, only its own code may make one.
enum class Special : std::uint8_t { copying, destructor };

bool has_special(const Bare& type, Special wanted) {
  if (type.is(Tag::array)) return has_special(Bare(type.entry->type), wanted);
  if (!type.is_record()) return false;
  const std::string_view stem = type.name.substr(0, type.name.find('<'));
  return std::ranges::any_of(type.entry->children, [&](const Entry* each) {
    if (each->is_virtual) return true;
    if (each->tag == Tag::member || each->tag == Tag::inheritance)
      return !each->is_declaration && has_special(Bare(each->type), wanted);
    if (each->tag != Tag::function || each->is_trivial) return false;
    const auto parameters = children_of(*each, Tag::parameter);
    if (wanted == Special::destructor || each->name != stem || parameters.size() != 2)
      return each->name.starts_with('~');
    const Bare source(parameters[1]->type);
    return source.is_reference() && Bare(source.entry->type).name == type.name;
  });
}

std::string qualified_name(const Bare& type) {
  std::string qualified(type.name);
  for (const Entry* scope = type.entry->parent; scope != nullptr && scope->parent != nullptr;
       scope = scope->parent) {
    qualified = text(scope->name, "::", qualified);
  }
  return qualified;
}

Type enum_of(const Bare& type) {
  const cuseal_dtype dtype = element_of(type).value_or(cuseal_dtype{});
  if (dtype.bits == 0) refuse(type, "is wider than 64 bits");
  Type described = of_kind(Kind::enumeration, dtype);
  for (const Entry* each : children_of(*type.entry, Tag::enumerator)) {
    const std::string member(each->name);
    described.members.push_back({member, member, {}, {{each->value.value_or(0), {}, {}}}});
  }
  const bool is_number =
      described.members.empty() || type.name.empty() || dtype.code == CUSEAL_BOOL;
  return is_number ? of_kind(Kind::number, dtype) : described;
}

}  // namespace

Bare::Bare(const Entry* type) : entry(type) {
  while (is(Tag::alias) || is(Tag::const_type) || is(Tag::volatile_type) ||
         is(Tag::restrict_type)) {
    is_const = is_const || is(Tag::const_type);
    if (is(Tag::alias)) name = entry->name;
    entry = entry->type;
  }
  if (entry == nullptr) return;
  if (!entry->name.empty()) name = entry->name;
  if (entry->declaration != nullptr) name = entry->declaration->name;
  if (is(Tag::array)) is_const = is_const || Bare(entry->type).is_const;
}

bool Bare::is_stream() const { return is(Tag::pointer) && Bare(entry->type).name == "CUstream_st"; }

TypeTranslator::TypeTranslator(const std::vector<Type>& described) {
  for (const Type& type : described) named_.emplace(type.name, type);
}

void TypeTranslator::notice_handles(const Entry* result,
                                    const std::vector<const Entry*>& parameters) {
  const auto target_of = [](const Bare& pointer) {
    return pointer.is(Tag::pointer) ? Bare(pointer.entry->type).name : "";
  };
  std::string_view returned = target_of(Bare(result));
  for (const Entry* parameter : parameters) {
    const Bare outer(parameter->type);
    if (target_of(outer) == returned) returned = "";  // It points into an array that it was given.
    if (!outer.is(Tag::pointer) && !outer.is_reference()) continue;
    if (const Bare inner(outer.entry->type); !inner.is_const) handles_.insert(target_of(inner));
  }
  handles_.insert(returned);
  handles_.erase("");
}

Type TypeTranslator::parameter(const Entry* type, bool is_of_kernel) {
  depth_ = 0;
  is_of_kernel_ = is_of_kernel;
  const Bare bare(type);
  // nvcc's stub takes a kernel's structs by reference.
  if (is_of_kernel) return value_of(bare.is_reference() ? Bare(bare.entry->type) : bare);
  if (has_special(bare, Special::copying))
    refuse(bare, "has its own copy constructor or destructor");
  return value_of(bare);
}

Type TypeTranslator::result(const Entry* type) {
  return Bare(type).entry == nullptr ? Type() : parameter(type, false);
}

Type TypeTranslator::value_of(const Bare& type) {
  if (type.is(Tag::pointer) || type.is_reference())
    return pointer_to(Bare(type.entry->type), type.is_reference());
  if (type.is(Tag::array)) return array_of(*type.entry);
  if (type.is(Tag::enumeration)) return named(enum_of(type), type);
  const std::optional<cuseal_dtype> dtype = element_of(type);
  // The processor passes a _Float16 as no other number, and a __half as an integer.
  const bool is_number = dtype && dtype->lanes == 1 && dtype->code != CUSEAL_COMPLEX &&
                         (type.is_record() ? dtype->bits == 16 && !is_vector(type.name)
                                           : dtype->bits != 16 || dtype->code <= CUSEAL_UINT);
  if (is_number) return of_kind(Kind::number, *dtype);
  if (!type.is_record()) refuse(type, "not every language has");
  return struct_of(type);
}

Type TypeTranslator::pointer_to(const Bare& target, bool is_reference) {
  const std::uint8_t flags =
      (target.is_const ? 0 : flag::written) | (is_reference ? flag::required : 0);
  if (const std::optional<cuseal_dtype> dtype = element_of(target))
    return of_kind(Kind::pointer, *dtype, flags | (target.name == "char" ? flag::text : 0));
  if (target.is(Tag::pointer) && depth_ == 0 && !target.is_const && !is_of_kernel_) {
    const Bare inner(target.entry->type);
    if (inner.is_record() && !element_of(inner)) return handle_to(inner, flags | flag::received);
  }
  Type pointer = of_kind(Kind::pointer, {0, 0, 1}, flags);
  if (!target.is_record()) return pointer;
  if (target.name == "CUstream_st")
    return of_kind(Kind::pointer, {0, 0, 1});  // As `stream=` takes it.
  const bool is_object = has_special(target, Special::destructor) && !is_of_kernel_;
  const bool is_handed_out = handles_.contains(target.name) && !is_of_kernel_;
  if (is_object && !is_handed_out && qualified_name(target).starts_with("std::"))
    refuse(target, "only C++ can make");
  if (target.entry->is_declaration || is_handed_out || is_object) return handle_to(target, flags);
  // In a struct it is an array of them or the link of a list, and for a kernel an array.
  if (depth_ > 0 || is_of_kernel_) return pointer;
  try {
    if (!has_special(target, Special::copying)) pointer.items.push_back(struct_of(target));
  } catch (const Obstacle&) {
    depth_ = 0;  // It takes any array, or an address.
  }
  return pointer;
}

Type TypeTranslator::handle_to(const Bare& target, std::uint8_t flags) {
  if (target.name.empty()) return of_kind(Kind::pointer, {0, 0, 1}, flags & ~flag::received);
  return named(of_kind(Kind::handle, {}, flags), target);
}

Type TypeTranslator::array_of(const Entry& type) {
  Type array = value_of(Bare(type.type));
  const auto axes = children_of(type, Tag::subrange);
  if (axes.size() > 3) throw Obstacle{"has an array of more than three dimensions"};
  for (const Entry* axis : std::views::reverse(axes)) {
    Type outer = of_kind(Kind::fixed);
    outer.length = axis->value.value_or(0);
    if (outer.length == 0) throw Obstacle{"has an array of no length"};
    outer.items.push_back(std::move(array));
    array = std::move(outer);
  }
  return array;
}

Type TypeTranslator::struct_of(const Bare& type) {
  if (type.is(Tag::union_type)) refuse(type, "is a union");
  if (type.entry->is_declaration) refuse(type, "the debug information only declares");
  if (type.entry->size > most_struct_bytes) refuse(type, "is larger than 64 KiB");
  if (++depth_ > deepest_struct) refuse(type, "lies too deep in other structs");
  Type whole = of_kind(Kind::structure);
  std::vector<std::uint64_t> offsets;
  add_fields(*type.entry, 0, whole, offsets);
  --depth_;
  if (whole.members.empty()) {
    // It is one byte of a kernel's arguments, but takes no register of a function's.
    if (!is_of_kernel_) refuse(type, "has no fields");
    whole.members.push_back(
        {"unused", "unused", of_kind(Kind::number, {CUSEAL_UINT, 8, 1}), bindings::Value{}});
    offsets = {0};
  }
  if (type.entry->alignment > alignment_of(whole)) whole.alignment = type.entry->alignment;
  if (offsets_of(whole) != offsets || size_of(whole) != type.entry->size)
    refuse(type, "is packed, or has a field with an alignment of its own");
  return named(whole, type);
}

// The fields of a base or of a nameless struct count as the record's own.
void TypeTranslator::add_fields(const Entry& record, std::uint64_t start, Type& whole,
                                std::vector<std::uint64_t>& offsets) {
  for (const Entry* each : record.children) {
    if (each->is_virtual) refuse(Bare(&record), "has virtual functions or bases");
    if ((each->tag != Tag::member && each->tag != Tag::inheritance) || each->is_declaration)
      continue;
    if (each->is_bit_field) refuse(Bare(&record), "has a bit-field");
    const Bare type(each->type);
    const std::uint64_t offset = start + each->value.value_or(0);
    if (each->name.empty() && type.is_record() && !type.is(Tag::union_type)) {
      add_fields(*type.entry, offset, whole, offsets);
    } else {
      const std::string name = identifier_of(each->name);
      whole.members.push_back({name, name, value_of(type), {}});
      offsets.push_back(offset);
    }
  }
}

// By its own name, or if another type has that one, with its scopes or with a number.
Type TypeTranslator::named(Type type, const Bare& source) {
  if (type.kind == Kind::number) return type;
  const bool has_name = !source.name.empty();
  const std::string qualified =
      has_name ? identifier_of(qualified_name(source)) : "With_" + type.members[0].name;
  for (int attempt = 0;; ++attempt) {
    type.name = attempt == 0 && has_name ? identifier_of(source.name)
                : attempt < 2            ? qualified
                                         : text(qualified, "_", attempt);
    if (is_same(named_.try_emplace(type.name, type).first->second, type)) return type;
  }
}

std::string identifier_of(std::string_view spelling) {
  std::string name;
  bool is_apart = false;
  for (const char letter :
       bindings::replaced(bindings::replaced(std::string(spelling), "*", " ptr"), "-", " minus ")) {
    const bool is_kept = std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' ||
                         letter == '$' || (letter & 0x80) != 0;
    if (is_kept)
      name += text(is_apart && !name.empty() && letter != '_' ? "_" : "", std::string(1, letter));
    is_apart = !is_kept;
  }
  return name;
}

}  // namespace cuseal::plain
