// Walking the tables of an ELF file.
#pragma once

#include <elf-object/file.hpp>
#include <phost/cxx/reader.hpp>

namespace phost::symbols {

inline Encoding encoding_of(const elf::File& file) {
  return {.big_endian = file.big_endian(), .word_size = static_cast<uint8_t>(file.word_size())};
}

// The first section of a type, or null.
const elf::Section* section_of_type(const elf::File& file, uint32_t type);

// A section's entries in the host's byte order. Null if it is missing, unreadable or over 1 GiB.
Elf_Data* entries_of(const elf::Section* section);

// The text at an offset in the string table that a section links to, or "".
const char* linked_text(const elf::File& file, const elf::Section& section, uint64_t offset);

// The values of the dynamic section's entries with a tag, as numbers or as text.
std::vector<uint64_t> dynamic_values(const elf::File& file, int64_t tag);
std::vector<std::string> dynamic_texts(const elf::File& file, int64_t tag);

// The name of a version that the file defines, by its index in .gnu.version, or "".
std::string_view version_name(const elf::File& file, uint16_t index);

}  // namespace phost::symbols
