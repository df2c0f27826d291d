#include "description.hpp"

#include "cursor.hpp"
#include "signature.hpp"

#include <elf.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <string_view>
#include <tuple>
#include <utility>

namespace cuseal::bindings {
namespace {

constexpr std::size_t most_note_bytes = 16 << 20;

// Shorter than `count` if the file ends first.
std::string read_at(int file, std::uint64_t offset, std::size_t count) {
  std::string bytes(count, '\0');
  const ssize_t got = pread(file, bytes.data(), count, static_cast<off_t>(offset));
  bytes.resize(std::max<ssize_t>(got, 0));
  return bytes;
}

// Adds the named types in `type` that are new. Returns a name that two types have, or "".
std::string collect(const Type& type, std::vector<Type>& named) {
  std::string clash;
  for (const Type& item : type.items) clash = std::max(clash, collect(item, named));
  for (const Member& member : type.members) clash = std::max(clash, collect(member.type, named));
  if (type.name.empty()) return clash;
  const auto known = std::ranges::find(named, type.name, &Type::name);
  if (known != named.end()) return is_same(*known, type) ? clash : type.name;
  named.push_back(type);
  return clash;
}

Description sorted_out(Description description) {
  std::vector<Function> functions = std::exchange(description.functions, {});
  std::ranges::sort(functions, {}, [](auto& each) { return std::tie(each.is_plain, each.name); });
  for (Function& function : functions) {
    const std::size_t known_types = description.types.size();
    std::string clash = collect(function.result, description.types);
    for (const Member& parameter : function.parameters) {
      clash = std::max(clash, collect(parameter.type, description.types));
    }
    if (!clash.empty()) {
      function.obstacle = "another type of the library is also named " + printable(clash) +
                          ": give one of them another name with `using`";
      function.parameters = {};
      function.result = {};
      description.types.resize(known_types);
    }
    (function.obstacle.empty() ? description.functions : description.skipped)
        .push_back(std::move(function));
  }
  return description;
}

}  // namespace

bool is_same(const Type& first, const Type& second) {
  const auto is_same_member = [](const Member& one, const Member& other) {
    return one.name == other.name && one.value == other.value && is_same(one.type, other.type);
  };
  const auto outline = [](const Type& type) {
    return std::tie(type.kind, type.dtype.code, type.dtype.bits, type.length, type.name,
                    type.alignment);
  };
  return outline(first) == outline(second) &&
         std::ranges::equal(first.items, second.items, is_same) &&
         std::ranges::equal(first.members, second.members, is_same_member);
}

Description parse_notes(std::string_view notes) {
  Description found;
  for (Cursor rest(notes); !rest.at_end();) {
    const auto header = rest.value<Elf64_Nhdr>();
    std::string_view owner = rest.bytes(header.n_namesz, 4);
    Cursor content(rest.bytes(header.n_descsz, 4));
    if (!owner.ends_with('\0')) continue;
    owner.remove_suffix(1);
    if (owner == note::shared_owner) found.shared.push_back(content.string());
    if (owner == note::module_owner)
      found.placements.push_back({content.string(), content.string(), content.string()});
    if (owner == note::owner.data() || owner == note::plain_owner)
      found.functions.push_back(parse_function(header.n_type, content));
  }
  return sorted_out(std::move(found));
}

Description read_description(int file_descriptor) {
  const std::string start = read_at(file_descriptor, 0, sizeof(Elf64_Ehdr));
  if (!start.starts_with(ELFMAG)) throw BadLibrary("is not a shared library");
  const auto header = Cursor(start).value<Elf64_Ehdr>();
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_type != ET_DYN) {
    throw BadLibrary("is not a 64-bit shared library");
  }

  const std::string table =
      read_at(file_descriptor, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
  Cursor segments(table);
  std::string notes;
  std::size_t room = most_note_bytes;
  for (unsigned i = 0; i < header.e_phnum; ++i) {
    const auto segment = segments.value<Elf64_Phdr>();
    // Loading a file that ends early would be a SIGBUS.
    const std::uint64_t last = segment.p_offset + segment.p_filesz - 1;
    if (segment.p_filesz > 0 && read_at(file_descriptor, last, 1).empty()) refuse_damage();
    if (segment.p_type != PT_NOTE || segment.p_align > 4) continue;
    if (segment.p_filesz > room) throw BadLibrary("has more than 16 MiB of notes");
    room -= segment.p_filesz;
    notes += read_at(file_descriptor, segment.p_offset, segment.p_filesz);
    notes.resize((notes.size() + 3) / 4 * 4);
  }
  return parse_notes(notes);
}

}  // namespace cuseal::bindings
