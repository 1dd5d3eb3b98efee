#include "support/assembly.hpp"

#include <sstream>

namespace phost::test {

Assembly::Assembly(const std::string& target, const std::string& source) {
  constexpr uint64_t base = 0x1000'0000;
  scratch_.write("code.s",
                 ".macro begin name\n\\name:\n.cfi_startproc\n.endm\n"
                 ".macro finish\n.cfi_endproc\n.endm\n" +
                     source);
  std::istringstream listing(
      scratch_.output("llvm-mc -filetype=obj -triple=" + target + R"(-linux-gnu code.s -o code.o &&
      mold --no-fork --no-threads -shared --eh-frame-hdr code.o -o code.so &&
      llvm-readelf -lW code.so | awk '/LOAD.*R E/ { print $2, $3, $5 }' &&
      llvm-nm --defined-only code.so)"));
  uint64_t address = 0;
  uint64_t size = 0;
  listing >> std::hex >> text_.offset >> address >> size;
  text_.start = base + address;
  text_.end = text_.start + size;
  for (std::string type, name; listing >> address >> type >> name;) {
    labels_[name] = base + address;
  }
}

Snapshot Assembly::at(const phost_abi& abi, const std::string& label,
                      const std::vector<uint64_t>& stack) const {
  Snapshot snapshot{.abi = &abi, .registers = {.pc = (*this)[label]}};
  snapshot.set(abi.stack_pointer, sp);
  snapshot.add_words(sp, stack);
  snapshot.map(text_.start, text_.end, text_.offset, scratch_.path("code.so"));
  return snapshot;
}

}  // namespace phost::test
