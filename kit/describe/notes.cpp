#include "notes.hpp"

#include <cuseal/kit/export/writer.hpp>

#include <elf.h>

namespace cuseal::plain {

using bindings::Kind;
using detail::Writer;

namespace {

void write_type(Writer& writer, const bindings::Type& type);

void write_members(Writer& writer, const std::vector<bindings::Member>& members) {
  for (const bindings::Member& member : members) {
    writer.string(member.name);
    write_type(writer, member.type);
    // Only an empty struct has one, and its byte.
    writer.byte(member.value ? 1 : 0);
    if (member.value) writer.word(0);
  }
}

void write_type(Writer& writer, const bindings::Type& type) {
  const Kind kind = type.kind;
  writer.kind(kind);
  if (!type.name.empty()) writer.string(type.name);
  if (kind == Kind::number || kind == Kind::enumeration || kind == Kind::pointer)
    writer.dtype(type.dtype);
  if (kind == Kind::pointer || kind == Kind::handle) writer.byte(type.flags);
  if (kind == Kind::pointer) writer.byte(type.items.size());
  if (kind == Kind::fixed) writer.word(type.length);
  if (!type.items.empty()) write_type(writer, type.item());
  if (kind == Kind::structure) writer.word(type.alignment);
  if (!type.members.empty()) writer.word(type.members.size());
  if (kind == Kind::structure) return write_members(writer, type.members);
  for (const bindings::Member& member : type.members) {
    writer.string(member.name);
    writer.word(member.value.value_or(bindings::Value{}).bits);
  }
}

void write_function(Writer& writer, const bindings::Function& function) {
  for (const std::string& each :
       {function.prefix, function.name, function.doc, std::string("plain"), function.symbol,
        function.source_name, function.obstacle}) {
    writer.string(each);
  }
  writer.byte(function.is_kernel ? 1 : 0);
  if (!function.obstacle.empty()) return;
  writer.byte(function.returns_cuda_status ? 1 : 0);
  writer.word(function.stream_positions);
  writer.byte(function.takes_stream ? 1 : 0);
  writer.byte(function.parameters.size());
  write_members(writer, function.parameters);
  write_type(writer, function.result);
}

template <class Struct>
std::string bytes_of(const Struct& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string whole_note(std::string owner, std::string content) {
  owner += '\0';
  const Elf64_Nhdr header{static_cast<Elf64_Word>(owner.size()),
                          static_cast<Elf64_Word>(content.size()), CUSEAL_ABI_MAJOR};
  for (std::string* each : {&owner, &content}) each->resize((each->size() + 3) / 4 * 4);
  return bytes_of(header) + owner + content;
}

}  // namespace

std::string note_of(const bindings::Function& function) {
  Writer counter;
  write_function(counter, function);
  std::string content(counter.size, '\0');
  Writer writer{content.data()};
  write_function(writer, function);
  return whole_note(std::string(note::plain_owner),
                    bytes_of(note::Header{CUSEAL_ABI_MINOR, 1}) +
                        bytes_of(note::Record{note::Role::plain, 0, 0, 0}) + content);
}

std::string note_of_shared(const std::string& soname) {
  return whole_note(std::string(note::shared_owner), soname + '\0');
}

}  // namespace cuseal::plain
