#include "debug-info/elf/plt.hpp"

#include <phost/cxx/arch.hpp>
#include <unordered_map>

#include "debug-info/elf/tables.hpp"

namespace phost::symbols {
namespace {

using Targets = std::unordered_map<uint64_t, const char*>;  // by the address of a GOT entry

bool holds_stubs(const elf::Section& section) {
  return section.name.starts_with(".plt") || section.name == ".iplt";
}

// Without an addend of its own, a relocation keeps it in the word that it changes.
bool read_relocation(const elf::File& file, Elf_Data* entries, int index, GElf_Rela& out) {
  if (entries->d_type == ELF_T_RELA) {
    return gelf_getrela(entries, index, &out) != nullptr;
  }
  GElf_Rel short_form;
  if (gelf_getrel(entries, index, &short_form) == nullptr) {
    return false;
  }
  out = {short_form.r_offset, short_form.r_info, 0};
  uint8_t word[8] = {};
  if (GELF_R_SYM(out.r_info) == 0 &&
      file.read(file.offset_of(out.r_offset).value_or(UINT64_MAX), {word, file.word_size()})) {
    out.r_addend = static_cast<int64_t>(Reader(word, encoding_of(file)).word());
  }
  return true;
}

// A relocation names a dynamic symbol, or else gives the address of an IFUNC's resolver.
void name_targets(const elf::File& file, const SymbolTable& symbols, Targets& targets) {
  const elf::Section* dynamic = section_of_type(file, SHT_DYNSYM);
  Elf_Data* dynamic_symbols = entries_of(dynamic);
  for (const elf::Section& section : file.sections()) {
    const uint32_t type = section.header.sh_type;
    Elf_Data* entries = type == SHT_RELA || type == SHT_REL ? entries_of(&section) : nullptr;
    GElf_Rela relocation;
    for (int i = 0; entries != nullptr && read_relocation(file, entries, i, relocation); ++i) {
      const auto target = targets.find(relocation.r_offset);
      if (target == targets.end()) {
        continue;
      }
      const auto index = static_cast<int>(GELF_R_SYM(relocation.r_info));
      if (GElf_Sym symbol; index != 0 && gelf_getsym(dynamic_symbols, index, &symbol) != nullptr) {
        target->second = linked_text(file, *dynamic, symbol.st_name);
      } else if (const SymbolTable::Entry* resolver = symbols.find(relocation.r_addend)) {
        target->second = resolver->value.name;
      }
    }
  }
}

}  // namespace

bool is_in_plt(const elf::File& file, uint64_t address) {
  return std::ranges::any_of(file.sections(), [&](const elf::Section& section) {
    return address - section.header.sh_addr < section.header.sh_size && holds_stubs(section);
  });
}

AddressIndex<const char*> read_plt(const phost_host& host, const elf::File& file,
                                   const SymbolTable& symbols) {
  const phost_abi* abi = find_abi(host, [&](const phost_abi& candidate) {
    return candidate.elf_machine == file.header().e_machine &&
           candidate.word_size == file.word_size() && candidate.size >= sizeof(phost_abi) &&
           candidate.read_plt_stub != nullptr;
  });
  if (abi == nullptr) {
    return {};
  }
  const std::vector<uint64_t> got = dynamic_values(file, DT_PLTGOT);
  AddressIndex<uint64_t> slots;
  Targets targets;
  for (const elf::Section& section : file.sections()) {
    Reader code(holds_stubs(section) ? elf::File::bytes(section) : Bytes());
    while (code.remaining() > 0) {
      const uint64_t start = section.header.sh_addr + code.position();
      uint64_t slot = 0;
      code.skip(abi->read_plt_stub(as_abi(code.rest()), start, got.empty() ? 0 : got[0], &slot));
      if (slot != 0) {
        slots.add(start, section.header.sh_addr + code.position(), slot);
        targets[slot] = "";
      }
    }
  }
  name_targets(file, symbols, targets);
  AddressIndex<const char*> stubs;
  for (const auto& stub : slots.entries()) {
    if (const char* name = targets[stub.value]; *name != '\0') {
      stubs.add(stub.start, stub.end, name);
    }
  }
  stubs.sort();
  return stubs;
}

}  // namespace phost::symbols
