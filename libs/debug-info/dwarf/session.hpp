// libdw, over sections that are already in memory.
#pragma once

#include <elfutils/libdw.h>

#include "debug-info/dwarf/sections.hpp"

namespace phost::symbols {

// libdw sees an ELF file that is made up of the given sections alone. So it inflates nothing, and
// follows no link to another file: it would open whatever a hostile object names, even a FIFO, and
// would not look inside a container.
class Session {
 public:
  // The file and the sections' bytes outlive the session.
  Session(const elf::File& file, const SectionMap& sections);

  // Null if libdw refuses the sections. Its functions accept that.
  [[nodiscard]] Dwarf* get() const { return dwarf_.get(); }

 private:
  std::string image_;
  std::unique_ptr<Elf, decltype(&elf_end)> elf_;
  std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf_{nullptr, dwarf_end};
};

}  // namespace phost::symbols
