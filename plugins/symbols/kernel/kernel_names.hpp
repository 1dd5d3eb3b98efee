// Names for the code of the kernel and its modules.
#pragma once

#include <phost/draft/symbols.h>

#include <elf-object/locator.hpp>
#include <map>

#include "debug-info/kallsyms.hpp"
#include "debug-info/names.hpp"
#include "kernel/kernel_lookup.hpp"

namespace phost::symbols {

// Symbols come from the setting "symbols.kallsyms"; else from the running kernel, if the object is
// live or of the same build; else from the copy of kallsyms in the build-id cache. Each boot loads
// code at other addresses, so a recorded address is moved to where that list has the object.
class KernelNames {
 public:
  // Throws if the user names a list that cannot be read.
  KernelNames(const phost_host& host, const elf::Locator& locator);

  phost_location describe(const phost_object& object, uint64_t address, Names& names);

 private:
  struct Source {
    std::string path;    // of the list; empty if none fits
    uint64_t shift = 0;  // from the object's addresses to the list's
  };

  Source choose_source(const phost_object& object);
  const Kallsyms& list_at(const std::string& path);
  std::optional<KernelLookup::Symbol> find(const phost_object& object, const std::string& path,
                                           uint64_t address);
  bool is_stale(const phost_object& object, const Kallsyms::Entry* found) const;

  const phost_host& host_;
  const elf::Locator& locator_;
  std::string given_;
  std::optional<KernelLookup> lookup_;
  std::map<std::string, Kallsyms> lists_;
  std::map<uint32_t, Source> sources_;  // by the object's index
  uint64_t read_ns_ = 0;
};

}  // namespace phost::symbols
