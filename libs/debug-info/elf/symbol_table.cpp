#include "debug-info/elf/symbol_table.hpp"

#include <lzma.h>

#include <tuple>

#include "debug-info/elf/tables.hpp"
#include "debug-info/names.hpp"

namespace phost::symbols {
namespace {

constexpr uint16_t hidden_version = 0x8000;

// "MiniDebugInfo": an xz-compressed ELF file with the symbols that .dynsym lacks.
std::unique_ptr<elf::File> open_embedded(const elf::File& file) {
  constexpr size_t largest = 256 << 20;
  const elf::Section* section = file.section(".gnu_debugdata");
  const Bytes packed = section != nullptr ? elf::File::bytes(*section) : Bytes();
  for (size_t size = packed.size() * 16; size != 0 && size <= largest; size *= 4) {
    std::vector<char> image(size);
    uint64_t memory_limit = largest;
    size_t read = 0;
    size_t written = 0;
    const lzma_ret result =
        lzma_stream_buffer_decode(&memory_limit, 0, nullptr, packed.data(), &read, packed.size(),
                                  reinterpret_cast<uint8_t*>(image.data()), &written, size);
    if (result == LZMA_OK) {
      image.resize(written);
      return elf::File::from_image(std::move(image), file.path());
    }
    if (result != LZMA_BUF_ERROR) {
      break;
    }
  }
  return nullptr;
}

// The section of code that a symbol is defined in, or null.
const GElf_Shdr* code_section(const elf::File& file, const GElf_Sym& symbol) {
  if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx > file.sections().size()) {
    return nullptr;
  }
  const GElf_Shdr& header = file.sections()[symbol.st_shndx - 1].header;
  const bool inside = symbol.st_value - header.sh_addr < header.sh_size;
  return inside && (header.sh_flags & SHF_EXECINSTR) != 0 ? &header : nullptr;
}

// Lower is better. "write" beats "__write" and "__GI___libc_write", "free" beats "cfree", and
// "open" beats "open64".
auto obscurity(const Symbol& symbol) {
  const std::string_view name = without_version(symbol.name);
  return std::tuple(!symbol.sized, symbol.binding == STB_LOCAL, name.find_first_not_of('_'),
                    symbol.superseded, symbol.binding == STB_WEAK, name.size(), name);
}

}  // namespace

SymbolTable::SymbolTable(const elf::File& file, const elf::File* debug) {
  const elf::File* full = &file;
  if (debug != nullptr && section_of_type(*debug, SHT_SYMTAB) != nullptr) {
    full = debug;
  } else {
    embedded_ = open_embedded(file);
    full = embedded_ ? embedded_.get() : full;
  }
  std::vector<Label> labels;
  read(file, SHT_DYNSYM, labels);
  read(*full, SHT_SYMTAB, labels);
  index_.sort();
  add_labels(std::move(labels));
}

void SymbolTable::add(const elf::GoTables& tables) {
  for (const auto& [name, start, end] : tables.functions()) {
    index_.add(start, end, {.name = name, .binding = STB_LOCAL, .sized = true});
  }
  index_.sort();
}

void SymbolTable::read(const elf::File& file, uint32_t table_type, std::vector<Label>& labels) {
  const elf::Section* table = section_of_type(file, table_type);
  Elf_Data* entries = entries_of(table);
  Elf_Data* versions =
      table_type == SHT_DYNSYM ? entries_of(section_of_type(file, SHT_GNU_versym)) : nullptr;
  bool lists_every_function = false;
  GElf_Sym entry;
  for (int i = 0; gelf_getsym(entries, i, &entry) != nullptr; ++i) {
    const int type = GELF_ST_TYPE(entry.st_info);
    const GElf_Shdr* section = code_section(file, entry);
    if (section == nullptr || (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE)) {
      continue;
    }
    const std::string_view name = linked_text(file, *table, entry.st_name);
    // Assemblers leave marks such as "$x" and ".Lend".
    if (name.empty() || (type == STT_NOTYPE && (name[0] == '.' || name[0] == '$'))) {
      continue;
    }
    GElf_Versym version = 0;
    gelf_getversym(versions, i, &version);
    const size_t at = name.find('@');
    const Symbol symbol = {
        .name = name.data(),
        .version = static_cast<uint16_t>(version & ~hidden_version),
        .binding = static_cast<uint8_t>(GELF_ST_BIND(entry.st_info)),
        .indirect = type == STT_GNU_IFUNC,
        .superseded = (version & hidden_version) != 0 ||
                      (at != std::string_view::npos && !name.substr(at).starts_with("@@")),
        .sized = entry.st_size != 0,
    };
    lists_every_function |= symbol.binding == STB_LOCAL && type == STT_FUNC;
    if (symbol.sized) {
      index_.add(entry.st_value, entry.st_value + entry.st_size, symbol);
    } else {
      labels.push_back({entry.st_value, section->sh_addr + section->sh_size, symbol});
    }
  }
  if (!lists_every_function) {
    // What follows a label may be a function whose symbol was stripped.
    for (Label& label : labels) {
      label.limit = label.address + 1;
    }
  }
}

// A symbol without a size, as assembly leaves them, reaches to the next symbol.
void SymbolTable::add_labels(std::vector<Label> labels) {
  std::erase_if(labels, [&](const Label& label) {
    const Entry* holder = index_.find(label.address);
    return holder != nullptr && holder->start != label.address;
  });
  std::ranges::sort(labels, {}, &Label::address);
  for (Label& label : labels) {
    const auto next_label = std::ranges::upper_bound(labels, label.address, {}, &Label::address);
    const auto next_sized = std::ranges::lower_bound(entries(), label.address, {}, &Entry::start);
    if (next_label != labels.end()) {
      label.limit = std::min(label.limit, next_label->address);
    }
    if (next_sized != entries().end()) {
      const bool is_alias = next_sized->start == label.address;
      label.limit = std::min(label.limit, is_alias ? next_sized->end : next_sized->start);
    }
  }
  for (const Label& label : labels) {
    index_.add(label.address, label.limit, label.symbol);
  }
  index_.sort();
}

const SymbolTable::Entry* SymbolTable::find(uint64_t address) const {
  return index_.find(address, [](const Symbol& one, const Symbol& other) {
    return obscurity(one) < obscurity(other);
  });
}

}  // namespace phost::symbols
