#include "debug-info/dwarf/session.hpp"

namespace phost::symbols {
namespace {

bool add_section(Elf* elf, size_t name, uint32_t type, Bytes bytes) {
  Elf_Scn* section = elf_newscn(elf);
  Elf_Data* data = elf_newdata(section);
  if (data == nullptr) {
    return false;
  }
  data->d_buf = const_cast<uint8_t*>(bytes.data());
  data->d_size = bytes.size();
  GElf_Shdr header = {
      .sh_name = static_cast<uint32_t>(name), .sh_type = type, .sh_size = bytes.size()};
  return gelf_update_shdr(section, &header) != 0;
}

}  // namespace

// libelf wants a descriptor for a new file, but writes nothing unless it is told to.
Session::Session(const elf::File& file, const SectionMap& sections)
    : names_(1, '\0'), elf_(elf_begin(file.fd(), ELF_C_WRITE, nullptr), elf_end) {
  if (gelf_newehdr(elf_.get(), file.header().e_ident[EI_CLASS]) == nullptr) {
    return;
  }
  // A dwz file may hold nothing but strings, which libdw takes for no DWARF at all.
  SectionMap given = sections;
  given.try_emplace(".debug_line", as_bytes("-"));
  bool whole = true;
  for (const auto& [name, bytes] : given) {
    whole &= add_section(elf_.get(), names_.size(), SHT_PROGBITS, bytes);
    names_.append(name).push_back('\0');
  }
  whole &= add_section(elf_.get(), 0, SHT_STRTAB, as_bytes(names_));
  GElf_Ehdr header = file.header();
  header.e_shnum = given.size() + 2;
  header.e_shstrndx = given.size() + 1;
  if (whole && gelf_update_ehdr(elf_.get(), &header) != 0) {
    dwarf_.reset(dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr));
  }
}

}  // namespace phost::symbols
