// The stubs through which an object calls other objects.
#pragma once

#include <phost/plugin.h>

#include "debug-info/elf/symbol_table.hpp"

namespace phost::symbols {

bool is_in_plt(const elf::File& file, uint64_t address);

// Each stub, with the mangled name of the function that it leads to. Empty unless an architecture
// plugin can read the file's stubs.
AddressIndex<const char*> read_plt(const phost_host& host, const elf::File& file,
                                   const SymbolTable& symbols);

}  // namespace phost::symbols
