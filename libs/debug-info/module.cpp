#include "debug-info/module.hpp"

#include "debug-info/elf/plt.hpp"
#include "debug-info/elf/tables.hpp"

namespace phost::symbols {

Module::Module(const phost_host& host, DebugFiles& files, const phost_object& object,
               std::unique_ptr<elf::File> file)
    : host_(host),
      files_(files),
      object_(object),
      file_(std::move(file)),
      debug_file_(has_dwarf(*file_) ? nullptr : files.open_debug(object, *file_)),
      symbols_(*file_, debug_file_.get()) {
  if (has_dwarf(fullest_file())) {
    dwarf_file_ = &fullest_file();
  }
  if (section_of_type(fullest_file(), SHT_SYMTAB) == nullptr && go_tables() != nullptr) {
    symbols_.add(*go_tables());
  }
}

DebugInfo* Module::debug_info(bool with_variables) {
  if (const elf::File* file = std::exchange(dwarf_file_, nullptr);
      file != nullptr && !file->has_changed()) {
    debug_info_.emplace(files_, object_, *file, with_variables);
  }
  return debug_info_ ? &*debug_info_ : nullptr;
}

const elf::GoTables* Module::go_tables() {
  if (!std::exchange(sought_go_tables_, true) && !file_->has_changed()) {
    go_tables_ = elf::GoTables::find(*file_);
  }
  return go_tables_ ? &*go_tables_ : nullptr;
}

void Module::describe(uint64_t offset, uint32_t detail, Names& names,
                      std::vector<phost_location>& out) {
  const std::optional<uint64_t> address = file_->address_of(offset);
  if (!address) {
    return;
  }
  if (is_in_plt(*file_, *address)) {
    if (!plt_) {
      plt_ = file_->has_changed() ? AddressIndex<const char*>() : read_plt(host_, *file_, symbols_);
    }
    if (const auto* stub = plt_->find(*address)) {
      out.push_back({.symbol = names.keep(names.readable(stub->value) + std::string("@plt")),
                     .symbol_offset = *address - stub->start});
    }
    return;
  }
  const SymbolTable::Entry* symbol = symbols_.find(*address);
  if (detail != 0 || symbol == nullptr) {
    if (DebugInfo* info = debug_info()) {
      info->describe(*address, detail, out);
    }
    if (const elf::GoTables* tables = out.empty() ? go_tables() : nullptr) {
      tables->describe(*address, detail, out);
    }
  }
  // DWARF knows a function by its internal name, and the symbol table by its public one too.
  if (symbol != nullptr) {
    phost_location& function = out.empty() ? out.emplace_back() : out.back();
    function.symbol = symbol->value.name;
    function.symbol_offset = *address - symbol->start;
  }
  for (phost_location& location : out) {
    location.symbol = names.readable(location.symbol);
    location.symbol_offset = out.back().symbol_offset;
  }
}

}  // namespace phost::symbols
