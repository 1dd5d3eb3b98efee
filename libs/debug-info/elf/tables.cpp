#include "debug-info/elf/tables.hpp"

namespace phost::symbols {

const elf::Section* section_of_type(const elf::File& file, uint32_t type) {
  for (const elf::Section& section : file.sections()) {
    if (section.header.sh_type == type) {
      return &section;
    }
  }
  return nullptr;
}

Elf_Data* entries_of(const elf::Section* section) {
  constexpr uint64_t largest = 1 << 30;
  return section != nullptr && section->header.sh_size <= largest
             ? elf_getdata(section->handle, nullptr)
             : nullptr;
}

const char* linked_text(const elf::File& file, const elf::Section& section, uint64_t offset) {
  const char* text = elf_strptr(file.elf(), section.header.sh_link, offset);
  return text != nullptr ? text : "";
}

std::vector<uint64_t> dynamic_values(const elf::File& file, int64_t tag) {
  std::vector<uint64_t> values;
  Elf_Data* entries = entries_of(section_of_type(file, SHT_DYNAMIC));
  GElf_Dyn entry;
  for (int i = 0; gelf_getdyn(entries, i, &entry) != nullptr && entry.d_tag != DT_NULL; ++i) {
    if (entry.d_tag == tag) {
      values.push_back(entry.d_un.d_val);
    }
  }
  return values;
}

std::vector<std::string> dynamic_texts(const elf::File& file, int64_t tag) {
  std::vector<std::string> texts;
  for (const uint64_t offset : dynamic_values(file, tag)) {
    texts.emplace_back(linked_text(file, *section_of_type(file, SHT_DYNAMIC), offset));
  }
  return texts;
}

std::string_view version_name(const elf::File& file, uint16_t index) {
  const elf::Section* section = section_of_type(file, SHT_GNU_verdef);
  Elf_Data* entries = entries_of(section);
  GElf_Verdef version;
  for (uint64_t at = 0; at < INT32_MAX && gelf_getverdef(entries, at, &version) != nullptr;
       at += version.vd_next) {
    GElf_Verdaux name;
    if (version.vd_ndx == index &&
        gelf_getverdaux(entries, at + version.vd_aux, &name) != nullptr) {
      return linked_text(file, *section, name.vda_name);
    }
    if (version.vd_next == 0) {
      break;
    }
  }
  return {};
}

}  // namespace phost::symbols
