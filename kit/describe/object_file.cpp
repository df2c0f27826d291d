#include "object_file.hpp"

#include <cursor.hpp>

#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <system_error>

namespace cuseal::plain {

using bindings::Cursor;

ObjectFile::ObjectFile(const char* path) {
  const int file = open(path, O_RDONLY);
  if (file < 0) throw std::system_error(errno, std::generic_category(), path);
  const off_t size = lseek(file, 0, SEEK_END);
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  if (start == MAP_FAILED) throw std::system_error(errno, std::generic_category(), path);
  close(file);
  file_ = {static_cast<const char*>(start), static_cast<std::size_t>(size)};
  read_headers();
  read_symbols();
}

ObjectFile::~ObjectFile() { munmap(const_cast<char*>(file_.data()), file_.size()); }

void ObjectFile::read_headers() {
  const auto elf = Cursor(file_).value<Elf64_Ehdr>();
  const auto header = [&](std::size_t index) {
    return Cursor(file_.substr(elf.e_shoff + index * sizeof(Elf64_Shdr))).value<Elf64_Shdr>();
  };
  // Past 65,279 sections, these two numbers move into the first header.
  const std::size_t count = elf.e_shnum != 0 ? elf.e_shnum : header(0).sh_size;
  const auto names = header(elf.e_shstrndx != SHN_XINDEX ? elf.e_shstrndx : header(0).sh_link);
  for (std::size_t i = 0; i < count; ++i) {
    const Elf64_Shdr each = header(i);
    const bool has_bytes = each.sh_type != SHT_NOBITS && each.sh_type != SHT_NULL;
    headers_.push_back({Cursor(file_.substr(names.sh_offset + each.sh_name)).string_view(),
                        has_bytes ? file_.substr(each.sh_offset, each.sh_size) : "", each.sh_type,
                        each.sh_link, each.sh_info, (each.sh_flags & SHF_GROUP) != 0});
  }
}

void ObjectFile::read_symbols() {
  const auto table = std::ranges::find(headers_, SHT_SYMTAB, &Header::type);
  if (table == headers_.end()) return;
  const auto extension = std::ranges::find(headers_, SHT_SYMTAB_SHNDX, &Header::type);
  Cursor wide_indices(extension == headers_.end() ? "" : extension->bytes);
  for (Cursor entries(table->bytes); !entries.at_end();) {
    const auto entry = entries.value<Elf64_Sym>();
    const auto wide_index = wide_indices.at_end() ? 0 : wide_indices.value<std::uint32_t>();
    symbols_.push_back(
        {Cursor(headers_.at(table->link).bytes.substr(entry.st_name)).string_view(),
         ELF64_ST_TYPE(entry.st_info) == STT_FUNC, ELF64_ST_BIND(entry.st_info) == STB_LOCAL,
         ELF64_ST_BIND(entry.st_info) == STB_WEAK,
         ELF64_ST_VISIBILITY(entry.st_other) == STV_HIDDEN,
         entry.st_shndx == SHN_XINDEX ? wide_index : entry.st_shndx, entry.st_value});
  }
}

Section ObjectFile::section(std::string_view name) const {
  const auto found = std::ranges::find_if(
      headers_, [&](const Header& each) { return each.name == name && !each.is_in_group; });
  return found == headers_.end() ? Section{} : section(found - headers_.begin());
}

Section ObjectFile::section(std::uint32_t index) const {
  Section section{headers_.at(index).bytes, {}};
  for (const Header& table : headers_) {
    if (table.type != SHT_RELA || table.info != index) continue;
    section.relocations.reserve(table.bytes.size() / sizeof(Elf64_Rela));
    for (Cursor entries(table.bytes); !entries.at_end();) {
      const auto entry = entries.value<Elf64_Rela>();
      const Symbol& target = symbols_.at(ELF64_R_SYM(entry.r_info));
      section.relocations[entry.r_offset] = {target.section, target.offset + entry.r_addend};
    }
  }
  return section;
}

}  // namespace cuseal::plain
