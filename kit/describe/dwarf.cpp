#include "dwarf.hpp"

#include <cursor.hpp>

#include <map>

namespace cuseal::plain {
namespace {

// DW_AT_*.
enum class Attribute : std::uint16_t {
  name = 0x03,
  byte_size = 0x0b,
  bit_size = 0x0d,
  const_value = 0x1c,
  upper_bound = 0x2f,
  abstract_origin = 0x31,
  artificial = 0x34,
  count = 0x37,
  data_member_location = 0x38,
  declaration = 0x3c,
  encoding = 0x3e,
  external = 0x3f,
  specification = 0x47,
  type = 0x49,
  virtuality = 0x4c,
  linkage_name = 0x6e,
  str_offsets_base = 0x72,
  alignment = 0x88,
  defaulted = 0x8b,
  mips_linkage_name = 0x2007,
};

// DW_FORM_*. Vendors' own take 16 bits.
// NOLINTNEXTLINE(performance-enum-size,readability-enum-initial-value)
enum class Form : std::uint16_t {
  // clang-format off
  addr = 0x01, block2 = 0x03, block4, data2, data4, data8, string, block, block1, data1, flag,
  sdata, strp, udata, ref_addr, ref1, ref2, ref4, ref8, ref_udata, indirect, sec_offset, exprloc,
  flag_present, strx, addrx, ref_sup4, strp_sup, data16, line_strp, ref_sig8, implicit_const,
  loclistx, rnglistx, ref_sup8, strx1, strx2, strx3, strx4, addrx1, addrx2, addrx3, addrx4,
  // clang-format on
};

// Reads a section, with its relocations applied.
class Reader {
 public:
  Reader(const Section& section, std::uint64_t start)
      : section_(section), rest_(section.bytes.substr(start)) {}

  [[nodiscard]] std::uint64_t place() const { return section_.bytes.size() - rest_.size(); }

  std::uint64_t fixed(std::size_t bytes) {
    const auto found = bytes < 4 ? section_.relocations.end() : section_.relocations.find(place());
    std::uint64_t number = 0;
    rest_.bytes(bytes).copy(reinterpret_cast<char*>(&number), sizeof number);
    return found == section_.relocations.end() ? number : found->second.offset;
  }

  std::uint64_t leb128(bool is_signed = false) {
    std::uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
      const std::uint64_t byte = rest_.value<std::uint8_t>();
      if (shift < 64) number |= (byte & 0x7f) << shift;
      if (byte >= 0x80) continue;
      return is_signed && byte >= 0x40 && shift < 57 ? number | ~std::uint64_t{0} << (shift + 7)
                                                     : number;
    }
  }

  std::string_view string() { return rest_.string_view(); }
  void skip(std::size_t bytes) { rest_.bytes(bytes); }

 private:
  const Section& section_;
  bindings::Cursor rest_;
};

struct Field {
  Attribute attribute;
  Form form;
  std::uint64_t constant;
};

struct Abbreviation {
  Tag tag;
  bool has_children;
  std::vector<Field> fields;
};

struct Value {
  enum class Is : std::uint8_t { other, number, string, string_index, reference };

  Is is = Is::other;
  std::uint64_t number = 0;
  std::string_view string{};  // NOLINT(readability-redundant-member-init): so it can be left out.
};

class Parser {
 public:
  explicit Parser(const ObjectFile& object)
      : info_(object.section(".debug_info")),
        abbreviations_(object.section(".debug_abbrev")),
        strings_(object.section(".debug_str")),
        line_strings_(object.section(".debug_line_str")),
        string_offsets_(object.section(".debug_str_offsets")) {}

  std::deque<Entry> entries() && {
    for (std::uint64_t next = 0; next < info_.bytes.size();) next = read_unit(next);
    for (const auto& [pointer, target] : links_) {
      const auto found = std::ranges::lower_bound(places_, target);
      *pointer = found != places_.end() && *found == target ? &entries_[found - places_.begin()]
                                                            : &unknown;
    }
    return std::move(entries_);
  }

 private:
  static inline const Entry unknown{};

  // Returns where the next one starts.
  std::uint64_t read_unit(std::uint64_t start) {
    Reader reader(info_, unit_ = start);
    std::uint64_t length = reader.fixed(offset_bytes_ = 4);
    if (length == UINT32_MAX) length = reader.fixed(offset_bytes_ = 8);
    const std::uint64_t end = reader.place() + length;
    version_ = reader.fixed(2);
    constexpr std::uint64_t compile_unit = 1;
    if (version_ > 5 || (version_ == 5 && reader.fixed(1) != compile_unit)) return end;
    if (version_ == 5) reader.skip(1);  // The size of an address, which is 8.
    const auto abbreviations = read_abbreviations(reader.fixed(offset_bytes_));
    if (version_ < 5) reader.skip(1);

    std::vector<Entry*> open;
    while (reader.place() < end) {
      const std::uint64_t place = reader.place();
      const std::uint64_t code = reader.leb128();
      if (code == 0) {
        if (!open.empty()) open.pop_back();
        continue;
      }
      const Abbreviation& abbreviation = abbreviations.at(code);
      places_.push_back(place);
      Entry& entry = entries_.emplace_back();
      entry.tag = abbreviation.tag;
      if (!open.empty()) {
        entry.parent = open.back();
        open.back()->children.push_back(&entry);
      }
      for (const Field& field : abbreviation.fields)
        set(entry, field.attribute, read_value(reader, field.form, field.constant));
      if (abbreviation.has_children) open.push_back(&entry);
    }
    return end;
  }

  [[nodiscard]] std::map<std::uint64_t, Abbreviation> read_abbreviations(std::uint64_t at) const {
    std::map<std::uint64_t, Abbreviation> table;
    Reader reader(abbreviations_, at);
    while (const std::uint64_t code = reader.leb128()) {
      Abbreviation& each = table[code] = {Tag(reader.leb128()), reader.fixed(1) != 0, {}};
      for (;;) {
        Field field{Attribute(reader.leb128()), Form(reader.leb128()), 0};
        if (field.form == Form{}) break;
        if (field.form == Form::implicit_const) field.constant = reader.leb128(true);
        each.fields.push_back(field);
      }
    }
    return table;
  }

  Value read_value(Reader& reader, Form form, std::uint64_t constant) const {
    using enum Form;
    using Is = Value::Is;
    const auto skipping = [&](std::size_t bytes) { return reader.skip(bytes), Value{}; };
    const auto past = [form](Form first) {
      return static_cast<int>(form) - static_cast<int>(first);
    };
    const auto string_in = [&](const Section& table) {
      return Value{Is::string, 0, Reader(table, reader.fixed(offset_bytes_)).string()};
    };
    // clang-format off
    switch (form) {
      case data1: case flag: return {Is::number, reader.fixed(1)};
      case data2: case data4: case data8: return {Is::number, reader.fixed(2U << past(data2))};
      case sdata: case udata: return {Is::number, reader.leb128(form == sdata)};
      case sec_offset: return {Is::number, reader.fixed(offset_bytes_)};
      case flag_present: return {Is::number, 1};
      case implicit_const: return {Is::number, constant};
      case string: return {Is::string, 0, reader.string()};
      case strp: return string_in(strings_);
      case line_strp: return string_in(line_strings_);
      case strx: return {Is::string_index, reader.leb128()};
      case strx1: case strx2: case strx3: case strx4:
        return {Is::string_index, reader.fixed(past(strx1) + 1)};
      case ref1: case ref2: case ref4: case ref8:
        return {Is::reference, unit_ + reader.fixed(1U << past(ref1))};
      case ref_udata: return {Is::reference, unit_ + reader.leb128()};
      case ref_addr: return {Is::reference, reader.fixed(version_ == 2 ? 8 : offset_bytes_)};
      case addr: case ref_sig8: case ref_sup8: return skipping(8);
      case ref_sup4: return skipping(4);
      case strp_sup: return skipping(offset_bytes_);
      case data16: return skipping(16);
      case addrx1: case addrx2: case addrx3: case addrx4: return skipping(past(addrx1) + 1);
      case addrx: case loclistx: case rnglistx: return reader.leb128(), Value{};
      case block1: return skipping(reader.fixed(1));
      case block2: case block4: return skipping(reader.fixed(2U << past(block2)));
      case block: case exprloc: return skipping(reader.leb128());
      case indirect: return read_value(reader, Form(reader.leb128()), 0);
    }
    // clang-format on
    throw std::runtime_error("the debug information has a form that DWARF 5 does not define");
  }

  // A unit's own name comes before its base, and is never asked for.
  [[nodiscard]] std::string_view string_of(const Entry& entry, const Value& value) const {
    if (value.is != Value::Is::string_index || entry.parent == nullptr) return value.string;
    Reader offsets(string_offsets_, string_offsets_base_ + value.number * offset_bytes_);
    return Reader(strings_, offsets.fixed(offset_bytes_)).string();
  }

  void link(const Entry*& pointer, const Value& value) {
    links_.emplace_back(&pointer, value.is == Value::Is::reference ? value.number : UINT64_MAX);
  }

  void set(Entry& entry, Attribute attribute, const Value& value) {
    using enum Attribute;
    constexpr std::uint64_t defaulted_in_class = 1;
    const bool is_number = value.is == Value::Is::number;
    // clang-format off
    switch (attribute) {
      case name: entry.name = string_of(entry, value); break;
      case linkage_name: case mips_linkage_name: entry.linkage_name = string_of(entry, value); break;
      case type: link(entry.type, value); break;
      case specification: link(entry.declaration, value); break;
      case byte_size: entry.size = value.number; break;
      case alignment: entry.alignment = value.number; break;
      case encoding: entry.encoding = value.number; break;
      case const_value: case count: case data_member_location: case upper_bound:
        if (is_number) entry.value = value.number + (attribute == upper_bound ? 1 : 0);
        break;
      case abstract_origin: entry.is_instance = true; break;
      case artificial: entry.is_trivial = true; break;
      case defaulted: entry.is_trivial |= value.number == defaulted_in_class; break;
      case bit_size: entry.is_bit_field = true; break;
      case declaration: entry.is_declaration = true; break;
      case external: entry.is_external = true; break;
      case virtuality: entry.is_virtual = value.number != 0; break;
      case str_offsets_base: string_offsets_base_ = value.number; break;
    }
    // clang-format on
  }

  Section info_, abbreviations_, strings_, line_strings_, string_offsets_;
  std::deque<Entry> entries_;
  std::vector<std::uint64_t> places_;  // Of the entries.
  std::vector<std::pair<const Entry**, std::uint64_t>> links_;

  // Of the unit that is being read.
  std::uint64_t unit_ = 0;
  std::uint64_t version_ = 0;
  std::size_t offset_bytes_ = 4;
  std::uint64_t string_offsets_base_ = 0;
};

}  // namespace

std::deque<Entry> read_dwarf(const ObjectFile& object) { return Parser(object).entries(); }

}  // namespace cuseal::plain
