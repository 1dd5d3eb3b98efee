#include "debug-info/dwarf/session.hpp"

#include <cstring>

namespace phost::symbols {
namespace {

template <class Header>
void append(std::string& image, const elf::File& file, Elf_Type type, Header header) {
  Elf_Data data{.d_buf = &header, .d_type = type, .d_version = EV_CURRENT, .d_size = sizeof header};
  gelf_xlatetof(file.elf(), &data, &data, file.header().e_ident[EI_DATA]);
  image.append(reinterpret_cast<const char*>(&header), sizeof header);
}

// An ELF file like the given one, in which each section is a placeholder of one byte.
template <class FileHeader, class SectionHeader>
std::string outline(const elf::File& file, const SectionMap& sections) {
  const auto count = static_cast<uint16_t>(sections.size() + 2);
  FileHeader header{.e_type = file.header().e_type,
                    .e_machine = file.header().e_machine,
                    .e_version = EV_CURRENT,
                    .e_shoff = sizeof header,
                    .e_ehsize = sizeof header,
                    .e_shentsize = sizeof(SectionHeader),
                    .e_shnum = count,
                    .e_shstrndx = static_cast<uint16_t>(count - 1)};
  std::memcpy(header.e_ident, file.header().e_ident, EI_NIDENT);
  std::string image;
  std::string names(1, '\0');
  const auto names_size = [&] { return static_cast<uint32_t>(names.size()); };
  append(image, file, ELF_T_EHDR, header);
  append(image, file, ELF_T_SHDR, SectionHeader{});
  for (const auto& section : sections) {
    append(image, file, ELF_T_SHDR,
           SectionHeader{.sh_name = names_size(), .sh_type = SHT_PROGBITS, .sh_size = 1});
    names.append(section.first).push_back('\0');
  }
  append(image, file, ELF_T_SHDR,
         SectionHeader{.sh_type = SHT_STRTAB,
                       .sh_offset = static_cast<uint32_t>(image.size() + sizeof(SectionHeader)),
                       .sh_size = names_size()});
  return image + names;
}

}  // namespace

Session::Session(const elf::File& file, const SectionMap& sections) : elf_(nullptr, elf_end) {
  // A dwz file may hold nothing but strings, which libdw takes for no DWARF at all.
  SectionMap given = sections;
  given.try_emplace(".debug_line", as_bytes("-"));
  image_ = file.word_size() == 8 ? outline<Elf64_Ehdr, Elf64_Shdr>(file, given)
                                 : outline<Elf32_Ehdr, Elf32_Shdr>(file, given);
  elf_.reset(elf_memory(image_.data(), image_.size()));
  Elf_Scn* section = nullptr;
  for (const auto& [name, bytes] : given) {
    section = elf_nextscn(elf_.get(), section);
    // Older libdw reads the first and newer the second, which a file made by elf_newscn lacks.
    for (Elf_Data* data : {elf_getdata(section, nullptr), elf_rawdata(section, nullptr)}) {
      if (data == nullptr) {
        return;
      }
      data->d_buf = const_cast<uint8_t*>(bytes.data());
      data->d_size = bytes.size();
    }
  }
  dwarf_.reset(dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr));
}

}  // namespace phost::symbols
