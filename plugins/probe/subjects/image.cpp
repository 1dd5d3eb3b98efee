#include "subjects/image.hpp"

#include <debug-info/elf/tables.hpp>
#include <phost/cxx/arch.hpp>
#include <phost/cxx/plugin.hpp>

#include "language/definition.hpp"
#include "language/names.hpp"

namespace phost::probe {

const phost_probe_abi& Image::abi() {
  if (abi_ == nullptr) {
    const phost_abi* found = find_abi(host_, [&](const phost_abi& candidate) {
      return candidate.elf_machine == file().header().e_machine &&
             candidate.word_size == file().word_size();
    });
    if (found == nullptr) {
      throw Error(PHOST_UNSUPPORTED, "no plugin knows the registers of " + file().path(),
                  "install the arch plugin for its machine");
    }
    abi_ = &require<phost_probe_abi>(host_, PHOST_PROBE_ABI_ID, found->name);
  }
  return *abi_;
}

std::optional<std::pair<uint64_t, uint64_t>> Image::instruction_around(uint64_t start,
                                                                       uint64_t address) {
  while (true) {
    std::array<uint8_t, 16> bytes{};
    const std::optional<uint64_t> offset = file().offset_of(start);
    const uint32_t length = offset && file().read(*offset, bytes)
                                ? abi().instruction_length(bytes.data(), bytes.size())
                                : 0;
    if (length == 0) {
      return std::nullopt;
    }
    if (address - start < length) {
      return std::pair(start, start + length);
    }
    start += length;
  }
}

uint64_t Image::text_start() {
  if (const std::optional<uint64_t> start = data_address("_text")) {
    return *start;
  }
  throw bad_probe(file().path() + " is no kernel, as it has no symbol _text",
                  "name a program or a library with -x");
}

std::optional<uint64_t> Image::offset_of(uint64_t address) {
  if (!is_kernel_) {
    return file().offset_of(address);
  }
  // The kernel frees its other code after booting, or forbids probes in it.
  for (const elf::Section& section : file().sections()) {
    if (section.name == ".text" && address - section.header.sh_addr < section.header.sh_size) {
      return address - text_start();
    }
  }
  return std::nullopt;
}

std::optional<uint64_t> Image::address_of(uint64_t offset) {
  return is_kernel_ ? text_start() + offset : file().address_of(offset);
}

std::optional<Operand> Image::register_numbered(uint64_t number) {
  if (number >= abi().register_count) {
    return std::nullopt;
  }
  return Operand::fetched("%" + std::string(words_of(abi().registers[number])[0]));
}

std::optional<Operand> Image::register_named(std::string_view name) {
  for (uint32_t number = 0; number < abi().register_count; ++number) {
    if (std::ranges::count(words_of(abi().registers[number]), name) != 0) {
      return register_numbered(number);
    }
  }
  return std::nullopt;
}

std::optional<Operand> Image::relocated(uint64_t address, uint64_t site) {
  const std::optional<uint64_t> offset = offset_of(site);
  // Below the kernel's text lie the offsets of its per-processor variables.
  if (!offset || (is_kernel_ && address < text_start())) {
    return std::nullopt;
  }
  // For "@+N" the kernel reads at the probe's address, less the probe's offset, plus N.
  return Operand{Operand::Base::image, is_kernel_ ? "@_text+" : "@+"}.add(address - site + *offset);
}

std::optional<uint64_t> Image::data_address(std::string_view name) {
  if (data_.empty()) {
    const elf::File& full = module_.fullest_file();
    const elf::Section* table = symbols::section_of_type(full, SHT_SYMTAB);
    table = table != nullptr ? table : symbols::section_of_type(full, SHT_DYNSYM);
    Elf_Data* entries = symbols::entries_of(table);
    GElf_Sym entry;
    for (int i = 0; gelf_getsym(entries, i, &entry) != nullptr; ++i) {
      const int type = GELF_ST_TYPE(entry.st_info);
      if (entry.st_shndx != SHN_UNDEF && (type == STT_OBJECT || type == STT_NOTYPE)) {
        const auto [place, is_new] = data_.try_emplace(
            symbols::without_version(symbols::linked_text(full, *table, entry.st_name)),
            entry.st_value);
        if (!is_new && place->second != entry.st_value) {
          place->second.reset();
        }
      }
    }
  }
  const auto found = data_.find(name);
  return found != data_.end() ? found->second : std::nullopt;
}

}  // namespace phost::probe
