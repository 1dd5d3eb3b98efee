// An ELF file: its symbols, PLT, DWARF, CFI and instructions, at places all over it.
#include <elf.h>

#include <phost/cxx/arch.hpp>

#include "names.hpp"
#include "support/snapshot.hpp"

void phost::test::fuzz(Bytes input) {
  constexpr uint64_t base = 0x10000000;
  constexpr uint64_t stack = 0x70000000;
  const Encoding encoding{.big_endian = Reader(input).at(EI_DATA).u8() == ELFDATA2MSB};
  const uint16_t machine = Reader(input, encoding).at(offsetof(Elf64_Ehdr, e_machine)).u16();
  Snapshot snapshot{
      find_abi(host(), [&](const phost_abi& abi) { return abi.elf_machine == machine; })};
  if (snapshot.abi == nullptr) {
    return;
  }
  folder().write("object", std::string(as_text(input)));
  snapshot.map(base, base + input.size(), 0, "/object");
  for (uint32_t number = 0; number < PHOST_MAX_REGISTERS; ++number) {
    snapshot.set(number, stack + 64);
  }
  std::vector<uint64_t> words(64);
  for (uint64_t i = 0; i < words.size(); ++i) {
    words[i] = i % 3 == 0 ? stack + 8 * i + 32 : base + input.size() * i / 192;
  }
  snapshot.add_words(stack, words);

  const Instance<phost_symbols> symbols(host(), PHOST_SYMBOLS_ID);
  const Unwinder unwinder("dwarf");
  for (uint64_t offset = 0; offset < input.size(); offset += input.size() / 128 + 1) {
    name_frame(symbols, *snapshot.mappings[0].object, offset);
  }
  // Only a few places, as reading instructions is slow. Code lies in the first half of a seed.
  size_t choice = std::hash<std::string_view>()(as_text(input));
  for (int i = 0; i < 2; ++i, choice >>= 16) {
    snapshot.registers.pc = base + choice % (input.size() / 2);
    expect(unwinder.unwind(snapshot, 3).end != PHOST_STACK_NONE, "a stack says why it ends");
  }
}
