// A file's DWARF sections, unpacked.
#pragma once

#include <elf-object/file.hpp>
#include <map>
#include <phost/cxx/reader.hpp>

namespace phost::symbols {

// By plain name, such as ".debug_info".
using SectionMap = std::map<std::string_view, Bytes>;

// Empty if it is missing.
Bytes section_in(const SectionMap& sections, std::string_view name);

// Whether the file has debug information of its own.
bool has_dwarf(const elf::File& file);

// libdw would inflate every section, one after another, with zlib, and location lists are as large
// as all that naming needs. This reads the wanted ones only, in parallel, with libdeflate or zstd.
// A section that is corrupt or over 4 GiB counts as missing. A NUL follows each one.
class Sections {
 public:
  // `wanted` holds plain names that outlive this object; a file's .zdebug_x or .debug_x.dwo
  // stands for .debug_x.
  Sections(const elf::File& file, std::span<const std::string_view> wanted);

  [[nodiscard]] const SectionMap& map() const { return map_; }
  [[nodiscard]] Encoding encoding() const { return encoding_; }
  [[nodiscard]] Reader reader(std::string_view name) const {
    return Reader(section_in(map_, name), encoding_);
  }

 private:
  Encoding encoding_;
  std::vector<MemoryMap> storage_;
  SectionMap map_;
};

}  // namespace phost::symbols
